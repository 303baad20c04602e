"""Which build of the index is in service, and the models that built it."""

from pydantic import BaseModel

from scaleqa_dagster.store import Home

MANIFEST = "current.json"


class Manifest(BaseModel, frozen=True):
    folder: str
    static: str | None  # These two are folders under the home's models.
    model: str | None
    judgments: int
    passages: int


def read_manifest(home: Home) -> Manifest | None:
    file = home.index / MANIFEST
    return Manifest.model_validate_json(file.read_bytes()) if file.exists() else None
