"""The margins of a scanned law report, which its OCR text scatters between the paragraphs."""

import re

from scaleqa_dagster.text.layout.footnotes import PrintedNote
from scaleqa_dagster.text.lines import Page

PAGE_NUMBER = re.compile(r"\( \d{1,3} ?\)|\(\d{3}\)|\d{2,3}|1[89]\d\d\.|Sri Lanka Law Reports")
CITATION = re.compile(r"(?:(\d) )?(?=.*\d.*[A-Z][a-z]{0,4}\..*\d)(?!.*Sri ?L\.? ?R\.?$)")
PROSE = re.compile(r"\b[a-z]{2,},? [a-z]{2,}\b")
SHORT_LINE_CHARACTERS = 70
MAX_MARGIN_LINES = 8


def strip_marginalia(lines: Page) -> tuple[Page, list[PrintedNote]]:
    """Return a law report's paragraphs without its marginalia, and the citations among those as notes.

    Each line is a paragraph. Short ones around a page number, in mid-sentence, are the marginalia.
    """
    kept: Page = []
    notes: list[PrintedNote] = []
    short: Page = []
    for line in lines:
        if len(line.text) < SHORT_LINE_CHARACTERS:
            short.append(line)
            continue
        cut = bool(kept) and kept[-1].text[-1] not in '.:—”"' and line.text[0].islower()
        margin = (
            cut
            and len(short) <= MAX_MARGIN_LINES
            and any(PAGE_NUMBER.fullmatch(other.text) for other in short)
        )
        for other in short:
            if not margin or PROSE.search(other.text):
                kept.append(other)
            elif citation := CITATION.match(other.text):
                other.text = other.text[citation.end() :]
                notes.append(PrintedNote(citation[1] or "*", 0, [other]))
        kept.append(line)
        short = []
    return [line for line in kept + short if not PAGE_NUMBER.fullmatch(line.text)], notes
