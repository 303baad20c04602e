"""The JSON API."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import StreamingResponse
from pydantic_core import to_json

from scaleqa_dagster.answering.answer_files import Draft
from scaleqa_dagster.answering.models import Answer, Claim, Retained
from scaleqa_dagster.research.judgment import Judgment
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.research.status import Status
from scaleqa_dagster.research.statutes import StatuteView
from scaleqa_dagster.retrieval.search import Found
from scaleqa_dagster.retrieval.statute_book.models import Law, SectionQuote
from scaleqa_dagster.retrieval.within import Hit
from scaleqa_dagster.web.requests import Question, Search
from scaleqa_dagster.web.slow_work import slow, slowly

PART_NAMES = {SectionQuote: "statute", Claim: "claim", Answer: "answer"}


def api_routes(library: Library) -> APIRouter:
    """Make the routes under /api."""
    router = APIRouter(prefix="/api")

    @router.get("/search", response_model=Found)
    def search(asked: Annotated[Search, Query()], request: Request) -> Response:
        """Ranked judgments, each with its best passage, and any sections that bear on the query."""
        return _as_json(asked.found_in(library, request))

    @router.get("/search.csv", response_class=Response, responses={200: {"content": {"text/csv": {}}}})
    def search_as_csv(asked: Annotated[Search, Query()], request: Request) -> Response:
        """Up to 5,000 of an exact query's matches, or a ranked query's best 100. It ignores `k`."""
        return asked.as_csv(library, request)

    @router.get("/find")
    def find(judgment: str, q: str) -> list[Hit]:
        """Every place in one judgment that a word, a phrase or an exact query matches."""
        return library.find(judgment, q)

    @router.get("/ask")
    @slow
    def ask(asked: Annotated[Question, Query()]) -> Answer:
        """A cited answer, or null and the nearest cases."""
        return library.ask(asked.q, asked, asked.retained, asked.prose)

    @router.get("/ask/stream", response_class=StreamingResponse)
    @slow
    def ask_and_stream(asked: Annotated[Question, Query()]) -> StreamingResponse:
        """JSON Lines: any {"statute": SectionQuote}, each {"claim": Claim}, and last {"answer": Answer}."""
        parts = library.stream(asked.q, asked, asked.retained, asked.prose)
        lines = (to_json({PART_NAMES[type(part)]: part}) + b"\n" for part in parts)
        return StreamingResponse(slowly(lines), media_type="application/x-ndjson")

    @router.get("/judgments/{name:path}")
    def judgment(name: str) -> Judgment:
        """One judgment, by key, file name or case number: its record, text, citations and similar cases."""
        return library.judgment(name)

    @router.get("/statutes")
    def statutes() -> dict[str, int]:
        """Each statute, with how many judgments name it."""
        return library.statutes()

    @router.get("/laws")
    def laws() -> list[Law]:
        """The statutes that are held, with their editions, and those that they amend."""
        return library.laws()

    @router.get("/statute")
    def statute(title: Annotated[str, Query(max_length=300)], section: str | None = None) -> StatuteView:
        """A statute's sections, or one section's text and amendments, with the judgments under it."""
        return library.statute(title, section)

    @router.get("/coverage")
    def coverage() -> Status:
        """What the collection holds and lacks."""
        return library.coverage()

    @router.get("/retained")
    def retained_answers(aside: bool = False) -> list[Retained]:
        """The answers that people have kept, newest first. With `aside`, those withdrawn or replaced."""
        return library.retained(aside)

    @router.post("/retained", status_code=201)
    def retain(draft: Draft) -> Retained:
        """Keep an answer under its author's name, in place of any for the same question."""
        return library.retain(draft)

    @router.delete("/retained/{id}", status_code=204)
    def withdraw(id: str) -> None:
        """Put a retained answer aside."""
        library.withdraw(id)

    @router.post("/retained/{id}/restore", status_code=204)
    def restore(id: str) -> None:
        """Bring back an answer that was withdrawn or replaced."""
        library.restore_answer(id)

    return router


def _as_json(found: Found) -> Response:
    """FastAPI would first validate the model again, on another thread."""
    return Response(to_json(found), media_type="application/json")
