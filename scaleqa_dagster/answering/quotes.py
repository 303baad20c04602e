"""Reuse, with no language model: the few runs of sentences most likely to hold the court's answer."""

from collections import defaultdict
from collections.abc import Sequence
from math import exp, inf
from typing import NamedTuple

from scaleqa_dagster.answering.case_retrieval import RetrievedCase
from scaleqa_dagster.answering.context import grow
from scaleqa_dagster.answering.key_terms import any_of, unmentioned
from scaleqa_dagster.answering.models import Source
from scaleqa_dagster.answering.precedence import by_precedence
from scaleqa_dagster.answering.sentence_scores import Candidate
from scaleqa_dagster.answering.sentences import Spoken, sentences_of, text_of
from scaleqa_dagster.casebase.wording import ngram_containment
from scaleqa_dagster.law.voices.models import SentenceVoice, describe_voice
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.text.models import Span

MOST_SOURCES, MOST_SEEDS = 3, 20
FEWEST_WORDS = 6
# The figures were chosen on the development questions of docs/results.md.
SHARPNESS = 0.6  # The scores are too sure of themselves to be read as log-odds without it.
WORDS_AN_ANSWER = 250
ROOM = (1.3, 1, 1)  # The best quote has more than an equal share.
DIVERSITY_WEIGHT = 2  # What it is worth to show a likely judgment that no quote has shown yet.
LEAST_TO_QUOTE = 0.05  # As a share of the best quote's odds. Anything less would be padding.
LEAST_TO_ADJOIN = 0.02  # As a share of the best sentence's.
LOGIT_IN_COSINES = 0.02
# How far a further quote's likeness to the question may fall behind the best one's: in silence, and at all.
SLIGHTLY_BEHIND, TOO_FAR_BEHIND = 0.12, 0.3
LEAST_HOLDING = 0.3
NEARBY = 400  # Characters around a quote in which a word counts as mentioned.
MOST_REPEATED = 0.6  # Many judgments quote one passage, and once is enough.
FURTHER_OFF = "Less close to the question, and may be on another point."
ONLY_FACTS = "On the facts of that case, and may state no rule."
NOT_THE_COURTS = {
    "party": "A party's case, and not the court's view.",
    "lower court": "The lower court's view, and not this court's.",
    "witness": "Evidence, and not the court's view.",
}


class _Run(NamedTuple):
    """A quote that might be shown."""

    seed: Candidate
    span: Span
    odds: float  # Of all its sentences.
    states_law: bool


def select_quotes(index: Index, candidates: Sequence[Candidate], key_terms: dict[str, str]) -> list[Source]:
    """Choose up to three quotes greedily by their odds, and give the higher and later court's first."""
    odds: defaultdict[int, dict[int, float]] = defaultdict(dict)  # By judgment, and then by offset.
    for each in candidates:
        if (chance := exp(SHARPNESS * (each.score - candidates[0].score))) >= LEAST_TO_ADJOIN:
            odds[each.case.judgment][each.sentence.start] = chance
    unshown = {judgment: sum(chances.values()) for judgment, chances in odds.items()}
    seeds = [
        each
        for each in candidates
        if each.sentence.start in odds[each.case.judgment] and len(each.sentence.text.split()) >= FEWEST_WORDS
    ][:MOST_SEEDS]
    surroundings = {case: _surroundings(index, case) for case in {seed.case for seed in seeds}}
    shown: list[_Run] = []
    sources: list[Source] = []
    doubts: list[list[str]] = []
    while seeds and len(sources) < MOST_SOURCES:
        room = (WORDS_AN_ANSWER - sum(len(each.quote.split()) for each in sources)) / (
            MOST_SOURCES - len(sources)
        )
        runs = [
            _run(
                seed, surroundings[seed.case], int(room * ROOM[len(sources)]), odds[seed.case.judgment], shown
            )
            for seed in seeds
        ]
        runs = [run for run in runs if not shown or run.odds >= LEAST_TO_QUOTE * shown[0].odds]
        if not runs:
            break
        run = max(runs, key=lambda run: run.odds + DIVERSITY_WEIGHT * unshown[run.seed.case.judgment])
        shown.append(run)
        seed, judgment = run.seed.sentence, run.seed.case.judgment
        unshown[judgment] = 0
        source = source_at(
            index, judgment, run.span.start, run.span.end, Span(start=seed.start, end=seed.end)
        )
        beside = (
            each.text
            for each in surroundings[run.seed.case]
            if each.voice.is_authority and run.span.start - NEARBY < each.voice.start < run.span.end + NEARBY
        )
        doubts.append(_doubts(run, shown[0], unmentioned(index, key_terms, " ".join(beside))))
        sources.append(source.model_copy(update={"cautions": source.cautions + doubts[-1][:1]}))
        seeds = [
            each
            for each in seeds
            if _lag(each, shown[0].seed) <= TOO_FAR_BEHIND
            and ngram_containment(each.sentence.text, sources[-1].quote) < MOST_REPEATED
        ]
    # Beside a sound quote, one that only recites facts or is doubtful twice over would be padding.
    is_padding = [not all(doubts) and (len(own) > 1 or ONLY_FACTS in own) for own in doubts]
    return by_precedence([each for each, padding in zip(sources, is_padding, strict=True) if not padding])


