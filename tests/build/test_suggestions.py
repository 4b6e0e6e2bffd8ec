"""The commands under each chapter's "Things to try"."""

import re
import shlex

import nbformat
import pytest

from asrlib.build.chapters import generate, is_executed
from asrlib.build.plan import all_chapters, find_chapter
from asrlib.cli import _parser
from asrlib.stimuli.grammars.reading import read_grammar


def suggestions(chapter):
    """Each as the arguments of a whole command. One that gives only `-p` is for the chapter itself."""
    cells = nbformat.read(chapter.executed, 4).cells
    texts = [
        cell.source
        if cell.cell_type == "markdown"
        else "".join(output.get("data", {}).get("text/markdown", "") for output in cell.outputs)
        for cell in cells
    ]
    spans = map(shlex.split, re.findall(r"`((?:asrlib|-p)\s[^`]+)`", "\n".join(texts).partition("## Things to try")[2]))
    return [words[1:] if words[0] == "asrlib" else ["chapter", chapter.name, *words] for words in spans]


@pytest.mark.parametrize("chapter", all_chapters(), ids=lambda chapter: chapter.name)
def test_a_suggestion_has_known_names_and_values_of_the_right_type(chapter):
    if not is_executed(chapter):
        pytest.skip("needs the built book: run `make book`")
    assert suggestions(chapter)
    for arguments in suggestions(chapter):
        options = _parser().parse_args(arguments)
        if arguments[0] == "chapter":
            assert options.name == chapter.name or chapter.name == "general-discussion"
            generate(find_chapter(options.name), dict(options.parameters))
        elif arguments[0] == "grammar":
            read_grammar(options.file)
