"""A Word (.docx) file as it reads with tracked changes accepted, and hidden or struck-out text left out."""

import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.settings import Limits
from scaleqa_dagster.text.formats.word_package import Element, WordPackage
from scaleqa_dagster.text.layout.flowing import FlowingDocument, list_number, table_row, without_reserved
from scaleqa_dagster.text.limits import check_length, check_page_count
from scaleqa_dagster.text.lines import REDACTED, TO_SUPERSCRIPT, normalise

Look = dict[str, Element]  # A run's properties, by name.

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # How a .doc begins, and a .docx with a password.
DELETED = ("del", "moveFrom")
LEFT_OUT = ("vanish", "strike", "dstrike")
PROPERTIES = (*LEFT_OUT, "vertAlign", "caps", "color", "highlight", "shd")
CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
NUMBER_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
LARGE_PICTURE = 15 * 914_400**2  # Square inches, in Word's units. A crest or a signature is smaller.
# What zipfile, lxml and the reader raise for a damaged file.
DAMAGE = (zipfile.BadZipFile, zlib.error, LookupError, TypeError, ValueError, SyntaxError, EOFError)


def read_word(content: bytes, limits: Limits) -> FlowingDocument:
    """Read a .docx file's paragraphs, tables, text boxes, footnotes and endnotes."""
    if content.startswith(COMPOUND_FILE):
        raise DocumentError("the file is password-protected, or is an old .doc: save it again as .docx")
    try:
        return _Reader(WordPackage(content, limits.file_megabytes)).read(limits)
    except (*DAMAGE, AttributeError, RuntimeError, OSError) as error:
        raise DocumentError("the file is corrupt, or is not a Word document") from error


