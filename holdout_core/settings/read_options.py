"""The `[data.read]` and `[deployment.read]` tables of a study: the user's word on how a file is read."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class ReadOptions(BaseModel):
    """What is left unset is worked out from the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    sheet: str | None = Field(default=None, description="The sheet of a workbook, or the layer of a map file")
    header_line: int | None = Field(default=None, ge=1, description="The line that holds the column names")
    encoding: str | None = Field(default=None, description="The text encoding, such as utf-8 or cp1252")
    separator: Literal[",", ";", "\t", "|", " "] | None = Field(
        default=None, description="What stands between the cells of a text file"
    )
    decimal: Literal[".", ","] | None = Field(default=None, description="The decimal mark")
    date_order: Literal["day-first", "month-first"] | None = Field(
        default=None, description="How to read a date such as 03/04/2024"
    )
    detection_limits: Literal["half", "limit", "zero", "missing"] = Field(
        default="half", description="What a cell such as <0.5 stands for"
    )
    keep_codes: bool = Field(default=False, description="Take -9999 and the like as real numbers")
    missing: tuple[str, ...] = Field(default=(), description="More cell texts to read as missing")
    text_columns: tuple[str, ...] = Field(
        default=(), description="Columns to read as categories, whatever they look like"
    )
