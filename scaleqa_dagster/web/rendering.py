"""Templates, and what they are given to work with. Every value is escaped."""

from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from itertools import pairwise, zip_longest
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from fastapi.responses import HTMLResponse, StreamingResponse
from jinja2 import Environment, FileSystemLoader

from scaleqa_dagster.answering.statute_quotes import SECTION_MAY_BEAR
from scaleqa_dagster.law.voices.stretches import Stretch
from scaleqa_dagster.retrieval.judgments import spelt_out
from scaleqa_dagster.retrieval.page_ranges import page_range
from scaleqa_dagster.retrieval.standing import DISSENT, NO_FLAG_IS_NO_PROOF, gravest_first
from scaleqa_dagster.retrieval.statute_book.book import PREDATES
from scaleqa_dagster.retrieval.statute_book.extracts import depth_of
from scaleqa_dagster.retrieval.statute_book.models import BY_ORDER, DONE, MAY_BE_OTHER_AMENDMENTS, SectionLink
from scaleqa_dagster.retrieval.statute_book.quoting import ONLY_A_PART, STATUTE_NOT_HELD
from scaleqa_dagster.web.slow_work import slowly

LONGEST_CARRIED = 500  # Of a query that goes along to a judgment's page.

logged_in = ContextVar("logged_in", default=False)  # Whether this request came with the site's token.


def address(path: str, **parameters: object) -> str:
    """Make a URL of the path and those parameters that have a value."""
    given = {name: value for name, value in parameters.items() if value not in (None, "")}
    return f"{path}?{urlencode(given)}" if given else path


def judgment_address(key: str, start: int | None = None, end: int | None = None, q: str = "") -> str:
    """Make the URL of a judgment's page, opened at a passage if one is given."""
    return address(f"/judgments/{key}", start=start, end=end, q=q[:LONGEST_CARRIED]) + "#passage" * (
        start is not None
    )


def marked(text: str, marks: Sequence[tuple[int, int]]) -> Iterator[tuple[str, bool]]:
    """Cut the text into pieces, each with whether it matches the query."""
    cuts = [0, *(cut for mark in marks for cut in mark), len(text)]
    return ((text[start:end], place % 2 == 1) for place, (start, end) in enumerate(pairwise(cuts)))


def with_links(
    text: str, links: Sequence[SectionLink], offset: int
) -> Iterator[tuple[str, SectionLink | None]]:
    """Cut a passage that starts at an offset of its judgment, each piece with the section that it names."""
    named = iter(links)
    for piece, is_link in marked(text, [(each.start - offset, each.end - offset) for each in links]):
        yield piece, next(named) if is_link else None


def voiced(
    text: str, marks: Sequence[tuple[int, int]], stretches: Sequence[Stretch]
) -> Iterator[tuple[Stretch | None, Iterator[tuple[str, bool]]]]:
    """Cut the text at each change of voice, and each part as `marked` does."""
    cuts = [0, *(each.start for each in stretches[1:]), len(text)]
    for stretch, (start, end) in zip_longest(stretches, pairwise(cuts)):
        inside = [(max(a, start) - start, min(b, end) - start) for a, b in marks if a < end and start < b]
        yield stretch, marked(text[start:end], inside)


templates = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, auto_reload=False
)
templates.filters["day"] = spelt_out
templates.globals.update(
    address=address,
    judgment_address=judgment_address,
    voiced=voiced,
    with_links=with_links,
    depth_of=depth_of,
    gravest_first=gravest_first,
    pages=page_range,
    logged_in=logged_in.get,
    quotations=lambda sources: [(source.key, source.quote) for source in sources],
    DISSENT=DISSENT,
    DONE=DONE,
    SECTION_MAY_BEAR=SECTION_MAY_BEAR,
    MAY_BE_OTHER_AMENDMENTS=MAY_BE_OTHER_AMENDMENTS,
    SECTION_NOTES=(ONLY_A_PART, BY_ORDER, STATUTE_NOT_HELD),  # Too common to be shown in red.
    PREDATES=PREDATES,
    NO_FLAG_IS_NO_PROOF=NO_FLAG_IS_NO_PROOF,
)


def render(template: str, status: int = 200, /, **context: Any) -> HTMLResponse:
    """Render a template as a response."""
    return HTMLResponse(templates.get_template(template).render(context), status)


def stream(template: str, /, **context: Any) -> StreamingResponse:
    """Send a page as it is rendered, so that prose appears claim by claim with no script."""
    return StreamingResponse(
        slowly(_in_stretches(templates.get_template(template).generate(context))), media_type="text/html"
    )


def _in_stretches(pieces: Iterator[str]) -> Iterator[str]:
    """Join the pieces up to each `<!--send-->`, which a template puts before a wait."""
    waiting = []
    for piece in pieces:
        waiting.append(piece)
        if "<!--send-->" in piece:
            yield "".join(waiting)
            waiting.clear()
    yield "".join(waiting)
