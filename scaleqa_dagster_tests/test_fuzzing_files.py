"""Each kind of file that users bring, damaged at random, is read or refused with a cause.

`--fuzz N` tries N times as many.
"""

import json
import re
import zipfile
from contextlib import suppress
from io import BytesIO

import pytest

from scaleqa_dagster.assets.casebase.own_questions import read_own_questions
from scaleqa_dagster.drafts.heading import as_a_draft
from scaleqa_dagster.drafts.reading import LIMITS
from scaleqa_dagster.drafts.report import check_text
from scaleqa_dagster.drafts.table import table_of_authorities
from scaleqa_dagster.errors import DocumentError, UserError
from scaleqa_dagster.research.drafts import open_collection
from scaleqa_dagster.retrieval.query.files import LabelledQuery, Query, read_queries
from scaleqa_dagster.retrieval.translation.glossary import read_glossary
from scaleqa_dagster.text.editing import OPINION, editable
from scaleqa_dagster.text.reading import read_content
from scaleqa_dagster_tests.drafts.test_checking import DRAFT
from scaleqa_dagster_tests.test_fuzzing import PIECES, SIGNS, WHOLE, is_quadratic
from scaleqa_dagster_tests.text.formats.test_word import STYLES, paragraph, repacked, run, word_file

ODD = [*"\0\x01\x02\x1b\x1c\r\x85\xa0\u2028\ufeff\ufffe\ufdd1", "9" * 5000]
JSON = r'{|}|[|]|"|:|,|null|true|NaN|1e999|-0|\ud800|\u0000|"id": |"query": | NOT |*|/3|~|\"'
TERMS = 'English|Sinhala|Tamil|sep=|"|,|;|\t|ඇප|ය|්|பிணை|க்|ம்|bail|??'
QUOTING = "“|”|‘|...|. . .|[sic]|[A]|held that |(supra)|ibid.|Kolambatenna |Halpandeniya v. Malwenna"
MARKS = [OPINION, "[^1]", "[^*]", "\n[^1]: ", "\n[^2] (page 9): ", "\n[^1] (page 0): ", "[REDACTED]"]
MARKUP = (
    "<p>|</p>|<div>|</div>|<table>|<tr>|<td>|</table>|<ol start=²>|<ol type=I start=999>|<li value=٣>|<li>|"
    "<sup>|<pre>|<a href='#n'>1</a>|<a name=n>|<p id=n>|<main>|<footer>|<svg>|<select>|<frameset>|<!--|-->|"
    "<style>|</style>|@media |p{|}|&#0;|&#1;|&#12;|&#xfdd1;7&#xfdd2;|&#xd800;|<font color=rgb(999%,0,0)>|"
    "<b style='background:hsl(1,1%,1%)'>|<b bgcolor=#1 color>"
)
WORD = (
    '<w:p/>|<w:r/>|<w:tr/>|<w:tr><w:tc/></w:tr>|<w:pPr/>|<w:del/>|<w:shd/>|<w:color w:val="000000"/>|<w:br/>|'
    '<w:footnoteReference w:id="7"/>|<w:endnoteReference/>|<w:lvl/>|<w:lvl w:ilvl="1"/>|<w:ilvl w:val="x"/>|'
    '<w:basedOn w:val="Heir"/>|<w:t>\ufdd19\ufdd2</w:t>|<w:t/>|<!-- -->|<?a b?>|<wp:extent/>|<w:vanish/>'
)


def damaged(text, pieces, chance, boundary=r"\b"):
    """The text with pieces put in, or in place of what lies between two boundaries, at a few places."""
    for _ in range(chance.randint(1, 4)):
        places = [0, *(match.end() for match in re.finditer(boundary, text)), len(text)]
        first = chance.randrange(len(places) - 1)
        written = "".join(chance.choices(pieces, k=chance.randint(0, 5)))
        text = text[: places[first]] + written + text[places[first + chance.randrange(2)] :]
    return text


