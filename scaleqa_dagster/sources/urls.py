"""Which addresses may be asked for a judgment. A listing is untrusted: the settings choose the hosts."""

import re
from urllib.parse import urlsplit

from scaleqa_dagster.settings import MIRROR, Sources

SUPREME_COURT = "supremecourt.lk"
COURT_OF_APPEAL = "courtofappeal.lk"
INTERNET_ARCHIVE = "web.archive.org"
REPOSITORIES = {"supreme": "lk_supreme_court_judgements", "appeal": "lk_appeal_court_judgements"}

_ARCHIVE_PREFIX = re.compile(r"^(?:(?:https?:)?//[^/]+)?(?:/[^/?]+)*?/web/\d+(?:[a-z]{2}_)?/(https?):/+")


def site_of(address: str) -> str | None:
    """Return an address's host and any unusual port, without `www.`, or None unless it is http(s)."""
    try:
        parts = urlsplit(address)
        host, port = parts.hostname, parts.port
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not host:
        return None
    host = host.removeprefix("www.")
    return host if port in (None, 80, 443) else f"{host}:{port}"


def mirror_base(settings: Sources) -> str:
    """Return the mirror's folder with its closing slash, or "" when the mirror is off."""
    if settings.mirror_url is None:
        return MIRROR.format(REPOSITORIES[settings.mirror_court])
    return _as_folder(settings.mirror_url)


def acts_base(settings: Sources) -> str:
    """Return the folder of the Acts' mirror with its closing slash, or "" when that is off."""
    return _as_folder(settings.acts_url)


def mirror_sites(settings: Sources) -> set[str]:
    """Return the hosts of the mirrors that are on."""
    return set(filter(None, map(site_of, [mirror_base(settings), acts_base(settings)])))


def strip_archive_prefix(link: str) -> str:
    """Return the original of a link that the Internet Archive has rewritten, and any other as it is."""
    return _ARCHIVE_PREFIX.sub(r"\1://", link)


def is_enabled_site(address: str, settings: Sources) -> bool:
    """Tell whether an address is at a mirror or the court that the settings name now."""
    sites = {*mirror_sites(settings), site_of(settings.court_url)} - {None}
    if site_of(settings.court_url) == SUPREME_COURT:
        sites.add(COURT_OF_APPEAL)
    return site_of(address) in sites


def court_location(link: str, settings: Sources) -> str | None:
    """Return where to ask the court for a file: the link gives the path, and `court_url` the host."""
    court, site = site_of(settings.court_url), site_of(link)
    if court is None or site not in (court, SUPREME_COURT, COURT_OF_APPEAL):
        return None
    # Only the real Supreme Court implies the real Court of Appeal. A stand-in plays both.
    real_appeal = (court, site) == (SUPREME_COURT, COURT_OF_APPEAL)
    origin = urlsplit(f"https://{COURT_OF_APPEAL}" if real_appeal else settings.court_url)
    return urlsplit(link)._replace(scheme=origin.scheme, netloc=origin.netloc, fragment="").geturl()


def archive_location(link: str, settings: Sources) -> str | None:
    """Return where to ask the Internet Archive for the original bytes of a link's file."""
    archive, site = site_of(settings.archive_url), site_of(link)
    if archive is None or site is None:
        return None
    if archive == INTERNET_ARCHIVE and site not in (SUPREME_COURT, COURT_OF_APPEAL):
        return None  # It cannot hold a private server's files, and need not learn their names.
    return f"{settings.archive_url.rstrip('/')}/web/2id_/{link.partition('#')[0]}"


def _as_folder(address: str) -> str:
    return address and address.rstrip("/") + "/"
