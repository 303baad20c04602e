"""What the server of warm_workers.py loads before it forks. Nothing else may import this."""

import os
import sys
from importlib import import_module

from scaleqa_dagster.engine.workers import _NoHeavyExtras

os.environ.update(TOKENIZERS_PARALLELISM="false", OMP_NUM_THREADS="1")
sys.meta_path.insert(0, _NoHeavyExtras())
for module in (
    *("assets.casebase.cases", "assets.documents.extraction", "assets.documents.statutes"),
    *("assets.documents.text", "law.record", "law.treatments.mentions", "law.voices.attribution"),
    *("legislation.parsing", "legislation.reading", "text.chunking", "text.reading", "training.triplets"),
):
    import_module(f"scaleqa_dagster.{module}")
import_module("scaleqa_dagster.text.sentences").sentence_spans("Loads spaCy. Nothing more.")
for cue in import_module("scaleqa_dagster.law.treatments.cues").CUES:
    cue.pattern.search("")
