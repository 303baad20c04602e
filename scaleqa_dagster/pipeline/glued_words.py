"""The corpus's glued words, worked out once for the models and the index."""

import json

from scaleqa_dagster.engine.fingerprints import code_version, fingerprint
from scaleqa_dagster.home.files import delete, write_text
from scaleqa_dagster.home.tables import query
from scaleqa_dagster.pipeline.judgments import DISTINCT, JUDGMENTS
from scaleqa_dagster.pipeline.models import published_model
from scaleqa_dagster.pipeline.project import Project
from scaleqa_dagster.retrieval.encoders.static import plain_tokenizer, whole_words
from scaleqa_dagster.retrieval.segmentation import Segmentations, find_segmentations


def glued_words(project: Project) -> Segmentations:
    home, base = project.home, published_model(project)
    inputs = [project.ledger.versions(name) for name in ("chunks", JUDGMENTS)]
    version = fingerprint(
        inputs, base.name, code_version("retrieval/segmentation.py", "retrieval/lexical.py")
    )
    file = home.cache / "glued_words" / f"{version}.json"
    if not file.exists():
        rows = query(home, f"SELECT text FROM chunks JOIN {DISTINCT} USING (key)", "chunks", JUDGMENTS)
        splits = find_segmentations((row["text"] for row in rows), whole_words(plain_tokenizer(base)))
        delete(file.parent)
        write_text(file, json.dumps(splits, sort_keys=True))
    return json.loads(file.read_bytes())