class _Reader:
    def __init__(self, package: WordPackage) -> None:
        self._body = package.document().body
        self._result = FlowingDocument()
        self._package = package
        self._styles = _by_id(self._related("STYLES"), "style", "styleId")
        numbering = self._related("NUMBERING")
        self._lists = _by_id(numbering, "num", "numId")
        self._list_formats = _by_id(numbering, "abstractNum", "abstractNumId")
        self._notes = {
            "footnoteReference": _by_id(self._related("FOOTNOTES"), "footnote", "id"),
            "endnoteReference": _by_id(self._related("ENDNOTES"), "endnote", "id"),
        }
        self._note_counts: Counter[str] = Counter()
        self._counts: dict[str, dict[int, int]] = {}
        self._started: set[tuple[str, int]] = set()
        self._inherited, self._look_of_styles = cache(self._find_in_styles), cache(self._find_look)

    def read(self, limits: Limits) -> FlowingDocument:
        # Counted first, since reading is far slower.
        for length in accumulate(map(_length, self._body.iter(_path("t"), _path("p")))):
            check_length(length, limits.characters)
        breaks = ('descendant::w:br[@w:type="page"]', "descendant::w:lastRenderedPageBreak")
        check_page_count(1 + max(len(self._body.xpath(kind)) for kind in breaks), limits.pages)
        self._result.paragraphs = self._blocks(self._body)
        edges = self._related("HEADER") + self._related("FOOTER")
        heads = (normalise(text) for edge in edges for text in self._blocks(edge))
        self._result.running_heads = [head for head in dict.fromkeys(heads) if head and not head.isdigit()]
        sizes = self._body.xpath("descendant::wp:extent[..//pic:pic]")
        if any(int(size.get("cx")) * int(size.get("cy")) > LARGE_PICTURE for size in sizes):
            self._result.warnings.append("has large pictures, which were not read")
        if self._body.xpath("descendant::w:altChunk"):
            self._result.warnings.append("has an embedded document, which was not read")
        return self._result

    def _related(self, kind: str) -> list[Element]:
        return self._package.related(getattr(RELATIONSHIP_TYPE, kind))

    def _children(self, parent: Element, *names: str) -> Iterator[Element]:
        """The nearest descendants of these names, through links, fields, insertions and content controls."""
        for child in parent:
            name = _name(child)
            if name in DELETED or (name == "tr" and child.find(_path("trPr/del")) is not None):
                self._result.redacted |= bool("".join(child.itertext()).strip())
            elif name in names:
                yield child
            elif name != "Fallback" and not name.endswith("Pr"):  # A fallback repeats a text box.
                yield from self._children(child, *names)

    def _blocks(self, parent: Element) -> list[str]:
        paragraphs: list[str] = []
        carried = ""
        for block in self._children(parent, "p", "tr"):
            if _name(block) == "tr":
                paragraphs += table_row([self._blocks(cell) for cell in self._children(block, "tc")])
                continue
            boxes: list[str] = []
            style, runs = _value(block.find(_path("pPr/pStyle"))), self._children(block, "r")
            text = carried + "".join(self._run(run, self._look(run, style), block, boxes) for run in runs)
            paragraphs += boxes
            if any(block.find(_path(f"pPr/rPr/{name}")) is not None for name in DELETED):
                carried = text  # The paragraph's own end was deleted, so it joins the next.
            else:
                number, carried = self._number(block), ""
                paragraphs.append(f"{number} {text.lstrip()}" if number and text.strip() else text)
        return [*paragraphs, carried]

    def _run(self, run: Element, look: Look, paragraph: Element, boxes: list[str]) -> str:
        if any(_is_on(look.get(name)) for name in LEFT_OUT):
            self._result.redacted |= any(text.text for text in run.iter(qn("w:t")))
            return ""
        text = ""
        for child in run:
            name = _name(child)
            if name == "t":
                text += self._as_shown(without_reserved(child.text or ""), look, paragraph)
            elif name in self._notes:
                return text + self._note(child)
            elif name in CHARACTERS:
                text += CHARACTERS[name]
            elif name != "rPr":
                boxes += [each for box in self._children(child, "txbxContent") for each in self._blocks(box)]
        return text

    def _as_shown(self, text: str, look: Look, paragraph: Element) -> str:
        if text.strip() and self._is_blacked_out(look, paragraph):
            self._result.redacted = True
            return text.replace(text.strip(), REDACTED)
        if _value(look.get("vertAlign")) == "superscript":
            return text.translate(TO_SUPERSCRIPT)
        return text.upper() if _is_on(look.get("caps")) else text

    def _is_blacked_out(self, look: Look, paragraph: Element) -> bool:
        colour = _value(look.get("color")) or "auto"
        if _value(look.get("highlight")) == "black":
            return colour == "auto" or _is_dark(colour)
        if (shading := look.get("shd")) is not None:
            return _is_dark(shading.get(qn("w:fill"))) and (colour == "auto" or _is_dark(colour))
        # On a dark paragraph or cell, Word shows text of automatic colour in white: that is a heading.
        return _is_dark(colour) and any(
            _is_dark(ground.get(qn("w:fill")))
            for owner, name in ((paragraph, "pPr"), (paragraph.getparent(), "tcPr"))
            # Properties come first. Looking further would go through the whole body for each run.
            if _name(owner[0]) == name
            for ground in owner[0].iterchildren(_path("shd"))
        )

    def _note(self, reference: Element) -> str:
        kind = _name(reference)
        # Taken out, so that a note which cites itself ends.
        note = self._notes[kind].pop(reference.get(qn("w:id")), None)
        if note is None:
            return ""
        if reference.get(qn("w:customMarkFollows")) in ("1", "true"):
            mark = "*"
        else:
            self._note_counts[kind] += 1
            mark = list_number(self._note_counts[kind], "i" if kind == "endnoteReference" else "1")
        return self._result.add_note(mark, " ".join(self._blocks(note)))

    def _find_in_styles(self, style_id: str | None, path: str) -> Element:
        for _ in range(20):  # Styles may be based on one another in a ring.
            if (style := self._styles.get(style_id)) is None:
                break
            if (found := style.find(_path(path))) is not None:
                return found
            style_id = _value(style.find(_path("basedOn")))
        return None

    def _look(self, run: Element, paragraph_style: str | None) -> Look:
        """A run's properties: its own, or else its style's, or else its paragraph's style's."""
        own = {_name(each): each for properties in run.iterchildren(_path("rPr")) for each in properties}
        return self._look_of_styles(paragraph_style, _value(own.get("rStyle"))) | own

    def _find_look(self, *style_ids: str | None) -> Look:
        found = ((name, self._inherited(each, f"rPr/{name}")) for each in style_ids for name in PROPERTIES)
        return {name: element for name, element in found if element is not None}

    def _paragraph_value(self, paragraph: Element, path: str) -> str | None:
        style = _value(paragraph.find(_path("pPr/pStyle")))
        return _value(paragraph.find(_path(path))) or _value(self._inherited(style, path))

    def _number(self, paragraph: Element) -> str:
        """The number or bullet that Word puts before a paragraph, by which other judgments cite it."""
        list_id = self._paragraph_value(paragraph, "pPr/numPr/numId")
        if list_id is None or (instance := self._lists.get(list_id)) is None:
            return ""
        format_id = _value(instance.find(_path("abstractNumId"))) or ""
        definitions = [each for each in (self._list_formats.get(format_id), instance) if each is not None]
        levels = {
            int(level.get(qn("w:ilvl"))): level for each in definitions for level in each.iter(qn("w:lvl"))
        }
        depth = int(self._paragraph_value(paragraph, "pPr/numPr/ilvl") or 0)
        if depth not in levels:
            return ""

        def setting(level: int, name: str) -> str:
            return _value(levels[level].find(_path(name))) or ""

        if setting(depth, "numFmt") == "bullet":
            return "•"
        counts = {level: count for level, count in self._counts.get(format_id, {}).items() if level <= depth}
        counts[depth] = counts[depth] + 1 if depth in counts else int(setting(depth, "start") or 1)
        restart = instance.find(f'{qn("w:lvlOverride")}[@{qn("w:ilvl")}="{depth}"]/{qn("w:startOverride")}')
        if restart is not None and (list_id, depth) not in self._started:
            counts[depth] = int(_value(restart) or 1)
        self._started.add((list_id, depth))
        self._counts[format_id] = counts
        number = setting(depth, "lvlText")
        for level in levels:
            style, count = setting(level, "numFmt"), counts.get(level, int(setting(level, "start") or 1))
            written = list_number(count, NUMBER_STYLES.get(style, "1")).zfill(
                2 if style == "decimalZero" else 1
            )
            number = number.replace(f"%{level + 1}", "" if style == "none" else written)
        return without_reserved(number)


@cache
def _path(steps: str) -> str:
    return "/".join(qn(f"w:{step}") for step in steps.split("/"))


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _length(element: Element) -> int:
    """The characters of a piece of text, or the one that ends a paragraph."""
    return 1 if element.tag == _path("p") else len(element.text or "")


def _by_id(roots: list[Element], name: str, attribute: str) -> dict[str | None, Element]:
    return {each.get(qn(f"w:{attribute}")): each for root in roots for each in root.findall(_path(name))}


def _value(element: Element) -> str | None:
    return None if element is None else element.get(qn("w:val"))


def _is_on(switch: Element) -> bool:
    return switch is not None and _value(switch) not in ("0", "false", "off")


def _is_dark(colour: str | None) -> bool:
    return colour is not None and len(colour) == 6 and max(colour.lower()[::2]) < "5"
