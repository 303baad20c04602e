import re
import zipfile
from io import BytesIO

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster_tests.text.examples import CAPTION, caption, paragraphs

W = nsdecls("w") + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, properties=""):
    content = "".join(each if "<" in each else run(each) for each in runs)
    return f"<w:p><w:pPr>{properties}</w:pPr>{content}</w:p>"


def word_file(*blocks, notes="", styles="", numbering="", header=""):
    document = docx.Document()
    for parent, children in (document.element.body, "".join(blocks)), (document.styles.element, styles):
        parent.extend(parse_xml(f"<w:body {W}>{children}</w:body>"))
    document.part.numbering_part.element.extend(parse_xml(f"<w:body {W}>{numbering}</w:body>"))
    document.sections[0].header.paragraphs[0].text = header
    blob = f"<w:footnotes {W}>{notes}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, blob, document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(file := BytesIO())
    return file.getvalue()


def repacked(content, change=lambda name, xml: (name, xml), compression=zipfile.ZIP_STORED):
    """A Word file in which `change` has given each part its name and content."""
    file = BytesIO()
    with zipfile.ZipFile(BytesIO(content)) as source, zipfile.ZipFile(file, "w", compression) as copy:
        for name in source.namelist():
            copy.writestr(*change(name, source.read(name)))
    return file.getvalue()


def replacing(pattern, replacement):
    return lambda name, xml: (name, re.sub(pattern, replacement, xml))


def test_a_judgment_with_its_caption_header_and_footnote(read_file):
    mark = '<w:r><w:footnoteReference w:id="7"/></w:r>'
    content = word_file(
        *map(paragraph, CAPTION.split("\n")),
        paragraph("A. Fictional, J."),
        paragraph("The rule in Naga", "lingam v. de Mel", mark, " applies."),
        paragraph("The appeal is dismissed."),
        notes=f'<w:footnote w:id="7">{paragraph("<w:r><w:footnoteRef/></w:r>", " 78 NLR 231.")}</w:footnote>',
        header="SC Appeal 901/2099",
    )
    text = read_file("a.docx", content)
    assert caption(text) == CAPTION
    assert paragraphs(text) == [
        "A. Fictional, J.",
        "The rule in Nagalingam v. de Mel applies.",
        "The appeal is dismissed.",
    ]
    [note] = text.footnotes
    assert (note.mark, text.text[note.start : note.end]) == ("1", "78 NLR 231.")
    assert text.text[: note.anchor].endswith("de Mel")
    assert (text.running_heads, text.redacted_pages, text.warnings) == (["SC Appeal 901/2099"], [], [])


STYLES = (
    '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:styleId="Heir"><w:basedOn w:val="Secret"/></w:style>'
)


@pytest.mark.parametrize(
    ("middle", "shown", "redacted"),
    [
        ("<w:del><w:r><w:delText>not </w:delText></w:r></w:del>", "", True),
        (f"<w:moveFrom>{run('not ')}</w:moveFrom>", "", True),
        (f"<w:ins><w:del>{run('not ')}</w:del></w:ins>", "", True),
        (run("not ", "<w:vanish/>"), "", True),
        (run("not ", "<w:strike/>"), "", True),
        (run("not ", "<w:dstrike/>"), "", True),
        (run("now ", '<w:strike w:val="false"/>'), "now ", False),
        (run("not ", '<w:rStyle w:val="Heir"/>'), "", True),
        (run("not ", '<w:highlight w:val="black"/>') * 2, "[REDACTED] ", True),
        (run("not ", '<w:shd w:fill="000000"/>'), "[REDACTED] ", True),
        (run("now ", '<w:rStyle w:val="Heir"/><w:vanish w:val="0"/>'), "now ", False),
        (run("now ", '<w:color w:val="FFFFFF"/><w:highlight w:val="black"/>'), "now ", False),
        (run("now ", '<w:highlight w:val="yellow"/>'), "now ", False),
        (f"<w:ins>{run('now ')}</w:ins>", "now ", False),
        (
            f"<w:sdt><w:sdtContent><w:hyperlink>{run('now ')}</w:hyperlink></w:sdtContent></w:sdt>",
            "now ",
            False,
        ),
        ("<w:r><w:instrText>PAGEREF x</w:instrText></w:r>", "", False),
    ],
)
def test_only_what_word_shows_is_read(read_file, middle, shown, redacted):
    text = read_file("a.docx", word_file(paragraph("It is ", middle, "so."), styles=STYLES))
    assert (text.text, bool(text.redacted_pages)) == (f"It is {shown}so.", redacted)


def test_paragraphs_keep_the_numbers_that_word_gives_them(read_file):
    def level(depth, style, pattern):
        form = f'<w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{pattern}"/>'
        return f'<w:lvl w:ilvl="{depth}">{form}</w:lvl>'

    numbering = (
        f'<w:abstractNum w:abstractNumId="90">{level(0, "decimal", "%1.")}{level(1, "lowerRoman", "(%2)")}'
        '</w:abstractNum><w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>'
    )
    item = '<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="90"/></w:numPr>'
    blocks = [paragraph("it is so.", properties=item.format(depth)) for depth in (0, 1, 1, 0, 1)]
    text = read_file("a.docx", word_file(*blocks, numbering=numbering))
    assert [each.split()[0] for each in text.text.split("\n\n")] == ["1.", "(i)", "(ii)", "2.", "(i)"]


