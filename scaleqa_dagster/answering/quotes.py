"""Reuse, with no language model: the few runs of sentences most likely to hold the court's answer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import exp, inf
from typing import NamedTuple

from scaleqa_dagster.answering.context import grow
from scaleqa_dagster.answering.models import Source
from scaleqa_dagster.answering.precedence import by_precedence
from scaleqa_dagster.answering.relevance import ANOTHER_POINT, Relevance, any_of, weigh_quotes
from scaleqa_dagster.answering.sentence_scores import Candidate
from scaleqa_dagster.answering.sentences import Spoken, sentences_around, text_of
from scaleqa_dagster.casebase.wording import ngram_containment
from scaleqa_dagster.law.voices.models import SentenceVoice, describe_voice
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.text.models import Span

MOST_SEEDS = 20
FEWEST_WORDS = 6
# The figures were chosen on the development questions of docs/results.md.
SHARPNESS = 0.6  # The scores are too sure of themselves to be read as log-odds without it.
WORDS_AN_ANSWER = 250
SHARES_OF_ROOM = (0.43, 0.5, 1)  # For each quote, of the words that are left.
DIVERSITY_WEIGHT = 2  # What it is worth to show a likely judgment that no quote has shown yet.
LEAST_TO_QUOTE = 0.05  # As a share of the best quote's odds. Anything less would be padding.
LEAST_TO_ADJOIN = 0.02  # As a share of the best sentence's.
# On a quote's relevance: below the first it has a caution, and below the second it is left out,
# if another has none.
IN_DOUBT, OFF_THE_POINT = -1, -6
LEAST_HOLDING = 0.3
MOST_REPEATED = 0.6  # Many judgments quote one passage, and once is enough.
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


def select_quotes(index: Index, question: str, candidates: Sequence[Candidate]) -> list[Source]:
    """Give up to three quotes, the higher and later court's first. One that may not answer says so."""
    if not (chosen := list(_choose(index, candidates))):
        return []
    weighed = weigh_quotes(index, question, [f"{each.lead_in or ''} {each.quote}" for _, each in chosen])
    doubts = [_doubt(run, relevance) for (run, _), relevance in zip(chosen, weighed, strict=True)]
    sources = [
        source.model_copy(update={"cautions": [*source.cautions, *filter(None, [doubt])]})
        for (_, source), relevance, doubt in zip(chosen, weighed, doubts, strict=True)
        if None not in doubts or (relevance.score >= OFF_THE_POINT and doubt != ONLY_FACTS)
    ]
    return by_precedence(sources)


def _choose(index: Index, candidates: Sequence[Candidate]) -> Iterator[tuple[_Run, Source]]:
    """Choose runs of sentences greedily by their odds, with a bonus for a new judgment."""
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
    surroundings = {
        case: sentences_around(index, case.judgment, case.passage) for case in {seed.case for seed in seeds}
    }
    shown: list[_Run] = []
    room = WORDS_AN_ANSWER
    for share in SHARES_OF_ROOM:
        runs = [
            _run(seed, surroundings[seed.case], int(room * share), odds[seed.case.judgment], shown)
            for seed in seeds
        ]
        if not (runs := [run for run in runs if not shown or run.odds >= LEAST_TO_QUOTE * shown[0].odds]):
            return
        run = max(runs, key=lambda run: run.odds + DIVERSITY_WEIGHT * unshown[run.seed.case.judgment])
        gist, judgment = run.seed.sentence, run.seed.case.judgment
        source = source_at(
            index, judgment, run.span.start, run.span.end, Span(start=gist.start, end=gist.end)
        )
        yield run, source
        shown.append(run)
        unshown[judgment], room = 0, room - len(source.quote.split())
        seeds = [
            each for each in seeds if ngram_containment(each.sentence.text, source.quote) < MOST_REPEATED
        ]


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


def _doubt(run: _Run, relevance: Relevance) -> str | None:
    if relevance.score < IN_DOUBT:
        reason = f": it does not mention {any_of(relevance.unmentioned)}" if relevance.unmentioned else ""
        return f"{ANOTHER_POINT}{reason}."
    return None if run.states_law else ONLY_FACTS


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
