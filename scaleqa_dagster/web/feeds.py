"""A saved search as an Atom feed, at an address that admits a feed reader to that search alone."""

import hashlib
import hmac
import re
from collections.abc import Sequence

from fastapi import Response

from scaleqa_dagster.research.saved_searches import Arrival, SavedSearch
from scaleqa_dagster.web.rendering import templates

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def feed_key(salt: str, token: str | None) -> str:
    """Derive a feed's key. Without the salt it tells nothing of the token, and a new token ends it."""
    return hmac.new(salt.encode(), (token or "").encode(), hashlib.sha256).hexdigest()[:32]


def atom_feed(site: str, path: str, search: SavedSearch, arrivals: Sequence[Arrival]) -> Response:
    """Give the feed, with links that start at the site's address."""
    updated = max((each.at for each in arrivals), default=search.saved_at)
    feed = templates.get_template("feed.html").render(
        site=site, path=path, search=search, arrivals=arrivals, updated=updated
    )
    return Response(NOT_IN_XML.sub(" ", feed), media_type="application/atom+xml; charset=utf-8")
