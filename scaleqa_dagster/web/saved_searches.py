"""Saved searches: their pages, their part of the JSON API, and their feeds."""

from contextlib import suppress

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool

from scaleqa_dagster.errors import UnknownName, UserError
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.research.saved_searches import LONGEST_NAME, WATCHED, News, SavedSearch, SearchToSave
from scaleqa_dagster.retrieval.query.filters import Filters
from scaleqa_dagster.web.feeds import atom_feed, feed_key
from scaleqa_dagster.web.guard import is_from_another_site, is_same
from scaleqa_dagster.web.rendering import render
from scaleqa_dagster.web.requests import Search, read_parameters


class ListedSearch(SavedSearch, frozen=True):
    """A saved search, with the path of its Atom feed."""

    feed: str | None


def saved_search_routes(library: Library, token: str | None) -> APIRouter:
    """Make the routes that save, list, open and delete searches, and those of their feeds."""
    router, searches = APIRouter(), library.searches

    def with_feed(search: SavedSearch) -> ListedSearch:
        path = (
            None if search.fault else f"/feeds/{search.id}/{feed_key(searches.salt(search.id), token)}.atom"
        )
        return ListedSearch(**dict(search), feed=path)

    @router.get("/api/searches")
    def saved_searches() -> list[ListedSearch]:
        """The saved searches, each with how many judgments are new to it."""
        return list(map(with_feed, library.saved_searches()))

    @router.post("/api/searches", status_code=201)
    def save_search(search: SearchToSave) -> ListedSearch:
        """Save a search. What it matches now is not new."""
        return with_feed(searches.save(search))

    @router.get("/api/searches/{id}")
    def look_at_search(id: str) -> News:
        """What is new to a saved search, which stays new."""
        return library.open_search(id, mark_seen=False)

    @router.post("/api/searches/{id}/open")
    def open_search(id: str) -> News:
        """What is new to a saved search, which is then no longer new."""
        return library.open_search(id)

    @router.delete("/api/searches/{id}", status_code=204)
    def delete_search(id: str) -> None:
        """Delete a saved search, and end its feed."""
        library.delete_search(id)

    @router.get("/searches", include_in_schema=False)
    def list_page() -> Response:
        return render("searches.html", searches=saved_searches(), watched=WATCHED)

    @router.post("/searches", include_in_schema=False)
    async def save_from_the_page(request: Request) -> Response:
        form = await request.form(max_files=0)
        asked, name = read_parameters(Search, form), str(form.get("name", ""))[:LONGEST_NAME]
        saved = await run_in_threadpool(
            library.save_search, asked.q, name, Filters(**asked.chosen), asked.mode, asked.exact
        )
        return RedirectResponse(f"/searches#saved-{saved.id}", 303)

    @router.get("/searches/{id}", include_in_schema=False)
    def news_page(id: str, request: Request) -> Response:
        # Neither a link on another site nor a browser that fetches ahead may use up the news.
        is_opening = not (is_from_another_site(request) or "sec-purpose" in request.headers)
        news = library.open_search(id, is_opening)
        return render("news.html", news=news, search=with_feed(news.search), watched=WATCHED)

    @router.post("/searches/{id}/delete", include_in_schema=False)
    def delete_from_the_page(id: str) -> Response:
        with suppress(UnknownName):  # After a double click, or on an old page.
            library.delete_search(id)
        return RedirectResponse("/searches", 303)

    @router.get("/feeds/{id}/{key}.atom", include_in_schema=False)
    def feed(id: str, key: str, request: Request) -> Response:
        """The guard lets this through without the token, so a wrong address learns nothing."""
        is_right = False
        with suppress(UserError):
            is_right = is_same(key, feed_key(searches.salt(id), token))
        if not is_right:
            return Response("There is no such feed.", 404, media_type="text/plain")
        return atom_feed(str(request.base_url).rstrip("/"), request.url.path, *searches.arrivals(id))

    return router
