"""Where the caption ends, and the order in which its two columns are read."""

import re
from dataclasses import replace
from itertools import groupby

from scaleqa_dagster.text.line_patterns import CASE_NUMBER, RANKED_NAME, is_judge, is_title
from scaleqa_dagster.text.lines import Line

COURT = re.compile(r"(?i)in ?the (?:supreme|court of|high court)|socialist republic")
BENCH = re.compile(r"(?:Before|BEFORE|Coram|CORAM)(?: ?[:;–-]|$| Hon| Justice|.{3,50}\bJ\b)")
COUNSEL = re.compile(r"(?:Counsel|COUNSEL)[sS]?(?: ?[:;–-]|$)")
DECISION = (
    r"(?:decided|delivered|judge?ment|order|date of (?:the )?(?:judge?ment|order))(?: delivered| pronounced)?"
)
DECIDED = re.compile(
    rf"(?i)(?:argued (?:and|&) )?(?:{DECISION}(?: on\b| ?:)|decided\b)[ :;.–-]*(?:$|\d|.{{0,12}}\d)"
)
HEARING = re.compile(r"(?i)(?:argued|supported|inquiry|written|submissions?|tendered|filed)\b|:")
DATE = re.compile(r"\d{1,2} ?[./-] ?\d{1,2} ?[./-] ?\d{2,4}|\b(?:19|20)\d\d\b")
APPEARANCE = re.compile(
    r"(?i)instructed by|\bfor (?:the )?(?:\d|accused|appell|respond|petition|plaint|defend|state)"
)
PARTY_LABEL = re.compile(r"(?i)between|^\W*(?:vs?|and)\W*$|petitioner|respondent|appellant|accused|plaintiff")
# For captions that have lost their line breaks.
RUN_ON_BENCH = re.compile(r"\b(?:Before|BEFORE|Coram|CORAM) ?[:;–-]|\bBEFORE\b|\bBefore (?=Hon|Justice)")
RUN_ON_DECIDED = re.compile(
    rf"(?=[DJO])(?i:\b{DECISION}(?: on\b| ?:)[ :;.–-]{{0,6}}"
    r"(?:\d{1,2}(?:st|nd|rd|th)?[ ,./-]{0,3}(?:of )?(?:\d{1,2}|[a-z]{3,9})"
    r"|[a-z]{3,9} \d{1,2}(?:st|nd|rd|th)?)"
    r"[ ,./-]{1,3}(?:19|20)?\d\d\b\.?)"
)
RUN_ON_BREAK = re.compile(
    r"(?<=LANKA) |(?<=[.\w]) (?=(?:Before|Coram|Counsels?) ?[:;–-]"
    r"|BEFORE|CORAM|COUNSEL|ARGUED|Argued|WRITTEN|Written"
    rf"|(?<!(?i:and) )(?=[DJ])(?i:{DECISION}(?: on\b| ?:)))"
)
RUN_ON_AUTHOR = re.compile(
    rf"(?:(?i:judge?ment|order)[ .:]{{1,3}})?+"
    rf"\b(?P<name>(?!S\.? ?C\b){RANKED_NAME}[.,:]{{0,2}}+)(?! ?[Dd]e )(?= |$)"
)
MAX_PRINTED_LINE = 200
MAX_BENCH_CHARACTERS = 5000
MAX_BENCH_LINES = 150  # Lines from "Before" to the date of the decision.


def restore_caption_breaks(lines: list[Line]) -> list[Line]:
    """Break a caption that has lost its line breaks at its labels, and part it from the opinion."""
    if not any(len(line.text) > MAX_PRINTED_LINE and COURT.search(line.text, 0, 150) for line in lines[:3]):
        return lines
    reach = None  # How much more text may be the bench's table, once that has begun.
    for index, line in enumerate(lines[:MAX_BENCH_LINES]):
        if reach is None:
            if not (bench := RUN_ON_BENCH.search(line.text)):
                continue
            start, reach = bench.end(), bench.end() + MAX_BENCH_CHARACTERS
        if decided := RUN_ON_DECIDED.search(line.text, start, max(reach, 0)):
            caption = [*lines[:index], replace(line, text=line.text[: decided.end()])]
            pieces = [piece for each in caption for piece in _split_line(each, RUN_ON_BREAK.split(each.text))]
            rest = [replace(line, text=line.text[decided.end() :].strip()), *lines[index + 1 :]]
            return pieces + _split_at_author([each for each in rest if each.text])
        start, reach = 0, reach - len(line.text)
    return lines


