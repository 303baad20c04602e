"""How the per-document assets of every kind are declared."""

from collections.abc import Sequence
from functools import partial

import dagster as dg
from pydantic import Field

from scaleqa_dagster.assets.documents.originals import fetch_original, source_stamps, stored_version
from scaleqa_dagster.defs.support.caching import RedoConfig
from scaleqa_dagster.defs.support.declarations import JOB, declare
from scaleqa_dagster.defs.support.partitions import PARTITIONS
from scaleqa_dagster.engine.document_cache import DocumentAsset
from scaleqa_dagster.home.kinds import DocumentKind


class DocumentsConfig(RedoConfig):
    """What the launchpad offers for the per-document assets."""

    keys: list[str] = Field([], description="For a run with no partition. Empty: all that are out of date.")


def originals_asset(kind: DocumentKind) -> DocumentAsset:
    """Declare the asset that fetches the files of one kind."""
    return DocumentAsset(
        kind.raw,
        fetch_original,
        "The file as fetched, with where it came from, when, and its hash. Earlier versions are kept.",
        outside_inputs=partial(source_stamps, kind),
        last_good_version=partial(stored_version, kind),
        fixed_code_version="as-fetched",  # New code would fetch the same bytes.
        kind=kind,
    )


def document_specs(assets: Sequence[DocumentAsset], group: str) -> list[dg.AssetSpec]:
    """Give the specs of a group of per-document assets, whose job has the group's name."""
    return [
        dg.AssetSpec(
            asset.name,
            description=asset.description,
            group_name=group,
            tags={JOB: group},
            deps=asset.deps or [asset.kind.listing],
            code_version=asset.code_version,
            metadata=declare(settings=asset.settings),
            partitions_def=PARTITIONS[asset.kind],
            skippable=True,
        )
        for asset in assets
    ]
