"""A home's sources: their names, what each last listed, and asking one for its entries."""

from collections.abc import Collection
from datetime import date, datetime
from pathlib import Path

from pydantic import BaseModel

from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.kinds import JUDGMENT, STATUTE, DocumentKind
from scaleqa_dagster.home.results import read_result, write_result
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.sources import folder
from scaleqa_dagster.sources.client import PoliteClient
from scaleqa_dagster.sources.court import list_court, list_saved_page
from scaleqa_dagster.sources.mirror import list_acts_mirror, list_mirror
from scaleqa_dagster.sources.models import PassedOver, SourceListing
from scaleqa_dagster.sources.saved_pages import is_saved_listing, partial_listing_warning

SAMPLE = "sample"
SAMPLE_FOLDERS = {JUDGMENT: folder.SAMPLE, STATUTE: folder.SAMPLE_ACTS}
SITES = {JUDGMENT: {"mirror": list_mirror, "court": list_court}, STATUTE: {"mirror": list_acts_mirror}}


class Scrape(BaseModel, frozen=True):
    """What the latest refresh of one source saw."""

    source: str
    at: datetime | None = None  # When it last answered.
    listed: int = 0
    listed_before: int = 0
    newest: date | None = None
    error: str | None = None
    warning: str | None = None  # That a saved page holds only some of its table.
    passed_over: list[PassedOver] = []  # What a folder holds besides its documents.


class SourceHistory(BaseModel, frozen=True):
    """The home's sources of one kind of document."""

    scrapes: list[Scrape]
    rechecked_up_to: str = ""  # The last key whose server was asked whether the file had been replaced.


def read_source_history(home: Home, kind: DocumentKind = JUDGMENT) -> SourceHistory:
    """Read the home's sources. If their file is lost, the listing still names them."""
    if history := read_result(home.sources(kind), SourceHistory):
        return history
    names = dict.fromkeys(row.source for row in read_listing(home, kind).values())
    return SourceHistory(scrapes=[Scrape(source=name) for name in names])


def write_source_history(home: Home, history: SourceHistory, kind: DocumentKind) -> None:
    """Store the home's sources."""
    write_result(home.sources(kind), history)


def configured_source(project: Project, kind: DocumentKind) -> str:
    """Name the source that the settings give, or "" if they give none."""
    source = getattr(project.settings, kind.option)
    return source and source_name(source, kind)


def known_sources(project: Project, kind: DocumentKind) -> list[str]:
    """Name the source of the settings, or else all that the home has used."""
    if source := configured_source(project, kind):
        return [source]
    return [scrape.source for scrape in read_source_history(project.home, kind).scrapes]


def source_name(source: str, kind: DocumentKind) -> str:
    """Give the name that a source is remembered by. A path is made absolute."""
    return source if source in (SAMPLE, *SITES[kind]) else str(Path(source).expanduser().resolve())


def is_folder(source: str, kind: DocumentKind) -> bool:
    """Tell whether the source's files lie on this machine."""
    return source not in SITES[kind] and not (kind == JUDGMENT and is_saved_listing(Path(source)))


def list_source(project: Project, source: str, kind: DocumentKind, apart: Collection[str]) -> SourceListing:
    """Ask a source which documents it holds. A folder leaves out any source in `apart` that lies in it."""
    settings, path = project.settings.sources, Path(source)
    if is_folder(source, kind):
        return folder.list_folder(SAMPLE_FOLDERS[kind] if source == SAMPLE else path, kind, apart)
    if source not in SITES[kind]:
        return SourceListing(list_saved_page(path, settings), warning=partial_listing_warning(path))
    with PoliteClient(settings) as client:
        return SourceListing(SITES[kind][source](client, settings, project.home.cache / "listings"))


def incomplete_sources(project: Project, kind: DocumentKind) -> list[str]:
    """Describe each source that did not answer, was saved in part, or lists fewer documents than before."""
    return [
        each.error
        or each.warning
        or f"{each.source} lists {each.listed} {kind.plural}, down from {each.listed_before}; all are kept"
        for each in read_source_history(project.home, kind).scrapes
        if each.error or each.warning or each.listed < each.listed_before
    ]


def stalled_sources(project: Project) -> list[str]:
    """Describe each site whose newest judgment is older than `sources.stale_days`."""
    days = project.settings.sources.stale_days
    return [
        f"the newest judgment that {each.source} lists is of {each.newest}, over {days} days ago"
        for each in read_source_history(project.home).scrapes
        if each.source in SITES[JUDGMENT] and each.newest and (date.today() - each.newest).days > days
    ]
