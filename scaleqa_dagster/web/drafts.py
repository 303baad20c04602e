"""Checking a draft on the site and through the API. An upload stays in memory."""

from base64 import b64encode
from collections.abc import Iterator
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from scaleqa_dagster.drafts.models import ABSENCE_IS_NO_FAULT, CheckedQuotation, DraftReport
from scaleqa_dagster.drafts.reading import LARGEST_DRAFT, LIMITS
from scaleqa_dagster.drafts.table import FILE_NAME, MEDIA_TYPE, table_of_authorities
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.research.drafts import check_draft
from scaleqa_dagster.research.library import Library
from scaleqa_dagster.web.guard import LARGEST_UPLOAD
from scaleqa_dagster.web.rendering import render
from scaleqa_dagster.web.slow_work import slow

TAKES_A_FILE: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


class _InMemoryParser(MultiPartParser):
    spool_max_size = LARGEST_UPLOAD  # Starlette would write a file of over 1 MB to disk.


async def _uploaded(request: Request) -> bytes:
    """The request's body, or in a form the chosen file, or else the pasted text."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        return await request.body()
    parser = _InMemoryParser(
        request.headers, request.stream(), max_files=1, max_fields=2, max_part_size=LARGEST_DRAFT
    )
    try:
        fields = (await parser.parse()).values()
    except MultiPartException as error:
        raise UserError(f"The upload could not be read. {error.message}") from None
    for field in fields:
        if isinstance(field, UploadFile) and (field.filename or field.size):
            return await field.read()
    if pasted := "".join(field for field in fields if isinstance(field, str)).strip():
        return pasted.encode()
    raise UserError("Choose a file, or paste the draft's text.")


Upload = Annotated[bytes, Depends(_uploaded)]


def draft_routes(library: Library) -> APIRouter:
    """Make the page /check, and the routes under /api/check."""
    router = APIRouter()

    @router.get("/check", include_in_schema=False)
    def form() -> Response:
        return render("check.html", limits=LIMITS)

    @router.post("/check", include_in_schema=False)
    @slow
    def page(draft: Upload) -> Response:
        try:
            report = check_draft(library, draft)
        except UserError as error:
            return render("check.html", 400, limits=LIMITS, error=str(error))
        # The table travels inside the page, since nothing is kept for a second request to fetch.
        table = f"data:{MEDIA_TYPE};base64,{b64encode(table_of_authorities(report)).decode()}"
        return render(
            "checked.html", report=report, table=table, redline=_redline, absence=ABSENCE_IS_NO_FAULT
        )

    @router.post("/api/check", openapi_extra=TAKES_A_FILE)
    @slow
    def check(draft: Upload) -> DraftReport:
        """Check a draft's authorities and quotations. The body is its Word, PDF or text file."""
        return check_draft(library, draft)

    @router.post("/api/check/table", openapi_extra=TAKES_A_FILE, response_class=Response)
    @slow
    def table(draft: Upload) -> Response:
        """A draft's table of authorities, as a Word file."""
        disposition = {"Content-Disposition": f'attachment; filename="{FILE_NAME}"'}
        return Response(
            table_of_authorities(check_draft(library, draft)), headers=disposition, media_type=MEDIA_TYPE
        )

    return router


def _redline(quotation: CheckedQuotation) -> Iterator[tuple[str, str, str]]:
    """Cut a quotation into the words that agree, the draft's that do not, and the source's for those."""
    done = 0
    for difference in quotation.differences:
        yield quotation.as_written[done : difference.start], difference.draft, difference.original
        done = difference.end
    yield quotation.as_written[done:], "", ""
