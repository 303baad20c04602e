"""An HTML file's words as a browser shows them. Nothing is fetched and no script runs."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace

import css_inline
from PIL import ImageColor
from selectolax.lexbor import LexborHTMLParser, LexborNode

from scaleqa_dagster.errors import DocumentError, first_line
from scaleqa_dagster.text.formats.plain_text import read_text_file
from scaleqa_dagster.text.layout.flowing import FlowingDocument, list_number, table_row, without_reserved
from scaleqa_dagster.text.lines import REDACTED, TO_SUPERSCRIPT

Colour = tuple[int, ...]

UNSHOWN = re.compile(
    "head|title|script|style|template|noscript|noembed|noframes|iframe|object|svg|canvas|audio|video|dialog"
    "|nav|button|select|datalist|textarea"
)
BLOCK = re.compile(
    "p|div|h[1-6]|li|ul|ol|dl|dt|dd|blockquote|pre|center|address|section|article|main|header|footer|aside"
    "|table|caption|tr|td|th|hr|figure|figcaption|form|fieldset|details|summary"
)
# A table's rows and cells, and the blocks that stay open until their end tag.
CONTAINER_TAG = re.compile(
    r"<(/?)(t[rdh]|table|div|[uod]l|blockquote|pre|center|address|section|article|main|header|footer|aside"
    r"|figure|fieldset|details)[\s>]"
)
# XHTML may close these in their start tag. To an HTML parser, the rest of the page is then their content.
SELF_CLOSED = re.compile(r"(?i)<(title|script|style|textarea|iframe)(?:\s[^<>]*)?/>")
DEEPEST_NESTING = 5000
HIDING = re.compile(
    r"display:none|visibility:(?:hidden|collapse)|(?:opacity|font-size):0(?:\.0*)?(?:[a-z]*|%)"
)
LIST_STYLES = {"lower-alpha": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
NOTE_MARK = re.compile(r"[\[(]?(\d{1,3}|[ivx]{1,4}|\*)[\])]?")
SPACE = re.compile(r"[ \t\r\n\f]+")
SAME_COLOUR = 80  # The distance in RGB within which text cannot be told from its ground.


@dataclass(frozen=True)
class _Style:
    """What text inherits from the elements around it."""

    colour: Colour = (0, 0, 0)
    ground: Colour | None = None
    preformatted: bool = False
    raised: bool = False


@dataclass
class _Open:
    """An element whose children are being read. A row gathers cells, and a cell its own paragraphs."""

    node: LexborNode
    style: _Style
    following: LexborNode | None
    cells: list[list[str]] = field(default_factory=list)
    count: int = 0


def read_web_page(content: bytes) -> FlowingDocument:
    """Read the visible paragraphs, tables and linked footnotes of an HTML file."""
    written = SELF_CLOSED.sub("", read_text_file(content))
    _check_nesting(written)
    try:
        # The style sheets are applied to the elements, since a class is the usual way to hide one.
        markup = css_inline.inline(written, link_tags="remove", media_type="screen")
    except css_inline.InlineError as error:
        raise DocumentError(f"the page's style sheet cannot be read ({first_line(error)})") from error
    root = LexborHTMLParser(markup).body
    reader = _Reader()
    if root:
        reader.find_notes(root)
        reader.document.paragraphs = reader.read(root, skipped=_site_furniture(root))
    return reader.document


def _check_nesting(markup: str) -> None:
    """Refuse a page whose blocks nest too deep. An HTML parser's time grows with the square of the depth."""
    depth, tables = 0, [0]  # The depth of each open table, whose cells end whatever was left open in them.
    for closes, name in CONTAINER_TAG.findall(markup.lower()):
        if name in ("tr", "td", "th"):
            depth = tables[-1] or depth
        elif closes and name == "table":
            depth = tables.pop() - 1 if tables[-1] else depth
        elif closes:
            depth = max(depth - 1, tables[-1])
        elif (depth := depth + 1) > DEEPEST_NESTING:
            raise DocumentError(f"its blocks nest over {DEEPEST_NESTING:,} deep, which is the limit")
        elif name == "table":
            tables.append(depth)


def _site_furniture(root: LexborNode) -> set[int]:
    """A site's banner, side bar and footer: those that lie outside its main content."""
    content = root.css("main, article, [role=main]")
    around = "header, footer, aside"
    inside = {node.mem_id for each in content for node in each.css(around)}
    return {node.mem_id for node in root.css(around) if content} - inside


