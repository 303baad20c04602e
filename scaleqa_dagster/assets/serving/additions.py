"""index_additions: new judgments, made searchable before the corpus-wide assets are built again."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scaleqa_dagster.assets.corpus.judgments import HEADINGS, judgment_of
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.assets.serving.index_rows import read_indexed_judgments, read_passages, read_voices
from scaleqa_dagster.casebase.duplicates import RELATED_JACCARD
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query
from scaleqa_dagster.retrieval.index_writer import added_keys, put_in_service, read_sketches, write_additions
from scaleqa_dagster.retrieval.manifest import LAYOUT, Manifest, read_manifest

READ = ("judgment_text", "chunks", "sentences", "case_records", "sentence_voices")
# Additions are scored with the build's statistics, which more of them would put out of date.
MOST_ADDED, MOST_SHARE = 200, 0.1


def build_additions(project: Project) -> Built:
    """Add the judgments that the index in service has not seen to it. The next build takes their place."""
    home, manifest = project.home, read_manifest(project.home)
    if not (manifest and manifest.layout == LAYOUT and (sketches := read_sketches(home, manifest))):
        return Built(fingerprint([]), {"added": 0}, [])
    listed = read_listing(home)
    new = set(listed).intersection(*map(home.stored_keys, READ)).difference(sketches["key"].to_pylist())
    taken = _unlike_any_other(home, new, sketches) if new and _can_take(project, manifest, new) else []
    keys = sorted(new.intersection(added_keys(home, manifest)).union(taken))  # What could be found stays so.
    passages = read_passages(home, keys, with_cases=False) if keys else None
    if not passages:
        put_in_service(home, manifest.model_copy(update={"additions": None, "added": 0}))
        return Built(fingerprint([]), {"added": 0, "waiting for search_index": len(new)}, [])
    judgments = [
        judgment_of(listed[row["key"]], row, [], "train")  # Search has no use for the split.
        for row in query(home, HEADINGS, "case_records", keys=keys)
    ]
    added = [
        judgment.model_copy(update={"is_just_added": True, "times_cited": None})
        for judgment in read_indexed_judgments(home, judgments, passages)
    ]
    voices = read_voices(home, keys)
    write_additions(home, manifest, added, passages.drop_columns("key"), voices, project.settings)
    metadata = {
        "added": len(added),
        "waiting for search_index": len(new) - len(added),
        "preview": [{"file": each.file, "title": each.title} for each in added[:10]],
    }
    return Built(fingerprint(added), metadata, [])


def _can_take(project: Project, manifest: Manifest, new: Collection[str]) -> bool:
    is_few = len(new) <= min(MOST_ADDED, MOST_SHARE * manifest.judgments)
    return is_few and manifest.precision == project.settings.compute.precision


def _unlike_any_other(home: Home, new: Collection[str], indexed: pa.Table) -> list[str]:
    """Keep the judgments that resemble no other. Which of two versions serves is for distinct_judgments."""
    rows = list(query(home, "SELECT key, sketch FROM judgment_text", "judgment_text", keys=new))
    sketches = pa.concat_tables([indexed, pa.Table.from_pylist(rows, indexed.schema)])["sketch"]
    hashes, owners = pc.list_flatten(sketches).to_numpy(), pc.list_parent_indices(sketches).to_numpy()
    is_shared = np.isin(hashes, hashes[owners >= len(indexed)])
    hashes, owners = hashes[is_shared], owners[is_shared]
    kept = []
    for row in rows:
        shared = np.bincount(owners[np.isin(hashes, row["sketch"])])
        if np.count_nonzero(shared >= RELATED_JACCARD * len(row["sketch"])) == 1:  # Itself alone.
            kept.append(row["key"])
    return sorted(kept)
