"""The review page."""

import threading
import time
from collections.abc import Sequence
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from scaleqa_dagster.assets.casebase.test_set import review_state
from scaleqa_dagster.assets.corpus.standing import standings
from scaleqa_dagster.casebase.models import HybridQuestion, Verdict
from scaleqa_dagster.casebase.reviews import LONGEST_NAME, Conflict, Review, Reviews
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.web.rendering import address, render
from scaleqa_dagster.web.visitors import name_of, remember_name

HOLD_SECONDS = 15 * 60

Text = Annotated[str, Form()]


class Assignments:
    """Which question each reviewer has open, so that two are not given the same one."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[str, float]] = {}
        self._lock = threading.Lock()

    def next_for(self, reviewer: str, waiting: Sequence[HybridQuestion], after: str) -> HybridQuestion | None:
        """Assign the next waiting question after `after`, preferring one that nobody has open."""
        ids = [question.id for question in waiting]
        start = ids.index(after) + 1 if after in ids else 0
        in_turn = [*waiting[start:], *waiting[:start]]
        with self._lock:
            taken = self._held_by_others(reviewer)
            chosen = min(in_turn, key=lambda question: question.id in taken, default=None)
            if chosen:
                self._open[reviewer] = chosen.id, time.monotonic() + HOLD_SECONDS
        return chosen

    def hold(self, reviewer: str, id: str) -> str | None:
        """Note that the reviewer has this question open, and name anyone else who has."""
        with self._lock:
            self._open[reviewer] = id, time.monotonic() + HOLD_SECONDS
            return self._held_by_others(reviewer).get(id)

    def _held_by_others(self, reviewer: str) -> dict[str, str]:
        now = time.monotonic()
        return {id: name for name, (id, until) in self._open.items() if name != reviewer and until > now}


def review_routes(home: Home) -> APIRouter:
    """Make the routes on which people review hybrid questions.

    In their addresses, `after` is the question that was last skipped, and `decided` the one last decided.
    """
    router, reviews, assignments = (
        APIRouter(prefix="/review", include_in_schema=False),
        Reviews(home),
        Assignments(),
    )

    def page(
        request: Request, id: str, after: str, decided: str = "", draft: Review | None = None, error: str = ""
    ) -> Response:
        reviewer = name_of(request)
        state = review_state(home)
        question = reviews.shown(id) if id else None
        if question and not question.is_from(state.files):
            question, error = None, "That question's judgment is no longer among the test judgments."
        # Beside a decision that was not saved, Undo would seem to be about that one.
        latest = None if error else reviews.latest_by(reviewer, decided)
        context = {
            "reviewer": reviewer,
            "state": state,
            "wanted": home.settings().evaluation.questions,
            "question": question,
            "standing": question and reviews.standing().get(id),
            "undone": question and reviews.just_undone(id, reviewer),
            "other": question and assignments.hold(reviewer, id),
            "standings": question and standings(home, [source.judgment for source in question.sources]),
            "latest": latest if latest and latest.question.is_from(state.files) else None,
            "after": after,
            "draft": draft,
            "error": error,
        }
        return render("review.html", 409 if error else 200, **context)

    @router.get("")
    def next_question(request: Request, after: str = "", decided: str = "") -> Response:
        """Each question has an address of its own, so that going back or reloading shows the same one."""
        if not (reviewer := name_of(request)):
            return RedirectResponse("/review/name", 303)
        if not (question := assignments.next_for(reviewer, review_state(home).waiting, after)):
            return page(request, "", after, decided)
        reviews.show([question])
        return RedirectResponse(address(f"/review/question/{question.id}", after=after, decided=decided), 303)

    @router.get("/name")
    def ask_name(request: Request) -> Response:
        return render("name.html", reviewer=name_of(request), longest=LONGEST_NAME)

    @router.post("/name")
    def take_name(reviewer: Text = "") -> Response:
        return remember_name(RedirectResponse("/review", 303), reviewer)

    @router.post("/decide")
    def decide(
        request: Request,
        id: Text,
        verdict: Annotated[Verdict, Form()],
        query: Text = "",
        answer: Text = "",
        replaces: Annotated[int, Form()] = 0,
        after: Text = "",
        reviewer: Text = "",
    ) -> Response:
        """The decision is that of the reviewer whom the page named, whatever another tab has done since."""
        reviewer = reviewer or name_of(request)
        review = Review(
            id=id, verdict=verdict, query=query, answer=answer, reviewer=reviewer, replaces=replaces
        )
        try:
            reviews.record([review])
        except UserError as error:
            advice = " Decide again to replace that, or skip." if isinstance(error, Conflict) else ""
            return page(request, id, after, "", review, f"{error}{advice} Your decision is not saved yet.")
        return RedirectResponse(address("/review", after=after, decided=id), 303)

    @router.post("/undo")
    def undo(request: Request, number: Annotated[int, Form(ge=1, lt=2**63)]) -> Response:
        id = reviews.undo(number, reviewer := name_of(request))
        assignments.hold(reviewer, id)
        return RedirectResponse(f"/review/question/{id}", 303)

    @router.get("/question/{id}")
    def one_question(request: Request, id: str, after: str = "", decided: str = "") -> Response:
        return (
            page(request, id, after, decided) if name_of(request) else RedirectResponse("/review/name", 303)
        )

    return router
