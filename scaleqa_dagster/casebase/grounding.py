"""Adding a language model's reading to the rules' record, but only what the judgment bears out."""

import re
from collections.abc import Sequence
from typing import Any

from scaleqa_dagster.casebase.models import WrittenRecord
from scaleqa_dagster.casebase.prompts import NamedCase, NamedStatute, RecordReply
from scaleqa_dagster.casebase.wording import locate
from scaleqa_dagster.law.citations.case_numbers import find_case_numbers
from scaleqa_dagster.law.citations.extraction import find_citations
from scaleqa_dagster.law.citations.name_matching import same_case_name
from scaleqa_dagster.law.dates import find_dates
from scaleqa_dagster.law.models import CaseRecord, CitedCase, Evidence, Party, Statute
from scaleqa_dagster.law.statutes.extraction import find_statutes
from scaleqa_dagster.text.models import JudgmentText

SECTION = re.compile(r"\d+[A-Za-z]{0,2}(?:\(\w{1,4}\))*")
SECTION_CUE = r"\b(?:sections?|secs?|ss?|articles?|arts?|rules?)\b[^.;]{0,40}?\.? ?"
STATUTE_KIND = re.compile(r"\b(?:Act|Ordinance|Code|Law|Rules|Regulations|Constitution)\b")
COURTS = ("Supreme Court", "Court of Appeal", "High Court")


def ground(
    record: CaseRecord, text: JudgmentText, replies: Sequence[RecordReply], generator: str
) -> WrittenRecord:
    """Merge the model's replies into the record, and drop what the judgment does not say.

    What the rules read stands. The model writes the prose, fills gaps and lengthens the lists.
    """
    draft = _Draft(record, text)
    for reply in replies:
        draft.fill_heading(reply)
        # An address or a witness is in the text too, so the model's parties never join those that were read.
        for party in reply.parties if not record.parties else []:
            draft.add("parties", party.name, Party(**dict(party)), within=text.body.start or None)
        for question in reply.questions_of_law if not record.questions_of_law else []:
            draft.add("questions_of_law", question, question)
        for statute in reply.statutes:
            draft.add_statute(statute)
        for case in reply.cases_cited:
            draft.add_case(case)
    prose: dict[str, Any] = {
        "summary": replies[-1].summary.strip(),
        "findings": list(dict.fromkeys(item for reply in replies for item in reply.findings if item.strip())),
        "conclusions": list(
            dict.fromkeys(item for reply in replies for item in reply.conclusions if item.strip())
        ),
    }
    written = {name: value for name, value in prose.items() if value}
    # A dissent on its own says what the outcome should have been, not what it was.
    only_dissent = {opinion.kind for opinion in record.opinions} == {"dissenting"}
    gaps: dict[str, Any] = {
        "case_type": record.case_type or replies[0].case_type,
        "outcome": record.outcome or (None if only_dissent else replies[-1].outcome),
        "evidence": [place for place in draft.evidence if place.field not in written],
    }
    return WrittenRecord(
        **draft.fields | written | gaps, generator=generator, dropped=list(dict.fromkeys(draft.dropped))
    )


class _Draft:
    def __init__(self, record: CaseRecord, text: JudgmentText) -> None:
        self.text = text
        self.fields: dict[str, Any] = {name: list(v) if isinstance(v, list) else v for name, v in record}
        self.evidence = list(record.evidence)
        self.dropped: list[str] = []

    def add(self, field: str, words: str, value: object, within: int | None = None) -> None:
        """Take the value if the judgment has the words, and note where."""
        listed = isinstance(self.fields[field], list)
        if listed and value in self.fields[field]:
            return
        span = locate(words, self.text.text[:within])
        if span is None:
            self.dropped.append(words)
            return
        item = len(self.fields[field]) if listed else None
        self.evidence.append(
            Evidence(field=field, item=item, page=self.text.page_at(span.start), **dict(span))
        )
        self.fields[field] = [*self.fields[field], value] if listed else value

    def fill_heading(self, reply: RecordReply) -> None:
        """Fill gaps from the caption only: the body is full of other courts, numbers and dates."""
        readings: dict[str, tuple[str | None, list[Any]]] = {
            "court": (reply.court, [court for court in COURTS if locate(court, reply.court or "")]),
            "case_number": (
                reply.case_number,
                [n.canonical for n in find_case_numbers(reply.case_number or "")],
            ),
            "decided": (reply.decided, [day.value for day in find_dates(reply.decided or "")]),
        }
        for field, (words, values) in readings.items():
            if words and values and self.fields[field] is None:
                self.add(field, words, values[0], within=self.text.body.start)

    def add_statute(self, named: NamedStatute) -> None:
        title = next((statute.title for statute in find_statutes(named.title)), named.title)
        sections = [
            number for number in SECTION.findall(" ".join(named.sections)) if self._has_section(number)
        ]
        statutes = self.fields["statutes"]
        for place, known in enumerate(statutes):
            if known.title.casefold() == title.casefold():
                statutes[place] = Statute(
                    title=known.title, sections=list(dict.fromkeys(known.sections + sections))
                )
                return
        if STATUTE_KIND.search(title) and " " in title:
            self.add("statutes", title, Statute(title=title, sections=sections))
        else:
            self.dropped.append(title)

    def add_case(self, named: NamedCase) -> None:
        citation = named.citation if locate(named.citation or "", self.text.text) else ""
        found = next(iter(find_citations(f"{named.name} {citation}")), None)
        if not (found and found.name):
            self.dropped.append(named.name)
        elif not any(same_case_name(found.name, known.name or "") for known in self.fields["cases_cited"]):
            self.add("cases_cited", found.name, CitedCase(name=found.name, citation=found.citation))

    def _has_section(self, number: str) -> bool:
        spaced = re.escape(number).replace(r"\(", r" ?\(")
        return re.search(rf"{SECTION_CUE}(?<!\d){spaced}(?!\w)", self.text.text, re.IGNORECASE) is not None
