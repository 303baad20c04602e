"""Pages in words. Apart, so that the command line can start without the index's libraries."""


def page_range(page: int | None, last_page: int | None = None) -> str:
    """Write "page 3" or "pages 3–4", and no page as nothing."""
    return f"pages {page}–{last_page}" if page and last_page else f"page {page}" if page else ""
