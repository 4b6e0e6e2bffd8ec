"""What a notebook puts on its page: findings, notices, figures, tables and tabs.

All of it is Markdown or HTML output, so that it reads the same in the book and in JupyterLab.
"""

import json
import os
import re
from collections.abc import Mapping, Sequence
from html import escape
from textwrap import dedent

import altair as alt
import pandas as pd
import vl_convert
from IPython.display import HTML, Markdown, display
from pandas.io.formats.style import Styler

from asrlib import paths
from asrlib.experiments.survey import Survey
from asrlib.publish.parameters import declared

# MathJax, which JupyterLab loads, would take a user's $x$ for maths.
_FIGURE = '<figure class="asr-figure tex2jax_ignore mathjax_ignore">'


def say(*paragraphs: str) -> None:
    """Show Markdown whose numbers and verdicts were computed. Pass a user's text through `code` first.

    Sphinx does not resolve a link to another page here, so links belong in a Markdown cell.
    """
    if text := "\n\n".join(filter(None, (dedent(paragraph).strip() for paragraph in paragraphs))):
        display(Markdown(text.replace(" ± ", "\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}")))


def code(text: str) -> str:
    """Markdown that shows the text as typed."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {' '.join(text.splitlines())} {fence}"


def plain(text: str) -> str:
    """Markdown for a name in running text, which stays as typed whatever it holds."""
    return text if re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9 (),-]*", text) else code(text)


def notice(text: str) -> None:
    display(HTML(f'<p class="asr-notice">{escape(text)}</p>'))


def _notice_unless(as_published: bool) -> None:
    if not as_published and paths.ONLY_STORE not in os.environ:  # a quick build has a banner of its own
        notice(
            "This page was executed with other parameters than the published ones. Its numbers, figures and verdicts "
            "follow the data. The surrounding discussion was written for the defaults."
        )


def notice_if_changed(notebook: str, values: Mapping[str, object]) -> None:
    """Say so if the notebook's `globals()` do not hold its own defaults."""
    _notice_unless(all(values[name] == own.value for name, own in declared(notebook).items() if name != "device"))


def notices_for(*surveys: Survey) -> None:
    """Say where these runs are not the published ones, and why any are missing."""
    _notice_unless(all(survey.as_published for survey in surveys))
    if reason := next((survey.left_out for survey in surveys if survey.left_out), ""):
        notice(f"The seen settings are left out. {reason}")


def figure(label: str, caption: str, chart: alt.TopLevelMixin) -> HTML:
    """A still SVG, with the spec from which the book draws the interactive chart."""
    spec = chart.properties(description=f"{label}. {caption}").to_dict()
    return HTML(
        f'{_FIGURE}<div class="asr-chart" role="img" aria-label="{escape(caption)}">'
        f"{vl_convert.vegalite_to_svg(spec)}</div>"
        f"{embedded_json(spec)}{_caption(label, caption)}</figure>"
    )


def embedded_json(data: object) -> str:
    """Data for one of the book's scripts. No text inside it can end the element."""
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json">{text}</script>'


def table(label: str, caption: str, content: pd.DataFrame | Styler, *, wrap: bool = False) -> HTML:
    """A captioned table. `wrap` is for cells that hold running text."""
    styled = (
        content
        if isinstance(content, Styler)
        else content.style.format(escape="html", na_rep="–", thousands=",", precision=2)
    )
    for axis in (0, 1):
        styled = styled.format_index(escape="html", axis=axis).format_index_names(escape="html", axis=axis)
    return HTML(
        f"{_FIGURE}{_caption(label, caption)}"
        f'<div class="asr-scroll{" asr-text" * wrap}">{_one_header_row(styled.to_html())}</div></figure>'
    )


def tabs(name: str, panels: Mapping[str, Sequence[HTML]]) -> HTML:
    """Panels under their titles, in the markup of sphinx-design. `name` must be unique on the page."""
    parts = (
        f'<input type="radio" name="{name}" id="{name}-{number}"{" checked" * (number == 0)}>'
        f'<label class="sd-tab-label" for="{name}-{number}">{escape(title)}</label>'
        f'<div class="sd-tab-content">{"".join(block.data for block in blocks)}</div>'
        for number, (title, blocks) in enumerate(panels.items())
    )
    return HTML(f'<div class="sd-tab-set">{"".join(parts)}</div>')


def _one_header_row(html: str) -> str:
    """Move the names of the rows up beside those of the columns. pandas gives them a line of their own."""
    blanks, names = r'((?:\s*<th class="blank[^>]*>&nbsp;</th>)+)', r'((?:\s*<th class="index_name[^>]*>[^<]*</th>)+)'
    headings = r'((?:\s*<th id="[^>]*>[^<]*</th>)+)'
    return re.sub(rf"<tr>{blanks}{headings}\s*</tr>\s*<tr>{names}{blanks}\s*</tr>", r"<tr>\3\2</tr>", html)


def _caption(label: str, caption: str) -> str:
    return f"<figcaption><strong>{escape(label)}.</strong> {escape(caption)}</figcaption>"
