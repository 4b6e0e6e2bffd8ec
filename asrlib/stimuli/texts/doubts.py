"""What leaves a file's text in doubt. Each doubt is a sentence that names the cause and the option that settles it."""

import shlex
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from urllib.parse import unquote

import numpy as np
import pandas as pd
import regex

from asrlib.errors import UserError
from asrlib.stimuli.texts.columns import rows_named

_MARKS_NAMED = 6
_CODE = regex.compile(
    r"://\S+(*SKIP)(*FAIL)"  # a web address has such codes by right
    r"|%(?:0[9ad]|2[0-9a-f]|3[a-f])|%[c-f][0-9a-f](?:%[89ab][0-9a-f]){1,3}",
    regex.IGNORECASE,
)
# Special tokens are told by their form, so that a file reads alike for every model, and with none at hand.
_TAG = regex.compile(
    r"<[/|｜]?\p{L}[\w|｜▁:-]{0,40}(?: \w+=[^<>\n]{1,200})? ?/?>"
    r"|\[(?:g?MASK|CLS|SEP|UNK|PAD|BOS|EOS|/?INST|unused\d+)\]"
)
_UNDERSCORE = regex.compile(r"\p{L}[.,;:]?_\p{L}")
_PAUSE = regex.compile(r"(?:sp|sil|spn|SP|SIL|SPN|\{(?:SL|NS|LG|BR|CG|LS)\}|(?i:\[(?:sil|silence|pause|noise)\]))$")
_NUMBER = r"[-+]?\d+(?:[.,]\d+)?"

_PARTING = r"(?<!\d)/ |(?<!\S)/\p{L}|\p{L}/\p{L}[^/:]{0,80}/\p{L}"  # beside a space, or twice between letters
# What may mark a target or a region: its pattern, the option that reads it so, and whether prose has it now and then.
_STIMULUS_MARKS = {
    "*": (r"(?<![\d*])\*\p{L}|(?<![\w*])\*+\p{P}?\p{L}|\*\d[^*]{0,40}\*|(?<![\d*] ?)\* \p{L}", "--marks", False),
    "|": (r"\|", "--region-marks", False),
    **{mark: (_PARTING.replace("/", regex.escape(mark)), "--region-marks", True) for mark in "/\\^#"},
    "_": (r"\b_[^_]{1,200}_\b", "--marks", True),
    "[]": (r"\[(?!sic\])[^\[\]\p{L}]{0,9}\p{L}[^\[\]]*\]", "--marks", True),
    "{}": (r"\{[^{}]+\}", "--marks", True),
    "<>": (r"<\S[^<>]*>", "--marks", True),
}
_MOST_IN_PROSE = 0.05  # the share of sentences

# Other names for a column, as `letters_of` gives them.
_LIKE_TARGET = regex.compile(
    r"(?:target|critical|crit)s?(?:words?|regions?|text|(?<number>(?:word)?(?:position|pos|number|index)))?"
)
_LIKE_CONTEXT = regex.compile(r"(?:preceding|prior|left)?contexts?(?:sentences?|text)?")


def ask(name: str, doubts: Iterable[str]) -> None:
    if found := " ".join(doubts):
        raise UserError(
            f"{name} leaves its text in doubt, so nothing was scored. {found} `--as-typed` scores it as it stands."
        )


def option(flag: str, *values: object) -> str:
    """As it is typed, once for each value."""
    typed = (shlex.quote(str(value)) for value in values)
    return "`" + " ".join(f"{flag}={each}" if each.startswith("-") else f"{flag} {each}" for each in typed) + "`"


def letters_of(column: object) -> str:
    """What the many spellings of a column's name share."""
    return regex.sub(r"\P{L}", "", str(column)).lower()