def saved(text, chance):
    """The text in an encoding that editors write, and now and then cut short."""
    content = text.encode(chance.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"]), "replace")
    return content[: chance.randrange(len(content) + 1)] if chance.random() < 0.1 else content


def assert_sound(text):
    assert not set(text.text) & set("\0\x01\x02\ufffe")
    assert all(0 <= note.start <= note.end <= len(text.text) for note in text.footnotes)
    assert all(0 <= (note.anchor or 0) <= len(text.text) for note in text.footnotes)
    assert text.page_starts == sorted(text.page_starts)


@pytest.mark.parametrize(
    "read",
    [
        lambda path: read_queries(path, Query),
        lambda path: read_queries(path, LabelledQuery),
        read_own_questions,
    ],
    ids=["queries", "labelled queries", "own questions"],
)
def test_a_file_of_queries_loses_none_or_is_refused_by_name(read, seeds, tmp_path):
    entry = {
        "query": "an open act of ouster",
        "relevant": ["a.txt"],
        "sources": [{"file": "a", "quote": "b"}],
    }
    lines = [json.dumps({"id": number} | entry) for number in range(3)]
    for chance in seeds(100):
        text = chance.choice(["\n".join(lines), f"[{','.join(lines)}]"])
        text = damaged(
            text, chance.choice([JSON.split("|") + ODD, PIECES]), chance, chance.choice([r"\b", r"[a-z] "])
        )
        (tmp_path / "asked.json").write_bytes(saved(text, chance))
        try:
            entries = read(tmp_path / "asked.json")
        except UserError as refusal:
            assert "asked.json" in str(refusal) and len(str(refusal)) < 600
        else:
            whole = (tmp_path / "asked.json").read_bytes().replace(b"\0", b"")
            assert len(entries) >= whole.count(b'{"id":')


def test_a_glossary_gives_plain_words_or_is_refused_by_name(seeds, tmp_path):
    table = 'English,Sinhala,Tamil\nright of way,පාර අයිතිය; ඇප,பாதை உரிமை\n"bail, bond",ඇපය,பிணை\n'
    for chance in seeds(100):
        text = damaged(table, TERMS.split("|") * 3 + SIGNS + ODD, chance, r"[,\n ]")
        (tmp_path / "terms.csv").write_bytes(saved(text, chance))
        try:
            glossary = read_glossary(tmp_path / "terms.csv")
        except UserError as refusal:
            assert "terms.csv" in str(refusal) and len(str(refusal)) < 600
        else:
            run = re.split(r"[\s,;]+", text.strip())
            for entry in glossary.find(run):
                assert 0 <= entry.start < entry.end and entry.english
                assert not set("".join(entry.english)) & set('"*()/\n')


def test_a_corrected_text_reads_back_the_same_when_it_is_corrected_again(seeds):
    form = editable(read_content(WHOLE.encode(), ".txt", LIMITS))
    for chance in seeds(50):
        with suppress(DocumentError):
            content = saved(damaged(form, MARKS * 4 + SIGNS + ODD, chance), chance)
            assert_sound(text := read_content(content, ".txt", LIMITS))
            again = read_content(editable(text).encode(), ".txt", LIMITS)
            assert re.findall(r"\w{5,}", again.text) == re.findall(r"\w{5,}", text.text)


def test_a_web_page_is_read_or_refused(seeds):
    page = "<p>It is so.<a href='#n'>1</a> <ol><li>It is <b>dismissed</b>.</ol><p id=n>1. 78 NLR 231.</p>"
    for chance in seeds(200):
        with suppress(DocumentError):
            content = saved(damaged(page, MARKUP.split("|") * 2 + SIGNS + ODD, chance, "[> ]"), chance)
            assert_sound(read_content(content, ".html", LIMITS))


@pytest.fixture(scope="module")
def word_draft():
    """A small Word file with a list, a table, a footnote and hidden words."""
    item = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>'
    content = word_file(
        paragraph("It is so.", '<w:r><w:footnoteReference w:id="7"/></w:r>', properties=item),
        f"<w:tbl><w:tr><w:tc>{paragraph('Before', run('none', '<w:vanish/>'))}</w:tc></w:tr></w:tbl>",
        notes=f'<w:footnote w:id="7">{paragraph("78 NLR 231.")}</w:footnote>',
    )
    # The template's own styles are most of its size, and of the time to read it.
    own_styles = re.compile(rb"(?s)(<w:styles [^>]*>).*(?=</w:styles>)")
    return repacked(content, lambda name, xml: (name, own_styles.sub(rb"\1" + STYLES.encode(), xml)))


def test_a_word_file_with_odd_xml_is_read_or_refused(word_draft, seeds):
    def change(name, xml):
        if name == f"word/{part}.xml":
            return name, damaged(xml.decode(), WORD.split("|"), chance, r"<w:\w+>|/>")
        return name, xml

    for chance in seeds(100):
        part = chance.choice(["document", "document", "footnotes", "styles", "numbering"])
        with suppress(DocumentError):
            assert_sound(read_content(repacked(word_draft, change), ".docx", LIMITS))


def test_a_word_file_with_a_damaged_byte_is_read_whole_or_refused(word_draft, seeds):
    packed = repacked(word_draft, compression=zipfile.ZIP_DEFLATED)
    expected, directory = read_content(packed, ".docx", LIMITS), zipfile.ZipFile(BytesIO(packed)).start_dir
    for chance in seeds(100):
        content = bytearray(packed)
        content[chance.randrange(chance.choice([0, directory]), len(packed))] = chance.randrange(256)
        with suppress(DocumentError):
            assert read_content(bytes(content), ".docx", LIMITS) == expected


@pytest.fixture
def check(library):
    """Checks a draft in this process, since starting its reader takes longer than the check."""
    collection = open_collection(library)
    return lambda content: check_text(collection, as_a_draft(read_content(content, ".txt", LIMITS)))


def test_a_draft_is_checked_or_refused(check, seeds):
    for chance in seeds(20):
        with suppress(DocumentError):
            report = check(
                saved(damaged(DRAFT.decode(), QUOTING.split("|") * 4 + PIECES + ODD, chance), chance)
            )
            for each in report.quotations:
                assert all(0 <= one.start <= one.end <= len(each.as_written) for one in each.differences)
            assert zipfile.is_zipfile(BytesIO(table_of_authorities(report)))


def test_a_drafts_time_grows_in_step_with_a_repeated_piece(check, seeds):
    def check_with(written):
        with suppress(DocumentError):
            check(DRAFT + written.encode())

    units = [
        "".join(chance.choices(QUOTING.split("|") * 4 + PIECES, k=chance.randint(1, 3)))
        for chance in seeds(4)
    ]
    assert [unit for unit in units if is_quadratic(check_with, unit)] == []
