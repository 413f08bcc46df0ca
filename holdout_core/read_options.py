"""The `[data.read]` table of a study: the user's word on how a file is read."""

from pydantic import BaseModel, ConfigDict


class ReadOptions(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    sheet: str | None = None
