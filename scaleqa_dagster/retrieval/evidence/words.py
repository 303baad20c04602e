"""BM25 over the stemmed words of whole judgments and of passages."""

from typing import Self

from scaleqa_dagster.retrieval.evidence.protocol import Corpus, Evidence, IndexContext
from scaleqa_dagster.retrieval.evidence.scores import Scores, two_level_scores
from scaleqa_dagster.retrieval.lexical import Bm25, stems
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.segmentation import segmented_words

PASSAGE_TERMS, JUDGMENT_TERMS = "passage_terms", "judgment_terms"


class Words(Evidence):
    """Scores a judgment by the query's own words. It needs no model, so every index has it."""

    name = "words"
    modes = (Mode.lexical, Mode.hybrid)
    weight = 0.5
    passage_weight = 1.5

    def __init__(self, context: IndexContext) -> None:
        self._context = context
        self.passage_terms = Bm25.load(context.folder / PASSAGE_TERMS)
        self.judgment_terms = Bm25.load(context.folder / JUDGMENT_TERMS)

    @classmethod
    def build(cls, context: IndexContext, corpus: Corpus) -> None:
        """Write one BM25 index of the passages, and one of the whole judgments."""
        Bm25.build(map(stems, corpus.passage_words)).save(context.folder / PASSAGE_TERMS)
        Bm25.build(map(stems, corpus.judgment_words)).save(context.folder / JUDGMENT_TERMS)

    @classmethod
    def load(cls, context: IndexContext) -> Self:
        """Open both BM25 indexes."""
        return cls(context)

    def extend(self, context: IndexContext, added: Corpus) -> None:
        """Add the passages and the judgments to the two indexes."""
        self._context = context
        self.passage_terms.extend(map(stems, added.passage_words))
        self.judgment_terms.extend(map(stems, added.judgment_words))

    def score(self, query: str) -> Scores:
        """Score by BM25 at both levels. A judgment is found if it has any of the query's terms."""
        terms = stems(segmented_words(query, self._context.segmentations))
        whole, passages = self.judgment_terms.scores(terms), self.passage_terms.scores(terms)
        return two_level_scores(self._context.bounds, whole, passages)._replace(found=whole > 0)