def unused_columns(unused: pd.DataFrame, *, context: str, has_history: bool, target: bool) -> Iterator[str]:
    """Those that seem to hold a context, beside the column `context` if one is named, or the `target` that lacks."""
    for column, cells in unused.astype("str").fillna("").items():
        if (cells == "").all():
            continue
        if _LIKE_CONTEXT.fullmatch(letters_of(column)):
            if has_history:
                yield f"The column {column} is not used, as a row's history is its context: give its text a row."
            elif not context:
                yield f"The column {column} is not used: add {option('--context-column', column)} to put it first."
            elif any(regex.search(r"[\s.!?。]", cell) for cell in cells):  # else it labels the context that is read
                yield f"The column {column} is not used, as only one is read first: put its text into {context}."
        like = _LIKE_TARGET.fullmatch(letters_of(column))
        is_misspelt = SequenceMatcher(None, letters_of(column), "target").ratio() > 0.82
        if target and (like or is_misspelt):
            flags = option("--target-column", column)
            flags += " and `--target-is number`" if like and like["number"] else ""
            yield f"No column is named target, so whole sentences would be scored: add {flags}."


def software_marks(cells: pd.Series) -> Iterator[str]:
    """In the cells that are to be read, indexed by their rows."""
    cells = cells.drop_duplicates()
    text = "\n".join(cells)

    def first_row(mark: str) -> str:
        return rows_named([cells.index[text.count("\n", 0, text.index(mark))]])

    if codes := _some(_CODE, text):
        pairs = (f"{code}={unquote(code).strip() or ' '}" for code in codes)
        yield f"{codes[0]} ({first_row(codes[0])}) is how Ibex writes a character: add {option('--replace', *pairs)}."
    if tags := _some(_TAG, text):
        pairs = (f"{tag}= " if regex.search(rf"[\w.,!?]{regex.escape(tag)}\w", text) else f"{tag}=" for tag in tags)
        yield f"{tags[0]} ({first_row(tags[0])}) is a tag or a special token: add {option('--replace', *pairs)}."
    if " " not in text and (match := _UNDERSCORE.search(text)):
        yield f"Underscores join words ({first_row(match[0])}), as in Linger: add {option('--replace', '_= ')}."


def stimulus_marks(sentences: pd.Series, *, has_targets: bool) -> Iterator[str]:
    """Where no target is looked for, any of these marks may be prose, and can only be taken out."""
    for mark, (pattern, flag, in_prose) in _STIMULUS_MARKS.items():
        holding = sentences[sentences.str.contains(mark[0], regex=False)]
        rows = holding.index[list(map(bool, map(regex.compile(pattern).search, holding)))]
        if len(rows) > (_MOST_IN_PROSE * len(sentences) if in_prose or not has_targets else 0):
            is_around = flag == "--marks"
            out = option("--replace", *(f"{each}=" if is_around else f"{each}= " for each in mark))
            read = f"{option(flag, mark)} if it {'marks the target' if is_around else 'parts regions'}, or else "
            yield f"The mark {mark} stands in {rows_named(rows)}: add {read if has_targets else ''}{out}."


def answers(table: pd.DataFrame, read: np.ndarray) -> Iterator[str]:
    """Linger gives the answer to a question a row, with ? in place of a number."""
    for column, cells in table.items():
        if not pd.api.types.is_numeric_dtype(cells) and (asked := (cells := cells.astype("str")) == "?")[read].any():
            others = cells[~asked & ~cells.isin(["", "NA"])].dropna()
            if len(others) and others.str.fullmatch(_NUMBER).all():
                yield (
                    f"The ? among the numbers of {column} ({rows_named(table.index[asked & read])}) marks an answer: "
                    f"add {option('--skip', f'{column}=?')}."
                )


def non_words(table: pd.DataFrame, column: str, words: pd.Series) -> Iterator[str]:
    distinct = words.drop_duplicates()
    if len(pauses := distinct[[bool(_PAUSE.match(word)) for word in distinct]]):
        skip = option("--skip", *(f"{column}={pause}" for pause in pauses))
        yield f"{pauses.iloc[0]} ({rows_named(pauses.index[:1])}) is an aligner's pause: add {skip}."
    if (distinct == "NA").any() and table.isin(["NA"]).any().sum() > 1:
        yield f"NA stands for a missing value, here as in other columns: add {option('--skip', f'{column}=NA')}."


def _some(pattern: regex.Pattern[str], text: str) -> list[str]:
    return list(dict.fromkeys(pattern.findall(text)))[:_MARKS_NAMED]