def test_tables_and_text_boxes_are_read_once(read_file):
    def row(*cells, properties=""):
        inside = "".join(f"<w:tc>{''.join(map(paragraph, cell))}</w:tc>" for cell in cells)
        return f"<w:tr><w:trPr>{properties}</w:trPr>{inside}</w:tr>"

    box = f"<w:txbxContent>{paragraph('SC Appeal No. 901/2099')}</w:txbxContent>"
    both = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    drawing = f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>"
    rows = [
        row(["Before"], [":"], ["A. Fictional, J.", "B. Imaginary, J."]),
        row(["Counsel"], [":"], ["Struck Out"], properties="<w:del/>"),
        row(["Decided on"], [":"], ["04.11.2099"]),
    ]
    content = word_file(paragraph(drawing), f"<w:tbl>{''.join(rows)}</w:tbl>", paragraph("It is dismissed."))
    assert caption(read_file("a.docx", content)).split("\n") == [
        "SC Appeal No. 901/2099",
        "Before : A. Fictional, J.",
        "B. Imaginary, J.",
        "Decided on : 04.11.2099",
    ]


PLAIN = word_file(paragraph("The appeal is dismissed.", '<w:r><w:br w:type="page"/></w:r>'))
NOTED = word_file(
    paragraph(
        "It is ", run("not ", '<w:rStyle w:val="Heir"/>'), "so.", '<w:r><w:footnoteReference w:id="7"/></w:r>'
    ),
    notes=f'<w:footnote w:id="7">{paragraph("78 NLR 231.")}</w:footnote>',
    styles=STYLES,
)
LOST_PICTURE = f'<Relationship Id="lost" Type="{RELATIONSHIP_TYPE.IMAGE}" Target="../NULL"/></Relationships>'
AS_SAVED = {
    "strict": replacing(rb"schemas.openxmlformats.org/(?!package)(\w+)/2006", rb"purl.oclc.org/ooxml/\1"),
    "template": replacing(rb"document\.main\+xml", b"template.main+xml"),
    "macros": replacing(rb'"[^"]+document\.main', b'"application/vnd.ms-word.document.macroEnabled.main'),
    "lost picture": replacing(b"</Relationships>", LOST_PICTURE.encode()),
    "absolute links": replacing(b'Target="(?=styles|footnotes)', b'Target="/word/'),
    "zipped again": lambda name, xml: (name.replace("/", "\\").title(), xml),
}


@pytest.mark.parametrize("form", AS_SAVED)
def test_each_form_of_word_file_gives_the_same_text(read_file, form):
    content = repacked(NOTED, AS_SAVED[form])
    assert content != repacked(NOTED)
    assert read_file("a.docx", content).text == "It is so.\n\n78 NLR 231."


def test_only_a_file_of_one_part_may_lack_its_list_of_links(read_file):
    unlinked = repacked(NOTED, lambda name, xml: (name.replace("document.xml.rels", "lost"), xml))
    with pytest.raises(DocumentError, match="corrupt"):
        read_file("a.docx", unlinked)
    alone = repacked(unlinked, replacing(rb'<Override PartName="/word/(?!document)[^>]*>', b""))
    assert read_file("a.docx", alone).text.startswith("It is ")


def test_a_picture_with_no_size_is_damage_and_no_crash(read_file):
    picture = f"<w:r><wp:inline {nsdecls('wp', 'pic')}><wp:extent/><pic:pic/></wp:inline></w:r>"
    with pytest.raises(DocumentError, match="corrupt"):
        read_file("a.docx", word_file(paragraph("It is so.", picture)))


def understated(content):
    """A Word file whose archive says that its footnotes hold ten bytes."""
    size = content.rindex(b"PK\x01\x02", 0, content.rindex(b"word/footnotes.xml")) + 24
    return content[:size] + (10).to_bytes(4, "little") + content[size + 4 :]


@pytest.mark.parametrize(
    ("content", "limits", "reason"),
    [
        (b"PK", {}, "corrupt"),
        (PLAIN[:5000], {}, "corrupt"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), {}, "password-protected"),
        (word_file(), {}, "no text"),
        (PLAIN, {"pages": 1}, "2 pages"),
        (PLAIN, {"characters": 10}, "limit of 10 characters"),
        (PLAIN, {"file_megabytes": 0.1}, "unpacks to over 0.1 MB"),
        (repacked(PLAIN, replacing(b"<w:body>", b"<w:body>" + b"<w:sdt>" * 300)), {}, "nests over 256 deep"),
        (understated(NOTED), {}, "corrupt"),
        (repacked(NOTED, compression=zipfile.ZIP_BZIP2), {}, "corrupt"),
        (repacked(NOTED, replacing(b'Target="footnotes', b'Target="lost')), {}, "corrupt"),
    ],
    ids=[
        "no archive",
        "cut short",
        "locked",
        "blank",
        "pages",
        "characters",
        "size",
        "deep",
        "understated",
        "bzip2",
        "lost notes",
    ],
)
def test_a_bad_word_file_is_refused_with_its_cause(read_file, content, limits, reason):
    with pytest.raises(DocumentError, match=reason):
        read_file("a.docx", content, **limits)
