"""Reading a draft into clean text, in memory and within limits."""

import re
import subprocess
import sys

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.settings import Limits
from scaleqa_dagster.text.models import JudgmentText

LARGEST_DRAFT = 20_000_000  # Bytes, and for a Word file also once it is unpacked.
LIMITS = Limits(file_megabytes=LARGEST_DRAFT / 1e6, pages=300, characters=1_000_000, document_seconds=300)
REFUSED = 3  # The reader's exit status when its output is the reason for a refusal.

_WORD_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = {
    "an OpenDocument file": re.compile(rb"PK.{28}mimetypeapplication/vnd\.oasis", re.DOTALL),
    "in Rich Text Format": re.compile(rb"\{\\rtf"),
    "a web page or XML": re.compile(rb"\W{0,9}<(?:!doctype|html|\?xml)", re.IGNORECASE),
    "a web archive or an e-mail": re.compile(rb"(?:[\w-]+: .{0,999}\n){0,9}MIME-Version: 1\.0"),
}
_SETTING = re.compile(r" \(limits\.\w+\)")  # The readers name the setting, which does not govern drafts.


def read_draft(content: bytes) -> JudgmentText:
    """Read a Word, PDF or text file, told apart by its first bytes, or raise DocumentError with the cause."""
    if len(content) > LARGEST_DRAFT:
        raise DocumentError(f"it is over the limit of {LIMITS.file_megabytes:g} MB")
    return _read_in_a_process(content, _suffix(content))


def _suffix(content: bytes) -> str:
    for kind, signature in _OTHER_FORMATS.items():
        if signature.match(content):
            raise DocumentError(f"it is {kind}, so save it as .docx, PDF or text")
    if content.startswith(_WORD_SIGNATURES):
        return ".docx"
    return ".pdf" if b"%PDF-" in content[:1024] else ".txt"


def _read(content: bytes, suffix: str) -> JudgmentText:
    from scaleqa_dagster.drafts.heading import as_a_draft
    from scaleqa_dagster.text.reading import read_content

    try:
        return as_a_draft(read_content(content, suffix, LIMITS))
    except DocumentError as error:
        raise DocumentError(_SETTING.sub("", str(error))) from None


def _read_in_a_process(content: bytes, suffix: str) -> JudgmentText:
    """PDFium is not thread-safe, and a file that crashes or stalls a reader must not take the site along.

    What the readers keep in their caches ends with the process, too.
    `Workers` is no use here: it would run the caller's own script again in the new process.
    """
    command = [sys.executable, "-P", "-m", __name__, suffix]
    try:
        reader = subprocess.run(command, input=content, capture_output=True, timeout=LIMITS.document_seconds)
    except subprocess.TimeoutExpired:
        raise DocumentError(f"reading it took over {LIMITS.document_seconds:g} s") from None
    if reader.returncode:
        raise DocumentError(
            reader.stdout.decode() if reader.returncode == REFUSED else "it crashed the reader"
        )
    return JudgmentText.model_validate_json(reader.stdout)


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(_read(sys.stdin.buffer.read(), sys.argv[1]).model_dump_json().encode())
    except DocumentError as refusal:
        sys.stdout.buffer.write(str(refusal).encode())
        sys.exit(REFUSED)
