"""Every asset of the groups' files, and the graph that they make."""

import dagster as dg

from scaleqa_dagster.defs import (
    casebase,
    corpus,
    documents,
    evaluation,
    listing,
    models,
    serving,
    statute_book,
    statutes,
    translation,
)
from scaleqa_dagster.defs.support.declarations import declaration_of
from scaleqa_dagster.engine.graph import Graph

# In the order of their definitions, where each must come after its dependencies.
ASSETS = [
    asset
    for group in (
        *(listing, documents, statutes, corpus, statute_book),
        *(casebase, models, serving, evaluation, translation),
    )
    for asset in vars(group).values()
    if isinstance(asset, dg.AssetsDefinition)
]
GRAPH: Graph = {each.name: each for asset in ASSETS for each in map(declaration_of, asset.specs)}
