"""How a table of sentences is laid out: the options of `score_sentences` that say how to read it."""

from collections.abc import Sequence
from dataclasses import dataclass

from asrlib.errors import UserError, check_choice, check_flag
from asrlib.files.columns import column_names

TARGET_KINDS = ("text", "number", "continuation")


@dataclass(frozen=True)
class Layout:
    sentence_columns: Sequence[str] = ()
    target_column: str = ""
    target_is: str = "text"
    context_column: str = ""
    marks: str = ""
    region_marks: str = ""
    region_columns: Sequence[str] = ()
    sheet: str = ""
    keep_spacing: bool = False
    skip_bad_rows: bool = False

    def __post_init__(self) -> None:
        for name in ("sentence_columns", "region_columns"):
            object.__setattr__(self, name, column_names(name, getattr(self, name)))
        for name in ("target_column", "context_column", "marks", "region_marks", "sheet"):
            if not isinstance(value := getattr(self, name), str):
                raise UserError(f"{name} must be text, not {value!r}.")
        check_choice("target_is", self.target_is, TARGET_KINDS)
        check_flag("keep_spacing", self.keep_spacing)
        check_flag("skip_bad_rows", self.skip_bad_rows)
        if len(self.marks) > 2 or any(mark != mark.strip() for mark in (self.marks, self.region_marks)):
            raise UserError("A mark is no space, and `marks` is one character, such as *, or a pair, such as [].")
        if self.region_columns and (self.sentence_columns or self.region_marks):
            raise UserError("Regions in columns make up the sentence, so they go with no sentence column or marks.")
        if self.has_regions and (self.target_column or self.marks or self.target_is != "text"):
            raise UserError("Every region is a target, so regions go with no other option for the target.")

    @property
    def has_regions(self) -> bool:
        return bool(self.region_marks or self.region_columns)

    @property
    def text_columns(self) -> Sequence[str]:
        return self.region_columns or self.sentence_columns or ["sentence"]

    @property
    def required(self) -> list[str]:
        target = self.target_column or "target" * (self.target_is != "text")
        return [*self.text_columns, *filter(None, [target, self.context_column])]
