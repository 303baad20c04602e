"""Reads a judgment's record by rules, with no language model."""

from collections.abc import Iterable
from typing import TypeVar

from scaleqa_dagster.law.authorities import read_cases_cited
from scaleqa_dagster.law.heading import read_heading
from scaleqa_dagster.law.located import Located, one_line
from scaleqa_dagster.law.models import CaseRecord, Evidence, Opinion
from scaleqa_dagster.law.opinions import read_opinions, within
from scaleqa_dagster.law.outcome import Disposition, is_closing_line, read_disposition
from scaleqa_dagster.law.questions import read_questions
from scaleqa_dagster.law.reasoning import read_reasons, summarise
from scaleqa_dagster.law.statutes import locate_statutes
from scaleqa_dagster.law.voice import own_sentences
from scaleqa_dagster.text.models import JudgmentText, Sentence

T = TypeVar("T")


class _Sources:
    """Hands back each field's value, and notes where it came from."""

    def __init__(self, text: JudgmentText) -> None:
        self.text = text
        self.evidence: list[Evidence] = []

    def note(self, field: str, start: int, end: int, item: int | None = None) -> None:
        self.evidence.append(
            Evidence(field=field, item=item, start=start, end=end, page=self.text.page_at(start))
        )

    def one(self, field: str, found: Located[T] | None) -> T | None:
        if found is None:
            return None
        self.note(field, found.start, found.end)
        return found.value

    def each(self, field: str, found: Iterable[Located[T]]) -> list[T]:
        values: list[T] = []
        for value, start, end in found:
            self.note(field, start, end, item=len(values))
            values.append(value)
        return values

    def joined(self, field: str, sentences: list[Sentence]) -> str | None:
        for sentence in sentences:
            self.note(field, sentence.start, sentence.end)
        return one_line(" ".join(sentence.text for sentence in sentences)) or None


def read_record(text: JudgmentText, sentences: list[Sentence]) -> CaseRecord:
    heading = read_heading(text)
    bench = [judge.value for judge in heading.bench]
    opinions = read_opinions(text.text, heading.end, text.body.end, bench, sentences)
    lead = next((opinion for opinion in opinions if opinion.kind == "lead"), None)
    own_words = own_sentences(text.text, within(sentences, lead.start, lead.end), lead.start) if lead else []
    disposition = read_disposition(own_words) or _majority_disposition(opinions, sentences)
    order = disposition.sentences if disposition else []
    findings, conclusions = read_reasons(own_words, order)
    numbers = [number.value for number in heading.numbers + heading.numbers_below]
    title = heading.title.value if heading.title else None
    cited = read_cases_cited(text, heading.end, sentences, opinions, numbers, title)
    unlisted = [
        _author(opinion, text.text)
        for opinion in opinions
        if opinion.author and opinion.author not in bench and len(bench) < 2
    ]

    sources = _Sources(text)
    return CaseRecord(
        title=sources.one("title", heading.title),
        court=sources.one("court", heading.court),
        case_number=sources.one("case_number", next(iter(heading.numbers), None)),
        joined_case_numbers=sources.each("joined_case_numbers", heading.numbers[1:]),
        lower_court_numbers=sources.each("lower_court_numbers", heading.numbers_below),
        reported_as=sources.each("reported_as", heading.reported_as),
        case_type=sources.one("case_type", heading.case_type),
        decided=sources.one("decided", heading.decided),
        judges=sources.each("judges", heading.bench + unlisted),
        author=sources.one("author", _author(lead, text.text) if lead and lead.author else None),
        parties=sources.each("parties", heading.parties),
        questions_of_law=sources.each(
            "questions_of_law", read_questions(text.text, heading.end, text.body.end)
        ),
        summary=sources.joined("summary", summarise(own_words, conclusions, order)),
        statutes=sources.each(
            "statutes", locate_statutes(text.text, heading.decided.value.year if heading.decided else None)
        ),
        cases_cited=sources.each(
            "cases_cited", (Located(c, c.mentions[0].start, c.mentions[0].end) for c in cited)
        ),
        findings=sources.each("findings", map(_quote, findings)),
        conclusions=sources.each("conclusions", map(_quote, conclusions)),
        outcome=sources.one(
            "outcome", Located(disposition.outcome, order[0].start, order[-1].end) if disposition else None
        ),
        order=sources.joined("order", order),
        opinions=sources.each(
            "opinions", (Located(opinion, opinion.start, opinion.end) for opinion in opinions)
        ),
        evidence=sources.evidence,
    )


def _majority_disposition(opinions: list[Opinion], sentences: list[Sentence]) -> Disposition | None:
    """In the reports, the order is often the last judge's, or the reporter's line after the last opinion."""
    for opinion in reversed(opinions[1:]):
        words = within(sentences, opinion.start, opinion.end)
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
