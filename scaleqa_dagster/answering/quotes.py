"""Reuse, with no language model: the few runs of sentences most likely to hold the court's answer."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import exp, inf
from typing import NamedTuple

from scaleqa_dagster.answering.alignment import content_words
from scaleqa_dagster.answering.context import grow
from scaleqa_dagster.answering.missing_words import any_of
from scaleqa_dagster.answering.models import Source
from scaleqa_dagster.answering.precedence import by_precedence
from scaleqa_dagster.answering.relevance import ANOTHER_POINT, Quote, Relevance, weigh_quotes
from scaleqa_dagster.answering.sentence_scores import Candidate
from scaleqa_dagster.answering.sentences import Spoken, sentences_around, text_at
from scaleqa_dagster.casebase.wording import ngram_containment
from scaleqa_dagster.law.voices.models import SentenceVoice, describe_voice
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.text.models import Span

MOST_SEEDS = 20
FEWEST_WORDS = 6
# The figures were chosen on the development questions of docs/results.md.
WORDS_AN_ANSWER = 250
SHARES_OF_ROOM = (0.43, 0.5, 1)  # For each quote, of the words that are left.
DIVERSITY_WEIGHT = 2  # What it is worth to show a likely judgment that no quote has shown yet.
LEAST_TO_QUOTE = 0.05  # As a share of the best quote's odds. Anything less would be padding.
LEAST_TO_ADJOIN = 0.02  # As a share of the best sentence's.
# On a quote's log-odds of answering. Below the first, even the best has a caution. Below the second, so has
# any other.
SOUND, SOUND_BESIDE_A_BETTER = 0.7, 1.6
# If the best is below this, nothing is quoted. A long question scores low even against its true answer.
HOPELESS, MOST_TERMS_OF_A_SHORT_QUESTION = -2.5, 10
MOST_BEHIND = 3  # A doubtful quote that is this far behind a sound one is left out.
LEAST_HOLDING = 0.3
MOST_REPEATED = 0.6  # Many judgments quote one passage, and once is enough.
ONLY_FACTS = "On the facts of that case, and may state no rule."
EARLIER_LAW = "May describe the law as it was before an amendment."
_OF_EARLIER_LAW = re.compile(
    r"(?i)\b(?:prior\sto|before)\s(?:the|this|its)\s(?:\w+\s){0,2}(?:amendment|repeal)|\bas\sit\s(?:then\sstood|stood\s(?:then|prior|before))"
    r"|\b(?:position|law)\s(?:prior\sto|before)\s\d{4}|\b(?:since|now)\s(?:been\s)?repealed"
)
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
    holding: float  # The highest of its sentences'.
    states_law: bool


def select_quotes(index: Index, question: str, candidates: Sequence[Candidate]) -> list[Source]:
    """Give up to three quotes, the higher and later court's first. One that may not answer says so."""
    standing = still_standing(index, candidates)
    sources = _weighed_quotes(index, question, standing)
    if len(standing) < len(candidates) and all(map(is_in_doubt, sources)):
        # What no longer stands is quoted, with its flag, only where it alone is found to answer.
        with_fallen = _weighed_quotes(index, question, candidates)
        sources = sources if sources and all(map(is_in_doubt, with_fallen)) else with_fallen
    return by_precedence(sources)


def still_standing(index: Index, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Leave out the sentences of judgments that were set aside or overruled."""
    return [each for each in candidates if index.judgments[each.case.judgment].stands]


def is_in_doubt(source: Source) -> bool:
    """Say whether a quote has a caution that it may not answer the question."""
    return any(caution.startswith((ANOTHER_POINT, ONLY_FACTS)) for caution in source.cautions)


def _weighed_quotes(index: Index, question: str, candidates: Sequence[Candidate]) -> list[Source]:
    """Choose the quotes, caution the doubtful ones, and beside a sound one leave out the most doubtful."""
    if not (chosen := list(_choose(index, candidates))):
        return []
    quotes = [
        Quote(f"{each.lead_in or ''} {each.quote}", run.holding, run.seed.coverage) for run, each in chosen
    ]
    weighed = weigh_quotes(index, question, quotes)
    best = max(each.score for each in weighed)
    if best < HOPELESS and len(content_words(index, question)) <= MOST_TERMS_OF_A_SHORT_QUESTION:
        return []
    doubts = [_doubt(run, relevance, best) for (run, _), relevance in zip(chosen, weighed, strict=True)]
    sources = []
    for (run, source), relevance, doubt in zip(chosen, weighed, doubts, strict=True):
        is_padding = doubt and (
            relevance.score < best - MOST_BEHIND or not run.states_law or doubts.count(None) > 1
        )
        if not (is_padding and None in doubts):
            cautions = [*source.cautions, doubt, _OF_EARLIER_LAW.search(source.gist) and EARLIER_LAW]
            sources.append(source.model_copy(update={"cautions": list(filter(None, cautions))}))
    return sources


def _choose(index: Index, candidates: Sequence[Candidate]) -> Iterator[tuple[_Run, Source]]:
    """Choose runs of sentences greedily by their odds, with a bonus for a new judgment."""
    odds: defaultdict[int, dict[int, float]] = defaultdict(dict)  # By judgment, and then by offset.
    for each in candidates:
        if (chance := exp(each.score - candidates[0].score)) >= LEAST_TO_ADJOIN:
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
    heading = index.heading(judgment, start, end)
    voices = index.voices_within(judgment, start, end)
    telling = [each for each in voices if not gist or each.start == gist.start]
    voice = min(telling, key=_authority, default=None)
    lead_ins = [each.lead_in for each in voices[:1] if each.lead_in and each.lead_in.end <= start]
    caution = NOT_THE_COURTS.get(voice.voice) if voice else None
    return Source(
        **dict(heading.model_copy(update={"cautions": [*filter(None, [caution]), *heading.cautions]})),
        page=begun[-1] if begun else passage["page"],
        quote=text_at(index, judgment, Span(start=start, end=end)),
        start=start,
        end=end,
        voice=voice.voice if voice else None,
        whose_words=describe_voice(voice) if voice else None,
        lead_in=text_at(index, judgment, lead_ins[0]) if lead_ins else None,
        gist=text_at(index, judgment, gist) if gist else "",
        section_links=index.section_links(judgment, start, end),
    )


def _doubt(run: _Run, relevance: Relevance, best: float) -> str | None:
    if relevance.score < (SOUND if relevance.score == best else SOUND_BESIDE_A_BETTER):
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
    return _Run(
        seed, Span(start=run[0].start, end=run[-1].end), chance, max(each.holding for each in run), states_law
    )


def _authority(voice: SentenceVoice) -> int:
    return {"court": 2, "quoted": 1}.get(voice.voice, 0)
