"""Each chunk of a judgment's body as a case: question, snippet, entities and answer."""

import re
from collections import defaultdict
from collections.abc import Sequence

from scaleqa_dagster.casebase.models import Case
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.law.citations.extraction import find_citations
from scaleqa_dagster.law.models import CaseRecord
from scaleqa_dagster.law.statutes.extraction import find_statutes
from scaleqa_dagster.law.voices.models import SentenceVoice
from scaleqa_dagster.text.models import Chunk, Sentence

Cues = list[tuple[re.Pattern[str], float]]


def _cues(weights: dict[str, float]) -> Cues:
    return [(re.compile(pattern), weight) for pattern, weight in weights.items()]


ISSUE = _cues(
    {
        r"\bwhether\b": 3,
        r"\?[\"”’')]*$": 2,
        r"\b(?:question|issue|point|ground)s?\b": 2,
        r"\b(?:contend|contention|submit|submission|argu|objection|err(?:ed|or))": 1,
        r"\b(?:section|article|law|principle|burden|test|rule|entitled)\b": 0.5,
    }
)
PROPER_NAME = re.compile(r"\b[A-Z][a-z]+(?: (?:of )?[A-Z][a-z]+){1,5}\b")
FULL_SENTENCE_WORDS = 25
MOST_ENTITIES = 12


def build_cases(
    key: str,
    chunks: Sequence[Chunk],
    sentences: Sequence[Sentence],
    voices: Sequence[SentenceVoice],
    record: CaseRecord,
) -> list[Case]:
    """Make a case of each chunk that has running text, with no language model.

    Its answer is a sentence in which the court states law, and never a party's or a witness's.
    """
    prose = defaultdict(list)
    holdings: defaultdict[int, dict[str, float]] = defaultdict(dict)
    stating_law = {
        each.start: each.holding
        for each in voices
        if each.voice == "court" and each.is_authority and each.holding > 0
    }
    for sentence in sentences:
        if sentence.prose:
            prose[sentence.chunk].append(sentence.text)
        if sentence.prose and sentence.start in stating_law:
            holdings[sentence.chunk][sentence.text] = stating_law[sentence.start] + _fullness(sentence.text)
    cases = []
    for chunk in (chunk for chunk in chunks if chunk.number in prose):
        question = max(prose[chunk.number], key=lambda text: _strength(text, ISSUE))
        holding = {text: odds for text, odds in holdings[chunk.number].items() if text != question}
        cases.append(
            Case(
                id=f"{key}#{fingerprint(chunk.start, chunk.text)[:8]}",
                chunk=chunk.number,
                judgment=key,
                page=chunk.page,
                start=chunk.start,
                end=chunk.end,
                question=question,
                snippet=chunk.text,
                entities=find_entities(chunk.text),
                answer=max(holding, key=holding.__getitem__, default=None),
                laws=[statute.title for statute in record.statutes],
            )
        )
    return cases


def find_entities(text: str) -> list[str]:
    """Give the statutes, cases and other names in a snippet, in that order."""
    legal = [" ".join([statute.title, *statute.sections]) for statute in find_statutes(text)]
    legal += filter(None, (citation.name or citation.citation for citation in find_citations(text)))
    names = (name.removeprefix("The ") for name in PROPER_NAME.findall(text))
    others = [name for name in names if not any(name in entity for entity in legal)]
    return list(dict.fromkeys(legal + others))[:MOST_ENTITIES]


def _strength(sentence: str, cues: Cues) -> float:
    """Score a sentence by its cue words. Among equals, a full sentence beats a short one."""
    lower = sentence.lower()
    return sum(weight for pattern, weight in cues if pattern.search(lower)) + _fullness(sentence)


def _fullness(sentence: str) -> float:
    return min(len(sentence.split()) / FULL_SENTENCE_WORDS, 1)
