"""A cell's value as a spreadsheet in English shows it, for the formats that leave no doubt about that."""

import datetime
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache
from typing import NamedTuple

import regex

_REGIONAL = ("mm-dd-yy", "m/d/yy h:mm")  # openpyxl's names for the dates that follow each computer's settings
_GENERAL_WIDTH = 11  # characters, past which a number is cut to fit its column
_MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
_SECTIONS = regex.compile(r'(?:^|;)((?:"[^"]*"|[\\_*].|[^;])*)')
_PART = regex.compile(
    r'"(?<text>[^"]*)"|\\(?<text>.)|\[\$(?<text>[^-\]]+)(?:-[\w-]+)?\]|(?<text>[-+/(): \p{Sc}]|, |\.(?![0#]))'
    r"|(?<pad>[_*].)|\[(?:black|blue|cyan|green|magenta|red|white|yellow|color ?\d+|\$-(?:[48]09|en-\w\w))\]"
    r"|(?<code>general|am/pm|y+|m+|d+|h+|s+|[#0]+(?:,[#0]+)*(?:\.0*#*)?|\.0*#*|.)",
    regex.IGNORECASE | regex.DOTALL,
)
_DIGITS = regex.compile(r"(?<whole>[#,]*[0,]*)(?:\.(?<zeros>0*)(?<more>#*))?")


class _Part(NamedTuple):
    text: str  # shown as it is
    code: str  # stands for something of the value


def shown(value: object, number_format: str) -> str | None:
    """None where that cannot be known."""
    sections = _sections(number_format)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        has_text = len(sections) == 4 or {part.code for part in sections[-1]} - {""} == {"@"}
        return "".join(value if code == "@" else text for text, code in sections[-1]) if has_text else value
    if isinstance(value, int | float):
        return (
            None
            if "[>" in number_format or "[<" in number_format or "[=" in number_format
            else _number(value, sections)
        )
    if isinstance(value, datetime.date | datetime.time) and number_format not in _REGIONAL:
        return _moment(value, sections[0])
    return None


def plain(value: object) -> str:
    """The value itself, with all the digits that a spreadsheet keeps."""
    if isinstance(value, int | float):
        return f"{Decimal(f'{value:.15g}'):f}"
    return str(value).removesuffix(" 00:00:00")


@cache
def _sections(number_format: str) -> list[list[_Part]]:
    """For positive numbers, negative ones, zero and text."""
    return [
        [
            _Part(" " if part["pad"] else part["text"] or "", (part["code"] or "").lower())
            for part in _PART.finditer(section)
        ]
        for section in _SECTIONS.findall(number_format or "General")
    ]


def _number(value: float, sections: list[list[_Part]]) -> str | None:
    sections = [each for each in sections if all(part.code != "@" for part in each)] or [[_Part("", "general")]]
    chosen = 1 if value < 0 and len(sections) > 1 else 2 if value == 0 and len(sections) > 2 else 0
    parts, number = sections[chosen], abs(Decimal(f"{value:.15g}"))
    codes = [code for _, code in parts if code not in ("", "%")]
    if len(codes) > 1 or not number.is_finite():
        return None
    digits = _digits(number * 100 ** parts.count(_Part("", "%")), codes[0]) if codes else ""
    if digits is None:
        return None
    sign = "-" if value < 0 and not chosen and digits.strip("0.,") else ""
    return sign + "".join(digits if code in codes else text or code for text, code in parts)


def _digits(number: Decimal, code: str) -> str | None:
    if code == "general":
        return text if len(text := f"{number.normalize():f}") <= _GENERAL_WIDTH else None
    if code == "," or not (match := _DIGITS.fullmatch(code)):
        return None
    least, most = len(match["zeros"] or ""), len(code.partition(".")[2])
    rounded = number.quantize(Decimal(10) ** -most, ROUND_HALF_UP, Context(prec=400 + most))
    whole, _, decimals = f"{rounded:f}".partition(".")
    whole = whole.lstrip("0").zfill(match["whole"].count("0"))
    if "," in code:
        whole = regex.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",", whole)
    return f"{whole}.{decimals.rstrip('0').ljust(least, '0')}" if "." in code else whole


def _moment(value: datetime.date | datetime.time, parts: list[_Part]) -> str | None:
    codes = [code for _, code in parts if code]
    fields: dict[str, object] = {",": ","}
    if isinstance(value, datetime.date):
        month, day = _MONTHS[value.month - 1], _DAYS[value.weekday()]
        fields |= {"yy": f"{value:%y}", "yyyy": value.year, "d": value.day, "dd": f"{value:%d}", "ddd": day[:3]}
        fields |= {"dddd": day, "m": value.month, "mm": f"{value:%m}", "mmm": month[:3], "mmmm": month}
    if isinstance(value, datetime.datetime | datetime.time) and not value.microsecond:
        hour = (value.hour % 12 or 12) if "am/pm" in codes else value.hour
        fields |= {"h": hour, "hh": f"{hour:02}", "minute m": value.minute, "minute mm": f"{value:%M}"}
        fields |= {"s": value.second, "ss": f"{value:%S}", "am/pm": "AM" if value.hour < 12 else "PM"}
    # After hours and before seconds, m means minutes.
    around = zip(["", *codes], codes, [*codes[1:], ""], strict=False)
    keys = [
        f"minute {code}" if code in ("m", "mm") and (before.startswith("h") or after.startswith("s")) else code
        for before, code, after in around
    ]
    if not fields.keys() >= set(keys):
        return None
    values = (str(fields[key]) for key in keys)
    return "".join(next(values) if code else text for text, code in parts)
