"""Which build of the index is in service, and the model that built it."""

from pydantic import BaseModel

from scaleqa_dagster.store import Home

MANIFEST = "current.json"


class Manifest(BaseModel, frozen=True):
    folder: str
    model: str | None  # A folder under the home's models. None: words only.
    judgments: int
    passages: int


def read_manifest(home: Home) -> Manifest | None:
    file = home.index / MANIFEST
    return Manifest.model_validate_json(file.read_bytes()) if file.exists() else None
