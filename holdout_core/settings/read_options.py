"""The `[data.read]` and `[deployment.read]` tables of a study: the user's word on how a file is read."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class ReadOptions(BaseModel):
    """What is left unset is worked out from the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sheet: str | None = None  # of a workbook; or the layer of a map file
    header_line: int | None = Field(default=None, ge=1)  # the line that holds the column names
    encoding: str | None = None  # such as utf-8 or cp1252
    separator: Literal[",", ";", "\t", "|", " "] | None = None  # between the cells of a text file
    decimal: Literal[".", ","] | None = None
    date_order: Literal["day-first", "month-first"] | None = None  # for a date such as 03/04/2024
    detection_limits: Literal["half", "limit", "zero", "missing"] = "half"  # what a cell such as <0.5 stands for
    keep_codes: bool = False  # whether -9999 and the like are real numbers
    missing: tuple[str, ...] = ()  # more cell texts to read as missing
    text_columns: tuple[str, ...] = ()  # read as categories, whatever they look like
