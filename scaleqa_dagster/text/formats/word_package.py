"""The XML parts of a Word file, which is a ZIP archive.

python-docx's own opener would unpack every picture, and up to a gigabyte of a part that understates its size.
It also fails on files that Word opens: templates, Strict files, and those with macros or a lost picture.
"""

import posixpath
import re
import zipfile
from io import BytesIO
from typing import Any
from urllib.parse import unquote

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml

from scaleqa_dagster.errors import DocumentError

Element = Any  # lxml's.

DEEPEST_XML = 256  # libxml2's own limit.
# "Strict Open XML", which Word offers under Save As, has the usual elements in other namespaces.
STRICT_NAMESPACE = re.compile(rb'="http://purl\.oclc\.org/ooxml/(\w+)/')
USUAL_NAMESPACE = rb'="http://schemas.openxmlformats.org/\1/2006/'


class WordPackage:
    """A Word file's main document, and the parts that it links to."""

    def __init__(self, content: bytes, most_megabytes: float) -> None:
        """Open the archive, or raise DocumentError if it would unpack to more than the limit."""
        self._archive = zipfile.ZipFile(BytesIO(content))
        members = self._archive.infolist()
        if sum(member.file_size for member in members) > most_megabytes * 1e6:
            raise DocumentError(f"it unpacks to over {most_megabytes:g} MB (limits.file_megabytes)")
        self._members = {_part_name("/", member.filename): member for member in members}
        (self._main,) = self._targets("/", RELATIONSHIP_TYPE.OFFICE_DOCUMENT)

    def document(self) -> Element:
        """Parse the main document."""
        return self._parse(self._main)

    def related(self, relationship: str) -> list[Element]:
        """Parse the parts that the main document links to in this way."""
        return [self._parse(name) for name in self._targets(self._main, relationship)]

    def _targets(self, source: str, relationship: str) -> list[str]:
        folder, name = posixpath.split(source)
        listing = _part_name(folder, f"_rels/{name}.rels")
        links = [] if listing not in self._members and self._is_one_part() else self._parse(listing)
        targets = (link.attrib["Target"] for link in links if link.get("Type") == relationship)
        return list(dict.fromkeys(_part_name(folder, target) for target in targets))

    def _is_one_part(self) -> bool:
        """True if the file declares no styles or notes, so that it needs no list of links to them."""
        kinds = (each.get("ContentType", "") for each in self._parse("/[content_types].xml"))
        return sum("wordprocessingml" in kind for kind in kinds) <= 1

    def _parse(self, name: str) -> Element:
        member = self._members[name]
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("Word writes no other kind, and the others unpack without a bound")
        with self._archive.open(member) as packed:
            xml = packed.read(member.file_size)
        try:
            return parse_xml(STRICT_NAMESPACE.sub(USUAL_NAMESPACE, xml))
        except SyntaxError as error:
            if "Excessive depth" in str(error):
                raise DocumentError(f"its XML nests over {DEEPEST_XML} deep, which is the limit") from error
            raise


def _part_name(folder: str, path: str) -> str:
    """Give a part's absolute name in one spelling. Case does not count, and some archivers write `\\`."""
    return posixpath.normpath(posixpath.join(folder, unquote(path).replace("\\", "/"))).lower()
