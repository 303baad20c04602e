"""From a source's name to its entries."""

from bisect import bisect_right
from pathlib import Path

from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster.pipeline.project import Project
from scaleqa_dagster.pipeline.rows import Original
from scaleqa_dagster.progress import reporting
from scaleqa_dagster.sources import folder
from scaleqa_dagster.sources.client import PoliteClient
from scaleqa_dagster.sources.court import list_court, list_saved_page
from scaleqa_dagster.sources.download import has_changed
from scaleqa_dagster.sources.mirror import list_mirror
from scaleqa_dagster.sources.models import Entry
from scaleqa_dagster.sources.saved_pages import is_saved_listing

SAMPLE = "sample"
SITES = {"mirror": list_mirror, "court": list_court}


def source_name(source: str) -> str:
    return source if source in (SAMPLE, *SITES) else str(Path(source).expanduser().resolve())


def is_folder(source: str) -> bool:
    return source not in SITES and not is_saved_listing(Path(source))


def list_source(project: Project, source: str) -> list[Entry]:
    settings = project.settings.sources
    if is_folder(source):
        return folder.list_folder(folder.SAMPLE if source == SAMPLE else Path(source))
    if source not in SITES:
        return list_saved_page(Path(source), settings)
    with PoliteClient(settings) as client:
        return SITES[source](client, settings, project.home.cache / "listings")


def recheck_files(project: Project, remote: list[str], cursor: str) -> tuple[list[str], str]:
    """Ask the servers about the files after the cursor. Gives the replaced ones, and the next cursor."""
    settings = project.settings.sources
    keys = sorted(set(remote) & project.ledger.versions("raw_judgments").keys())
    start = bisect_right(keys, cursor)
    turn = (keys[start:] + keys[:start])[: settings.recheck_files]
    if not turn:
        return [], cursor
    replaced = []
    with PoliteClient(settings) as client:
        for key in reporting(turn, len(turn), "asking whether files were replaced"):
            originals = read_rows(project.home.table("raw_judgments", key), Original)
            if originals and has_changed(client, originals[-1]):
                replaced.append(key)
    return replaced, turn[-1]