def source_at(index: Index, judgment: int, start: int, end: int, gist: Span | None = None) -> Source:
    """Cut a quote from the judgment's own text, so that it cannot differ from it, and say whose it is.

    The voice is that of the `gist`, the sentence for which it is quoted. With none, any sentence that is
    not the court's gives its voice to the whole.
    """
    passage = index.passage(index.passage_at(judgment, start))
    begun = [span["page"] for span in passage["sentences"] if span["start"] <= start]
    heading = index.judgments[judgment].heading(start, end)
    voices = index.voices_within(judgment, start, end)
    telling = [each for each in voices if not gist or each.start == gist.start]
    voice = min(telling, key=_authority, default=None)
    lead_ins = [each.lead_in for each in voices[:1] if each.lead_in and each.lead_in.end <= start]
    caution = NOT_THE_COURTS.get(voice.voice) if voice else None
    return Source(
        **dict(heading.model_copy(update={"cautions": [*filter(None, [caution]), *heading.cautions]})),
        page=begun[-1] if begun else passage["page"],
        quote=_text(index, judgment, Span(start=start, end=end)),
        start=start,
        end=end,
        voice=voice.voice if voice else None,
        whose_words=describe_voice(voice) if voice else None,
        lead_in=_text(index, judgment, lead_ins[0]) if lead_ins else None,
        gist=_text(index, judgment, gist) if gist else "",
    )


def _doubts(run: _Run, best: _Run, absent: list[str]) -> list[str]:
    """Give the reasons why a quote may not answer the question, the most telling first."""
    return [
        *[f"Does not mention {any_of(absent)}, and may be on another point."] * bool(absent),
        *[ONLY_FACTS] * (not run.states_law),
        *[FURTHER_OFF] * (_lag(run.seed, best.seed) > SLIGHTLY_BEHIND),
    ]


def _lag(other: Candidate, best: Candidate) -> float:
    """Give how much less like the question a sentence is than the best, by the models that read the best."""
    gaps = [(1, best.cosine, other.cosine), (LOGIT_IN_COSINES, best.logit, other.logit)]
    return float(sum(weight * (first - second) for weight, first, second in gaps if first > -inf))


def _surroundings(index: Index, case: RetrievedCase) -> list[Spoken]:
    first, end = index.bounds[case.judgment : case.judgment + 2]
    return sentences_of(index, max(case.passage - 1, first), min(case.passage + 2, end))


def _run(seed: Candidate, near: list[Spoken], words: int, odds: dict[int, float], shown: list[_Run]) -> _Run:
    """Grow a sentence into a quote that overlaps none already shown."""
    start, taken = (
        seed.sentence.start,
        [run.span for run in shown if run.seed.case.judgment == seed.case.judgment],
    )
    floor = max((span.end for span in taken if span.end <= start), default=0)
    ceiling = min((span.start for span in taken if span.start > start), default=inf)
    sentences = [each for each in near if floor <= each.voice.start < ceiling]
    at = next(at for at, each in enumerate(sentences) if each.voice.start == start)
    run = [sentences[place].voice for place in grow(sentences, at, words, odds)]
    chance = sum(odds.get(each.start, 0) for each in run)
    states_law = any(each.holding > LEAST_HOLDING or each.voice == "quoted" for each in run)
    return _Run(seed, Span(start=run[0].start, end=run[-1].end), chance, states_law)


def _authority(voice: SentenceVoice) -> int:
    return {"court": 2, "quoted": 1}.get(voice.voice, 0)


def _text(index: Index, judgment: int, span: Span) -> str:
    first, last = (index.passage_at(judgment, offset) for offset in (span.start, span.end - 1))
    offset, text = text_of(index, first, last + 1)
    return text[span.start - offset : span.end - offset]