class _Reader:
    def __init__(self) -> None:
        self.document = FlowingDocument()
        self._notes: dict[int, tuple[str, LexborNode]] = {}  # By the link that leads to each.

    def find_notes(self, root: LexborNode) -> None:
        """A footnote is the block, further down, to which a link of only a number leads."""
        waiting: dict[str, tuple[LexborNode, str]] = {}
        targets: dict[int, tuple[str, LexborNode]] = {}
        for node in root.css("[id], a"):
            names = (node.attributes.get("id"), node.attributes.get("name"))
            link = next((waiting.pop(name) for name in names if name in waiting), None)
            if link and (block := _enclosing_block(node)):
                # A link in a table of contents has no words before it.
                if link[0].prev or (link[0].parent and not BLOCK.fullmatch(link[0].parent.tag or "")):
                    targets[link[0].mem_id] = link[1], block
            elif "#" in (address := node.attributes.get("href") or "") and (
                mark := NOTE_MARK.fullmatch(node.text(strip=True))
            ):
                waiting[address.partition("#")[2]] = node, mark[1]
        shared = Counter(block.mem_id for _, block in targets.values())
        self._notes = {link: note for link, note in targets.items() if shared[note[1].mem_id] == 1}

    def read(self, root: LexborNode, skipped: set[int], *, in_note: bool = False) -> list[str]:
        """The paragraphs under an element. This is no recursion, since old pages nest tags very deep."""
        outputs: list[list[list[str]]] = [[[]]]  # For each open cell, the pieces of each paragraph.
        stack = [_Open(root, _styled(root, _Style()), root.child)]
        while stack:
            top = stack[-1]
            if (node := top.following) is None:
                self._close(stack.pop(), stack, outputs)
                continue
            top.following, tag = node.next, node.tag or ""
            pieces = outputs[-1][-1]
            if node.is_text_node:
                pieces.append(self._shown(without_reserved(node.text_content or ""), top.style))
            elif not node.is_element_node or node.mem_id in skipped or _is_hidden(node):
                self.document.redacted |= node.is_element_node and _is_struck(node)
            elif tag == "br":
                pieces.append("\n")
            elif node.mem_id in self._notes and not in_note:
                mark, block = self._notes.pop(node.mem_id)
                skipped.add(block.mem_id)
                pieces.append(self.document.add_note(mark, self._note_words(mark, block)))
            else:
                if tag in ("td", "th") and top.node.tag == "tr":
                    outputs.append([[]])
                elif BLOCK.fullmatch(tag) and not _is_only_a_number(pieces):
                    outputs[-1].append([_ItemNumber(_item_number(node, top))] if tag == "li" else [])
                stack.append(_Open(node, _styled(node, top.style), node.child))
        return _joined(outputs[0])

    def _close(self, element: _Open, stack: list[_Open], outputs: list[list[list[str]]]) -> None:
        tag = element.node.tag or ""
        if tag in ("td", "th") and stack and stack[-1].node.tag == "tr":
            stack[-1].cells.append(_joined(outputs.pop()))
        elif BLOCK.fullmatch(tag):
            outputs[-1] += [*([paragraph] for paragraph in table_row(element.cells)), []]

    def _note_words(self, mark: str, block: LexborNode) -> str:
        node: LexborNode | None = block
        while node:
            if node.is_element_node and _is_hidden(node):
                return ""
            node = node.parent
        words = " ".join(self.read(block, set(), in_note=True)).strip(" \n\xa0↩↑\ufe0e")
        own_mark = f"{re.escape(mark)}|{re.escape(mark.translate(TO_SUPERSCRIPT))}"
        return words if block.tag == "li" else re.sub(rf"^[\[(]?(?:{own_mark})(?!\d)[\]).]?", "", words)

    def _shown(self, text: str, style: _Style) -> str:
        if style.ground and text.strip() and math.dist(style.colour, style.ground) < SAME_COLOUR:
            self.document.redacted = True
            return text.replace(text.strip(), REDACTED)
        text = text if style.preformatted else SPACE.sub(" ", text)
        return text.translate(TO_SUPERSCRIPT) if style.raised else text


class _ItemNumber(str):
    """A list item's number, which waits for the item's first paragraph."""


def _is_only_a_number(pieces: list[str]) -> bool:
    return bool(pieces) and isinstance(pieces[0], _ItemNumber) and not any(map(str.strip, pieces[1:]))


def _joined(paragraphs: list[list[str]]) -> list[str]:
    return ["".join(pieces) for pieces in paragraphs if not _is_only_a_number(pieces)]


def _item_number(item: LexborNode, parent: _Open) -> str:
    style = _declarations(parent.node).get("list-style-type", "")
    if parent.node.tag != "ol" or style == "none":
        return "" if style == "none" else "• "
    given = item.attributes.get("value") or (not parent.count and parent.node.attributes.get("start")) or ""
    parent.count = int(given) if given.isdecimal() and len(given) < 6 else parent.count + 1
    return (
        list_number(parent.count, LIST_STYLES.get(style) or parent.node.attributes.get("type") or "1") + ". "
    )


def _enclosing_block(node: LexborNode | None) -> LexborNode | None:
    while node and not BLOCK.fullmatch(node.tag or ""):
        node = node.parent
    return node if node and node.tag in ("p", "li", "div", "dd", "aside") else None


def _declarations(node: LexborNode) -> dict[str, str]:
    style = (node.attributes.get("style") or "").lower().replace("!important", "")
    return {
        name.strip(): value.strip() for name, _, value in (each.partition(":") for each in style.split(";"))
    }


def _is_hidden(node: LexborNode) -> bool:
    return (
        bool(UNSHOWN.fullmatch(node.tag or ""))
        or _is_struck(node)
        or "hidden" in node.attributes
        or node.attributes.get("role") == "navigation"
        or any(HIDING.fullmatch(f"{name}:{value}") for name, value in _declarations(node).items())
    )


def _is_struck(node: LexborNode) -> bool:
    return (
        node.tag in ("del", "s", "strike") or "line-through" in (node.attributes.get("style") or "").lower()
    )


def _styled(node: LexborNode, style: _Style) -> _Style:
    declared, attributes = _declarations(node), node.attributes
    colour = _colour(declared.get("color") or attributes.get("color") or attributes.get("text"))
    ground = declared.get("background-color") or declared.get("background") or attributes.get("bgcolor")
    if ground and ground not in ("none", "transparent", "inherit"):
        style = replace(style, ground=_colour(ground))  # None for a picture, against which text may show.
    return replace(
        style,
        colour=colour or style.colour,
        preformatted=style.preformatted
        or node.tag == "pre"
        or declared.get("white-space", "").startswith("pre"),
        raised=style.raised or node.tag == "sup",
    )


def _colour(written: str | None) -> Colour | None:
    try:
        return ImageColor.getrgb(written)[:3] if written and not written.startswith("rgba") else None
    except ValueError:
        return None
