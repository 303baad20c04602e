"""Reads a judgment's record by rules, with no language model."""

from collections.abc import Iterable
from typing import TypeVar

from scaleqa_dagster.law.captions.heading import read_heading
from scaleqa_dagster.law.citations.cited_cases import read_cases_cited
from scaleqa_dagster.law.located import Located, one_line
from scaleqa_dagster.law.models import CITATIONS, CaseRecord, Evidence, Opinion
from scaleqa_dagster.law.opinions.outcome import Disposition, is_closing_line, read_disposition
from scaleqa_dagster.law.opinions.questions import read_questions
from scaleqa_dagster.law.opinions.reasoning import read_findings_and_conclusions, summarise
from scaleqa_dagster.law.opinions.segmentation import read_opinions, sentences_within
from scaleqa_dagster.law.statutes.extraction import locate_statutes
from scaleqa_dagster.law.voices.quotations import unquoted_sentences
from scaleqa_dagster.text.models import JudgmentText, Sentence

T = TypeVar("T")


class _EvidenceLog:
    """Collects the span of each field while the record is built."""

    def __init__(self, text: JudgmentText) -> None:
        self.text = text
        self.evidence: list[Evidence] = []

    def note(self, field: str, start: int, end: int, item: int | None = None) -> None:
        """Logs the span that shows a field."""
        self.evidence.append(
            Evidence(field=field, item=item, start=start, end=end, page=self.text.page_at(start))
        )

    def one(self, field: str, found: Located[T] | None) -> T | None:
        """Logs a single value and returns it."""
        if found is None:
            return None
        self.note(field, found.start, found.end)
        return found.value

    def each(self, field: str, found: Iterable[Located[T]]) -> list[T]:
        """Logs the items of a list and returns their values."""
        values: list[T] = []
        for value, start, end in found:
            self.note(field, start, end, item=len(values))
            values.append(value)
        return values

    def joined(self, field: str, sentences: list[Sentence]) -> str | None:
        """Logs the sentences and returns them as one line."""
        for sentence in sentences:
            self.note(field, sentence.start, sentence.end)
        return one_line(" ".join(sentence.text for sentence in sentences)) or None


def read_record(text: JudgmentText, sentences: list[Sentence]) -> CaseRecord:
    """Reads every field of a judgment, with the span of text that shows each."""
    heading = read_heading(text)
    bench = [judge.value for judge in heading.bench]
    opinions = read_opinions(text.text, heading.end, text.body.end, bench, sentences)
    lead = next((opinion for opinion in opinions if opinion.kind == "lead"), None)
    own_words = (
        unquoted_sentences(text.text, sentences_within(sentences, lead.start, lead.end), lead.start)
        if lead
        else []
    )
    disposition = read_disposition(own_words) or _majority_disposition(opinions, sentences)
    order = disposition.sentences if disposition else []
    findings, conclusions = read_findings_and_conclusions(own_words, order)
    numbers = [number.value for number in heading.numbers + heading.numbers_below]
    title = heading.title.value if heading.title else None
    cited = read_cases_cited(text, heading.end, sentences, numbers, title)
    unlisted = [
        _author(opinion, text.text)
        for opinion in opinions
        if opinion.author and opinion.author not in bench and len(bench) < 2
    ]

    log = _EvidenceLog(text)
    for position, (_, spans) in enumerate(cited):
        for span in spans:
            log.note(CITATIONS, span.start, span.end, position)
    return CaseRecord(
        title=log.one("title", heading.title),
        court=log.one("court", heading.court),
        case_number=log.one("case_number", next(iter(heading.numbers), None)),
        joined_case_numbers=log.each("joined_case_numbers", heading.numbers[1:]),
        lower_court_numbers=log.each("lower_court_numbers", heading.numbers_below),
        reported_as=log.each("reported_as", heading.reported_as),
        case_type=log.one("case_type", heading.case_type),
        decided=log.one("decided", heading.decided),
        judges=log.each("judges", heading.bench + unlisted),
        author=log.one("author", _author(lead, text.text) if lead and lead.author else None),
        parties=log.each("parties", heading.parties),
        questions_of_law=log.each("questions_of_law", read_questions(text.text, heading.end, text.body.end)),
        summary=log.joined("summary", summarise(own_words, conclusions, order)),
        statutes=log.each(
            "statutes", locate_statutes(text.text, heading.decided.value.year if heading.decided else None)
        ),
        cases_cited=log.each(
            "cases_cited", (Located(c, c.mentions[0].start, c.mentions[0].end) for c, _ in cited)
        ),
        findings=log.each("findings", map(_quote, findings)),
        conclusions=log.each("conclusions", map(_quote, conclusions)),
        outcome=log.one(
            "outcome", Located(disposition.outcome, order[0].start, order[-1].end) if disposition else None
        ),
        order=log.joined("order", order),
        opinions=log.each("opinions", (Located(opinion, opinion.start, opinion.end) for opinion in opinions)),
        evidence=log.evidence,
    )


def _majority_disposition(opinions: list[Opinion], sentences: list[Sentence]) -> Disposition | None:
    """In the reports, the order is often the last judge's, or the reporter's line after the last opinion."""
    for opinion in reversed(opinions[1:]):
        words = sentences_within(sentences, opinion.start, opinion.end)
        if opinion.kind == "dissenting":
            words = list(filter(is_closing_line, words[-3:]))
        if disposition := read_disposition(words):
            return disposition
    return None


def _author(opinion: Opinion, text: str) -> Located[str]:
    line = text[opinion.start : opinion.start + 80].partition("\n")[0]
    return Located(opinion.author or "", opinion.start, opinion.start + len(line))


def _quote(sentence: Sentence) -> Located[str]:
    return Located(one_line(sentence.text), sentence.start, sentence.end)
