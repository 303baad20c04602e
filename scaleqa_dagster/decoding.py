"""Bytes to text, for every text file that people bring."""

from pathlib import Path

from charset_normalizer import from_bytes

from scaleqa_dagster.errors import UserError

# Only what editors and spreadsheets write: among all code pages, a few accents are too little to go by.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
NOT_TEXT = "not text in UTF-8, UTF-16 or Windows-1252"


def decode(content: bytes) -> str | None:
    """Decode bytes in one of ENCODINGS, with Unix line ends, or return None if they are not text."""
    # The threshold is off because Sinhala in a legacy font is what the library would reject as a mess.
    matches = from_bytes(content, cp_isolation=ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    # It ranks by how a language looks, but bytes beyond ASCII are never valid UTF-8 by chance.
    match = max(matches, key=lambda each: each.encoding == "utf_8" and not content.isascii(), default=None)
    return None if match is None else str(match).replace("\r\n", "\n").replace("\r", "\n")


def read_users_file(path: Path, most_megabytes: float = 100) -> str:
    """Read a text file that a user named, or raise UserError with the cause."""
    try:
        if path.stat().st_size > most_megabytes * 1e6:
            raise UserError(f"{path} is larger than the limit of {most_megabytes:g} MB.")
        text = decode(path.read_bytes())
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    if text is None:
        raise UserError(f"{path} is {NOT_TEXT}. Save it as UTF-8.")
    return text
