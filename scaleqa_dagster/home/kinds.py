"""The kinds of document that a home collects. All are listed, fetched and read by the same code."""

from typing import NamedTuple


class DocumentKind(NamedTuple):
    """What one kind of document is called, and where its listing, files and sources are kept."""

    noun: str
    plural: str  # Also the name of its partitions in Dagster.
    option: str  # What names its source: a setting, an option of `scaleqa run` and a field of the launchpad.
    listing: str  # The names of its first three assets.
    raw: str
    text: str
    read: str  # The asset that a document must reach to count as read.
    sources_file: str
    removals_folder: str
    key_salt: str = ""  # Keeps its keys apart from those of another kind's files of the same names.


JUDGMENT = DocumentKind(
    noun="judgment",
    plural="judgments",
    option="source",
    listing="judgment_listing",
    raw="raw_judgments",
    text="judgment_text",
    read="judgment_text",
    sources_file="sources.json",
    removals_folder="removed",
)
STATUTE = DocumentKind(
    noun="statute",
    plural="statutes",
    option="acts",
    listing="statute_listing",
    raw="raw_statutes",
    text="statute_text",
    read="statute_sections",
    sources_file="statute_sources.json",
    removals_folder="removed_statutes",
    key_salt="statute:",
)
KINDS = (JUDGMENT, STATUTE)
