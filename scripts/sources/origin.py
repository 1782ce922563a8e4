"""How a release names an input: a Hub dataset at a commit, or files by hash. No folder is ever named."""

from pydantic import BaseModel, Field


class InputFile(BaseModel):
    name: str = Field(pattern=r"^[^/\\]*[^/\\.]$")
    sha256: str


class Origin(BaseModel):
    name: str
    revision: str | None = Field(default=None, pattern=r"^[0-9a-f]{40}$")
    config: str | None = None
    split: str | None = None
    files: list[InputFile] = []
