"""One typed model of every setting. docs/settings.md describes them."""

from typing import Literal

from pydantic import BaseModel, NonNegativeInt, PositiveFloat, PositiveInt

MIRROR = "https://raw.githubusercontent.com/nuuuwan/{0}/data/data/{0}/"


class Section(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    pass


class Sources(Section, frozen=True):
    mirror_court: Literal["supreme", "appeal"] = "supreme"
    mirror_url: str | None = None  # None: the public mirror of mirror_court. Empty: off.
    court_url: str = "https://supremecourt.lk/judgements/"
    archive_url: str = "https://web.archive.org/"
    requests_per_second: PositiveFloat = 2
    timeout_seconds: PositiveFloat = 120
    retries: NonNegativeInt = 3
    backoff_seconds: PositiveFloat = 1


class Limits(Section, frozen=True):
    file_megabytes: PositiveFloat = 200
    pages: PositiveInt = 2000
    characters: PositiveInt = 10_000_000
    page_seconds: PositiveFloat = 60
    document_seconds: PositiveFloat = 3600
