"""The limits on a document's size, which are the same for every kind of file."""

from scaleqa_dagster.errors import DocumentError


def check_page_count(pages: int, limit: int) -> None:
    """Raise DocumentError if a file has more pages than the limit."""
    if pages > limit:
        raise DocumentError(f"it has {pages:,} pages, over the limit of {limit:,} (limits.pages)")


def check_length(characters: int, limit: int) -> None:
    """Raise DocumentError if a text has more characters than the limit."""
    if characters > limit:
        raise DocumentError(f"its text is over the limit of {limit:,} characters (limits.characters)")
