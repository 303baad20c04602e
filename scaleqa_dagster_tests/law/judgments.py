"""Builds small judgments for the tests. Every person in them is fictional."""

import re

from scaleqa_dagster.law.models import CaseRecord
from scaleqa_dagster.law.record import read_record
from scaleqa_dagster.text.models import Footnote, JudgmentText, Sentence, Span
from scaleqa_dagster.text.sentences import split_sentences

HEADING = "IN THE COURT OF APPEAL OF THE DEMOCRATIC SOCIALIST REPUBLIC OF SRI LANKA\n"
PARTIES = "Nimal Fictional\nAccused-Appellant\nVs.\nThe Attorney General\nRespondent\n"
BENCH = "Before: A. Samplesinghe, J.\nB. Mockwardena, J.\nC. de Example, J.\n"


def caption(numbers="CA/HCC/0012/2020\n", parties=PARTIES, bench=BENCH, dates="Decided on: 04.11.2022\n"):
    return f"{HEADING}{numbers}{parties}{bench}Counsel: D. Placeholder for the Appellant\n{dates}\n"


def sentences_of(text):
    """One sentence a line, so that these tests do not depend on the sentence splitter."""
    return [
        Sentence(
            number=number,
            chunk=0,
            start=line.start(),
            end=line.end(),
            page=text.page_at(line.start()),
            part="body" if line.start() >= text.body.start else "caption",
            text=line[0],
            prose=line.start() >= text.body.start and len(line[0]) > 30,
        )
        for number, line in enumerate(re.finditer(r".+", text.text))
    ]


def judgment(*paragraphs, head=None, notes=()):
    """A caret in a paragraph stands where the next footnote's mark was."""
    head = caption() if head is None else head
    text, anchors = head + "\n\n".join(paragraphs), []
    while "^" in text:
        anchors.append(text.index("^"))
        text = text.replace("^", "", 1)
    body, footnotes = Span(start=len(head), end=len(text)), []
    for mark, (note, anchor) in enumerate(zip(notes, anchors, strict=True), 1):
        start = len(text) + 2
        text += f"\n\n{note}"
        footnotes.append(Footnote(start=start, end=len(text), mark=str(mark), page=2, anchor=anchor))
    return JudgmentText(text=text, body=body, footnotes=footnotes, page_starts=[0, len(head)])


def record_of(*paragraphs, head=None, notes=(), author="A. Samplesinghe, J.") -> CaseRecord:
    text = judgment(*filter(None, [author]), *paragraphs, head=head, notes=notes)
    return read_record(text, sentences_of(text))


def read(*paragraphs, head=None):
    """A judgment's text, its sentences by the real splitter, and its record."""
    text = judgment(*paragraphs, head=head)
    sentences = split_sentences(text, [])
    return text, sentences, read_record(text, sentences)
