"""Running headers, footers and page numbers."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import chain, product

from scaleqa_dagster.text.line_patterns import CASE_NUMBER, is_signature
from scaleqa_dagster.text.lines import Line, Page

EDGE_LINES = 5  # How many lines deep a header or footer may reach.
MIN_PAGE_LINES = 4  # Lines.
PAGE = r"(?i:p ?a ?g ?e)"
LABEL = rf"{PAGE} ?\d{{1,4}} ?of ?\d{{1,4}}|\d{{1,4}} ?\| ?{PAGE}|{PAGE} ?\| ?\d{{1,4}}"
PAGE_LABEL = re.compile(rf"{LABEL}|-{{2,}} ?PAGE ?\d* ?-{{2,}}")
# A label may share its line with the footer, or be stuck to the page's last words.
CLOSING_LABEL = re.compile(rf"(?<!at )(?<!in )(?<!on )(?<!see )(?:{LABEL})$")
LABEL_ENDINGS = tuple("0123456789eE-")
# Rules, and the raised ends of "1st" and "2nd", which some converters put on a line of their own.
DEBRIS = re.compile(r"[*_=~ -]{4,}|(?:(?:st|nd|rd|th) ?)+")
BARE_NUMBER = re.compile(rf"(?:{PAGE} |[-–(\[] ?)?(\d{{1,4}})(?: ?[-–)\]])?")
NUMBER = re.compile(r"(?<!\d)\d{1,4}(?!\d)")
FIVE_LETTERS = re.compile(r"(?:[\W_]*[^\W_]){5}")  # Or digits.
LIST_NUMBER = re.compile(r"\d+\.")
REPEATS_IN_NOTES = re.compile(r"\W?\d{0,3} ?(?:ibid|supra)", re.IGNORECASE)

Key = tuple[str, int | None]
OWN_NUMBER: Key = ("#", 1)  # A bare number, one more than the page's index.


def split_at_page_numbers(lines: Page) -> list[Page]:
    """Split a text that lost its form feeds at its printed page numbers, and drop those."""
    breaks = {index for index, line in enumerate(lines) if _without_label(line.text) != line.text}
    if len(breaks) < 2:
        breaks |= _page_number_lines(lines)
    pages: list[Page] = [[]]
    for index, line in enumerate(lines):
        if index not in breaks or _without_label(line.text) not in ("", line.text):
            pages[-1].append(line)
        if index in breaks and pages[-1]:
            pages.append([])
    return pages


def strip_headers_and_footers(pages: list[Page]) -> tuple[list[Page], list[str]]:
    """Return the pages without running headers, footers and page numbers, and the headers' wording."""
    for line in chain.from_iterable(pages):
        line.text = _without_label(line.text)
    pages = [[line for line in page if line.text and not DEBRIS.fullmatch(line.text)] for page in pages]
    seen = Counter(
        key
        for number, page in enumerate(pages)
        for key in {key for line in page[:EDGE_LINES] + page[-EDGE_LINES:] for key in _keys(line, number)}
    )
    filled = sum(map(bool, pages))
    share = {key: count / filled for key, count in seen.items() if _recurs(key, count, filled)}
    heads: Counter[str] = Counter()
    stripped = []
    for number, page in enumerate(pages):
        dropped = _header_footer_indices(page, number, share, filled)
        heads.update(page[index].text for index in sorted(dropped))
        stripped.append([line for index, line in enumerate(page) if index not in dropped])
    return stripped, [head for head, count in heads.items() if count > 1 and not head.isdigit()]


def _has_prose(text: str) -> bool:
    return sum(word.isalpha() and word.islower() for word in text.split()) > 1


def _recurs(key: Key, count: int, pages: int) -> bool:
    """Whether a line is on enough pages to be a header. A third allows for odd and even headers."""
    text, step = key
    if step is not None or CASE_NUMBER.search(text):
        return count >= max(2 if pages < 5 else 3, pages / 3)
    # An address may close two or three pages by chance.
    return count >= max(2 if pages == 2 else 3, pages * 0.4)


def _header_footer_indices(page: Page, number: int, share: dict[Key, float], pages: int) -> set[int]:
    """Peels lines from each edge. Behind a line of text, only what is on nearly every page goes."""
    dropped: set[int] = set()
    used: set[Key] = set()  # A footnote's mark may equal the page's number, so each goes once.
    nearly_all = max(0.7, 3 / max(pages, 1))
    edges = range(len(page))[:EDGE_LINES], range(len(page))[::-1][:EDGE_LINES]
    # On the first page, the header's case number may be the caption's too.
    for peeling, edge in product((True, False) if number else (True,), edges):
        for index in (index for index in edge if index not in dropped):
            text = page[index].text
            # The counts of an indictment repeat whole lines of prose.
            doubtful = not peeling or (_has_prose(text) and not CASE_NUMBER.search(text))
            keys = {key for key in _keys(page[index], number) if key in share}
            keys = {key for key in keys if not doubtful or share[key] >= nearly_all}
            if index == edge[0] and (bare := BARE_NUMBER.fullmatch(text)) and int(bare[1]) == number + 1:
                keys.add(OWN_NUMBER)
            if keys - used:
                dropped.add(index)
                used |= keys
            elif peeling:
                break
    return dropped


def _keys(line: Line, page: int) -> list[Key]:
    """Keys that a header shares across pages: its text, or its text with a number that keeps step."""
    return [(text, None if number is None else number - page) for text, number in _patterns(line.text)]


@lru_cache(maxsize=4096)  # Each line at a page's edge is asked about several times.
def _patterns(written: str) -> list[Key]:
    if len(written) > 160 or is_signature(written) or REPEATS_IN_NOTES.match(written):
        return []
    text = written.lower()
    patterns: list[Key] = []
    if FIVE_LETTERS.match(text) and not _is_party_line(text):
        patterns.append((text.replace(" ", ""), None))
    if not LIST_NUMBER.fullmatch(text):
        for number in NUMBER.finditer(text):
            pattern = f"{text[: number.start()]}#{text[number.end() :]}"
            patterns.append((pattern.replace(" ", ""), int(number[0])))
    return patterns


def _is_party_line(text: str) -> bool:
    """Captions repeat their parties and addresses, now and then at the edges of two pages."""
    return text.endswith((",", ".")) and "/" not in text and len(text) < 50


def _without_label(text: str) -> str:
    if not text.endswith(LABEL_ENDINGS):
        return text
    if PAGE_LABEL.fullmatch(text):
        return ""
    label = CLOSING_LABEL.search(text, max(len(text) - 25, 0))
    return text[: label.start()].rstrip() if label else text


def _page_number_lines(lines: Page) -> set[int]:
    """The longest run of bare numbers that count up, a page's length apart."""
    # For each number, the runs that end on it: their length, and their last line.
    runs: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    previous: dict[int, int] = {}
    for index, line in enumerate(lines):
        if (bare := BARE_NUMBER.fullmatch(line.text)) and line.text[0] not in "([":
            earlier = [
                run for run in runs[int(bare[1]) - 1][-EDGE_LINES:] if index - run[1] >= MIN_PAGE_LINES
            ]
            length, previous[index] = max(earlier, default=(0, -1))
            runs[int(bare[1])].append((length + 1, index))
    length, end = max(chain.from_iterable(runs.values()), default=(0, -1))
    found = set()
    while length > 1 and end >= 0:
        found.add(end)
        end = previous[end]
    return found
