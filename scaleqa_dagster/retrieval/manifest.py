"""Which build of the index is in service, and the models that built it."""

from pydantic import BaseModel

from scaleqa_dagster.home.store import Home

MANIFEST = "current.json"
LAYOUT = 2  # Raise it when an index's files change, so that an older one is built again and not misread.
ADDITIONS_LEFT_OUT = (
    "This leaves out the judgments that were just added, until `scaleqa run` has built the index again."
)


class InService(BaseModel, frozen=True):
    """The models that an index uses, each as the name of a folder under the home's models."""

    static: str | None = None
    model: str | None = None
    intra: str | None = None
    reranker: str | None = None


class Manifest(BaseModel, frozen=True):
    """One build of the index: its folder, its size and its models."""

    layout: int = 0
    folder: str
    judgments: int
    passages: int
    models: InService = InService()
    precision: str = "auto"  # compute.precision at the build. Queries are encoded at the same.
    previous: InService = InService()  # Of each kind, the one that served before today's.
    additions: str | None = None  # The folder of the judgments that were added since.
    added: int = 0  # How many those are. The sizes above leave them out.

    def previous_after(self, models: InService) -> InService:
        """Give what `previous` becomes once these models go into service."""
        return InService(
            **{
                kind: name if name and name != getattr(models, kind) else getattr(self.previous, kind)
                for kind, name in self.models
            }
        )


def read_manifest(home: Home) -> Manifest | None:
    """Read the manifest of the index in service, or give None if there is no index."""
    file = home.index / MANIFEST
    return Manifest.model_validate_json(file.read_bytes()) if file.exists() else None


def additions_notes(manifest: Manifest | None) -> list[str]:
    """Give a note for whatever looks at the whole corpus, if that does not have the latest judgments yet."""
    return [ADDITIONS_LEFT_OUT] if manifest and manifest.added else []