def _split_at_author(lines: list[Line]) -> list[Line]:
    """Give the author's name a line. A page's number or header may stand before it."""
    for index, line in enumerate(lines[:2]):
        if author := RUN_ON_AUTHOR.search(line.text, 0, 160):
            texts = [line.text[: author.start("name")], author["name"], line.text[author.end("name") :]]
            return [*lines[:index], *_split_line(line, texts), *lines[index + 1 :]]
        if len(line.text) > 10:
            break
    return lines


def _split_line(line: Line, texts: list[str]) -> list[Line]:
    stripped = filter(None, map(str.strip, texts))
    return [replace(line, text=text, right=line.left + len(text), cells=[]) for text in stripped]


def body_start(lines: list[Line]) -> int:
    """Return the index of the author's name or the heading that opens the opinion."""
    texts = [line.text for line in lines]
    has_court = any(COURT.search(text) for text in texts[:8] if len(text) < 120)
    label = _last_label(texts, has_court)
    if label is None:
        return _start_without_labels(lines, has_court)
    prose = next((i for i in range(label + 1, len(texts)) if _opens_prose(texts[i])), len(texts))
    dated = [i for i in range(label, prose) if DATE.search(texts[i]) and not is_judge(texts[i])]
    openers = [i for i in range(label + 1, prose) if is_judge(texts[i]) or is_title(texts[i])]
    if dated and (after_date := [i for i in openers if i > dated[0]]):
        # Where the labels came first and their values after, the bench follows the label too.
        return next((i for i in after_date if i > dated[-1]), after_date[-1])
    if dated:
        return dated[-1] + 1
    return openers[-1] if openers else prose


def order_caption_columns(caption: list[Line]) -> list[Line]:
    """Put the margin's case numbers together, ahead of the parties that are printed beside them."""
    bench = next((i for i, line in enumerate(caption) if _is_label(line.text)), len(caption))
    pages = groupby(caption[:bench], key=lambda line: line.page)
    return [line for _, page in pages for line in _by_column(list(page))] + caption[bench:]


def _by_column(lines: list[Line]) -> list[Line]:
    cells = [replace(cell, page=line.page) for line in lines for cell in line.cells or [line] if cell.text]
    left = min(line.left for line in lines)
    width = max(cell.right for cell in cells) - left
    parties = [
        i for i, cell in enumerate(cells) if cell.left > left + 0.33 * width and not cell.text.isupper()
    ]
    margin = {
        i
        for i, cell in enumerate(cells)
        if cell.left < left + 0.12 * width
        and cell.right < left + 0.55 * width
        and not PARTY_LABEL.search(cell.text)
    }
    if len(parties) < max(3, len(margin)) or not any(CASE_NUMBER.search(cells[i].text) for i in margin):
        return lines
    order = sorted(range(len(cells)), key=lambda i: 0 if i < parties[0] else 1 if i in margin else 2)
    return [cells[i] for i in order]


def _last_label(texts: list[str], has_court: bool) -> int | None:
    """The "Decided on" line, or failing that the last label of the bench's table."""
    for first, text in enumerate(texts if has_court else texts[:MAX_BENCH_LINES]):
        if _is_label(text) and (has_court or ":" in text):
            table = range(first, min(first + MAX_BENCH_LINES, len(texts)))
            counsel = next((i for i in table if COUNSEL.match(texts[i])), first)
            return next((i for i in table if _is_decided(texts[i])), counsel)
    return None


def _is_label(text: str) -> bool:
    return len(text) < 200 and bool(BENCH.match(text) or COUNSEL.match(text) or _is_decided(text))


def _is_decided(text: str) -> bool:
    return len(text) < 70 and text[0].isupper() and bool(DECIDED.match(text)) and not is_title(text)


def _opens_prose(text: str) -> bool:
    words = text.split()
    lower = sum(word.islower() and word.isalpha() for word in words)
    if len(words) > 25:
        return lower > 8
    listing = APPEARANCE.search(text) or (
        DATE.search(text) and re.search(r"(?i)on behalf|by the|by \d", text)
    )
    opening = text.startswith(("Th", "In ", "An ", "A ", "On ", "When "))
    return lower >= (3 if opening else 5) and not HEARING.match(text) and (opening or not listing)


def _start_without_labels(lines: list[Line], has_court: bool) -> int:
    if has_court:
        opener = next((i for i, line in enumerate(lines) if is_judge(line.text) or is_title(line.text)), None)
        # A name near the end signs the opinion, and does not open it.
        if opener is not None and sum(_opens_prose(line.text) for line in lines[:opener]) < 10:
            return opener
    # A law report opens with the case's name.
    name = lines[0].text if len(lines) > 1 and lines[1].gap else ""
    words = [word for word in name.split() if word.rstrip(".") not in ("v", "et", "al")]
    return int(
        0 < len(words) < 60 and sum(map(str.islower, words)) <= len(words) * 0.6 and not is_judge(name)
    )
