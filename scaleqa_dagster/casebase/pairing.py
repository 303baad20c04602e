"""Pairing cases that are on one point of law, and are neither boilerplate nor near copies.

Importing scikit-learn is slow, so this is imported late.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.preprocessing import normalize
from Stemmer import Stemmer

from scaleqa_dagster.casebase.hybrid import Pair
from scaleqa_dagster.casebase.models import Case
from scaleqa_dagster.casebase.wording import ngram_containment, word_four_grams

# The thresholds were chosen by reading pairs of modern judgments and of old reports.
LEAST_COSINE = 0.33  # Of two snippets' embeddings, less the mean embedding, which each model puts elsewhere.
LEAST_OVERLAP = 0.8  # Of a usual case's best TF-IDF cosine, which OCR's errors can halve.
MOST_SHARED = 0.2  # The share of a snippet's word 4-grams that its partner may have.
MOST_STOCK = 0.25  # The share of a snippet's word 4-grams that several other judgments may have.
STOCK_JUDGMENTS = 3
FEWEST_WORDS = 40
LEAST_LATIN = 0.8  # The rules read English.
NEIGHBOURS = 20  # Partners kept for each case, so that memory grows with the cases and not their square.
FORMAL_PART = re.compile(
    r"(?i:hereinafter|in the nature of a writ)"  # The parties and the prayer.
    r"|offence punishable (?:under|in terms of)|rigorous imprisonment.{0,120}default"  # Charge and sentence.
    r"|JUDGE OF THE|Judge of the [\w ]+ Court\s*$|\bI agree\W*(?:$|[A-Z])"  # The signatures.
)
# Two accounts of a killing are much alike, and still have nothing to do with each other.
SPEAKS_OF_LAW = re.compile(
    r"(?i)\b(?:laws?|sections?|articles?|ordinance|held|principles?|rules?|burden|doubt|discretion|rights?"
    r"|jurisdiction|entitled|provisions?|circumstances|credib|admissib|corroborat|presum|liab|vs?\b)"
)
FEWEST_WORDS_OF_LAW = 2
# Every judgment has these, and a judge's own way with them makes unrelated snippets look alike.
COURTROOM_WORDS = """
    accused aforesaid appeal appealed appellant appellants application argued argument attorney case cases
    consider consideration considered considering contended contention counsel court courts date dated
    decided defendant defendants deputy district filed following general ground grounds hearing held high
    instant judge judges judgement judgment justice lanka learned lordship magistrate matter nlr order page
    petition petitioner petitioners plaintiff plaintiffs president prosecution referred respondent respondents
    said senior slr solicitor sri state stated submission submissions submitted supreme trial view
"""


class Link(NamedTuple):
    """Two cases that share a law, by their places."""

    overlap: float  # The cosine of their TF-IDF vectors.
    first: int
    second: int


def pair_cases(
    cases: Sequence[Case], question_vectors: np.ndarray, snippet_vectors: np.ndarray, split: str, fewest: int
) -> Iterator[Pair]:
    """Pair cases of two judgments that share a law and a point, closest questions first. None is used twice.

    If that gives under `fewest`, the likest of the other pairs make up the number, and are marked as loose.
    """
    words_of_law = np.array([len(SPEAKS_OF_LAW.findall(case.snippet)) for case in cases])
    links, is_fit = _links(cases), ~find_boilerplate(cases) & (words_of_law >= FEWEST_WORDS_OF_LAW)
    meanings = normalize(snippet_vectors - snippet_vectors.mean(axis=0))
    best_overlaps = {end: link.overlap for link in reversed(links) for end in (link.first, link.second)}
    usual_overlap = median(best_overlaps.values() or [0])

    def cosine(link: Link) -> float:
        return float(question_vectors[link.first] @ question_vectors[link.second])

    def are_copies(link: Link) -> bool:
        first, second = cases[link.first].snippet, cases[link.second].snippet
        return max(ngram_containment(first, second), ngram_containment(second, first)) > MOST_SHARED

    def are_on_one_point(link: Link) -> bool:
        meaning = meanings[link.first] @ meanings[link.second]
        is_close = meaning >= LEAST_COSINE and link.overlap >= LEAST_OVERLAP * usual_overlap
        return is_close and is_fit[link.first] and is_fit[link.second]

    close = list(filter(are_on_one_point, links))
    uses: Counter[int] = Counter()
    made: set[Link] = set()
    # Only a very small corpus comes to the last round, in which a case may have a second partner.
    rounds = [(sorted(close, key=cosine, reverse=True), False, 1), (links, True, 1), (links, True, 2)]
    for among, loose, most_uses in rounds:
        for link in among:
            if loose and len(made) >= fewest:
                return
            if max(uses[link.first], uses[link.second]) < most_uses and not (
                link in made or are_copies(link)
            ):
                uses.update([link.first, link.second])
                made.add(link)
                yield Pair(cases[link.first], cases[link.second], cosine(link), split, loose)


def find_boilerplate(cases: Sequence[Case]) -> np.ndarray:
    """Say of each case whether it is a scrap, a formal recital or close, or in wording that others share."""
    grams = [word_four_grams(case.snippet) for case in cases]
    by_judgment: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)
    for case, own in zip(cases, grams, strict=True):
        by_judgment[case.judgment] |= own
    judgments = Counter(gram for own in by_judgment.values() for gram in own)
    return np.array(
        [
            len(own) < FEWEST_WORDS
            or sum(map(str.isascii, case.snippet)) < LEAST_LATIN * len(case.snippet)
            or bool(FORMAL_PART.search(case.snippet))
            or sum(judgments[gram] >= STOCK_JUDGMENTS for gram in own) > MOST_STOCK * len(own)
            for case, own in zip(cases, grams, strict=True)
        ]
    )


def _links(cases: Sequence[Case]) -> list[Link]:
    """Find each case's likest snippets in other judgments that share a law with its own, likest first."""
    vectors, laws = _tf_idf(cases), {case.judgment: set(case.laws) for case in cases}
    owners = np.array([case.judgment for case in cases])
    transposed, overlaps = vectors.T.tocsr(), {}
    for judgment, own_laws in laws.items():
        related = [other for other in laws if other != judgment and own_laws & laws[other]]
        mine, theirs = np.flatnonzero(owners == judgment), np.flatnonzero(np.isin(owners, related))
        for row, cosines in zip(mine, (vectors[mine] @ transposed).toarray()[:, theirs], strict=True):
            for place in np.argsort(-cosines, kind="stable")[:NEIGHBOURS]:
                first, second = sorted((int(row), int(theirs[place])))
                overlaps[first, second] = float(cosines[place])
    return sorted((Link(overlap, *ends) for ends, overlap in overlaps.items()), reverse=True)


def _tf_idf(cases: Sequence[Case]) -> sparse.csr_array:
    """Give each snippet's unit TF-IDF vector, over its words' stems and pairs of them. Names are left out."""
    common, stemmer = ENGLISH_STOP_WORDS | set(COURTROOM_WORDS.split()), Stemmer("english")

    def features(text: str) -> list[str]:
        words = [word for word in re.findall(r"\b[a-z]{3,}\b", text) if word not in common]
        stems = stemmer.stemWords(words)
        return [*stems, *map(" ".join, pairwise(stems))] or [""]

    vectorizer = TfidfVectorizer(analyzer=features, sublinear_tf=True, dtype=np.float32)
    return sparse.csr_array(vectorizer.fit_transform([case.snippet for case in cases]))
