"""Running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator

from scaleqa_dagster.text.landmarks import is_signature
from scaleqa_dagster.text.lines import Line, Page

EDGE = 5  # How many lines deep the furniture may reach.
PAGE = r"(?i:p ?a ?g ?e)"
LABEL = rf"{PAGE} ?\d{{1,4}} ?of ?\d{{1,4}}|\d{{1,4}} ?\| ?{PAGE}|{PAGE} ?\| ?\d{{1,4}}"
PAGE_LABEL = re.compile(rf"{LABEL}|-{{2,}} ?PAGE ?\d* ?-{{2,}}")
LABELLED_FOOTER = re.compile(rf"(?<!at )(?<!\()(?:{LABEL})$")
BARE_NUMBER = re.compile(rf"(?:{PAGE} |[-–(\[] ?)?(\d{{1,4}})(?: ?[-–)\]])?")
NUMBER = re.compile(r"(?<!\d)\d{1,4}(?!\d)")
REPORT_PAGE = re.compile(r"\( ?\d{1,3} ?\)|\d{1,3}|1\d{3}[.,]?")
REPEATS_IN_NOTES = re.compile(r"\W?\d{0,3} ?(?:ibid|supra)", re.IGNORECASE)

Key = tuple[str, int | None]


def split_at_page_numbers(lines: Page) -> list[Page]:
    """Finds the old pages of a text that lost its form feeds, and drops their numbers."""
    breaks = {index for index, line in enumerate(lines) if _is_labelled(line.text)}
    if len(breaks) < 2:
        breaks |= _counting_lines(lines)
    pages: list[Page] = [[]]
    for index, line in enumerate(lines):
        if index not in breaks:
            pages[-1].append(line)
        elif pages[-1]:
            pages.append([])
    return pages


def strip_furniture(pages: list[Page]) -> tuple[list[Page], list[str]]:
    """The pages without their furniture, and the wording of the running headers and footers."""
    pages = [[line for line in page if not PAGE_LABEL.fullmatch(line.text)] for page in pages]
    seen = Counter(
        key
        for number, page in enumerate(pages)
        for key in {key for line in page[:EDGE] + page[-EDGE:] for key in _keys(line, number)}
    )
    filled = sum(map(bool, pages))
    # A third allows for headers that differ on odd and even pages.
    often = max(2 if filled < 5 else 3, filled / 3)
    heads: Counter[str] = Counter()
    stripped = []
    for number, page in enumerate(pages):
        dropped = _furniture_of(page, number, seen, often, max(3, 0.7 * filled))
        heads.update(page[index].text for index in sorted(dropped))
        stripped.append([line for index, line in enumerate(page) if index not in dropped])
    return stripped, [head for head, count in heads.items() if count > 1 and not head.isdigit()]


def strip_margin_notes(lines: Page) -> Page:
    """A law report's page number and side notes, where they cut a sentence of unwrapped text in two."""
    kept: Page = []
    short: Page = []
    for line in lines:
        if len(line.text) < 70:
            short.append(line)
            continue
        cut = kept and kept[-1].text[-1] not in '.:—”"' and line.text[0].islower() and len(short) <= 8
        numbered = any(REPORT_PAGE.fullmatch(note.text) for note in short)
        kept += [note for note in short if not (cut and numbered) or _has_prose(note.text)]
        kept.append(line)
        short = []
    return kept + short


def _has_prose(text: str) -> bool:
    return sum(word.isalpha() and word.islower() for word in text.split()) > 1


def _furniture_of(page: Page, number: int, seen: Counter[Key], often: float, always: float) -> set[int]:
    """Peels lines from each edge. Behind a line of text, only what is on nearly every page goes."""
    dropped: set[int] = set()
    used: set[Key] = set()  # A footnote's mark may equal the page's number, so each goes once.
    edges = range(len(page))[:EDGE], range(len(page))[::-1][:EDGE]
    for needed, peeling in (often, True), (always, False):
        for edge in edges:
            for index in edge:
                if index in dropped:
                    continue
                text = page[index].text
                keys = {key for key in _keys(page[index], number) if seen[key] >= needed} - used
                own_number = (bare := BARE_NUMBER.fullmatch(text)) and int(bare[1]) == number + 1
                if peeling and not keys and own_number and index == edge[0]:
                    keys = {("#", 1)} - used
                # On the first page, the header's case number may be the caption's too.
                if (keys and (peeling or number)) or (peeling and _is_labelled(text)):
                    dropped.add(index)
                    used |= keys
                elif peeling:
                    break
    return dropped


def _keys(line: Line, page: int) -> Iterator[Key]:
    """Furniture is the same on each page, or the same but for a number that keeps step with the page."""
    if len(line.text) > 160 or is_signature(line.text) or REPEATS_IN_NOTES.match(line.text):
        return
    text = line.text.lower()
    if sum(map(str.isalnum, text)) > 4 and not _is_party_line(text):
        yield text.replace(" ", ""), None
    if not re.fullmatch(r"\d+\.", text):
        for number in NUMBER.finditer(text):
            yield f"{text[: number.start()]}#{text[number.end() :]}".replace(" ", ""), int(number[0]) - page


def _is_party_line(text: str) -> bool:
    """Captions repeat their parties and addresses, now and then at the edges of two pages."""
    return text.endswith((",", ".")) and "/" not in text and len(text) < 50


def _is_labelled(text: str) -> bool:
    return len(text) < 120 and bool(PAGE_LABEL.fullmatch(text) or LABELLED_FOOTER.search(text))


def _counting_lines(lines: Page) -> set[int]:
    """The longest run of bare numbers that count up, a page's length apart."""
    runs: dict[int, tuple[int, int]] = {}  # A number's best run: its length, and its last line.
    previous: dict[int, int | None] = {}
    for index, line in enumerate(lines):
        if not (bare := BARE_NUMBER.fullmatch(line.text)) or line.text[0] in "([":
            continue
        number = int(bare[1])
        length, last = runs.get(number - 1, (0, None))
        if last is not None and index - last < 4:
            continue
        if length + 1 >= runs.get(number, (0, 0))[0]:
            runs[number], previous[index] = (length + 1, index), last
    length, end = max(runs.values(), default=(0, None))
    found = set()
    while length > 1 and end is not None:
        found.add(end)
        end = previous[end]
    return found
