"""From a chart to a picture."""

import os
from pathlib import Path
from typing import Any

import altair as alt
import vl_convert

from asrlib.files.outputs import FIGURE_KINDS, check_destination
from asrlib.files.replacing import replacing

# Vega keys plain JavaScript objects by a chart's labels, and every such object has these already.
_TAKEN = {
    *(
        "constructor",
        "hasOwnProperty",
        "isPrototypeOf",
        "propertyIsEnumerable",
        "toLocaleString",
        "toString",
        "valueOf",
    ),
    *("__proto__", "__defineGetter__", "__defineSetter__", "__lookupGetter__", "__lookupSetter__"),
}
_UNSEEN = "\N{WORD JOINER}"  # charts.js takes it out of the data that a reader downloads


def drawable(spec: Any) -> Any:
    """The Vega-Lite spec, with an invisible character after each label that Vega would stumble over."""
    if isinstance(spec, dict):
        return {key: drawable(value) for key, value in spec.items()}
    if isinstance(spec, list):
        return list(map(drawable, spec))
    return spec + _UNSEEN if isinstance(spec, str) and spec in _TAKEN else spec


def save_figure(chart: alt.TopLevelMixin, file: str | os.PathLike[str]) -> None:
    """Write SVG, PDF or PNG, by the file's ending."""
    check_destination(file, kinds=FIGURE_KINDS)
    svg = vl_convert.vegalite_to_svg(drawable(chart.to_dict()))
    writers = {
        ".svg": str.encode,
        ".pdf": vl_convert.svg_to_pdf,
        ".png": lambda svg: vl_convert.svg_to_png(svg, ppi=300),
    }
    with replacing(file) as unfinished:
        unfinished.write_bytes(writers[Path(file).suffix.lower()](svg))  # type: ignore[operator]
