"""A draft checked against the sample, by the command, the site and the Python API."""

import gc
import logging
import sys
import textwrap
import zipfile
from base64 import b64decode
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import docx
import pytest
from selectolax.lexbor import LexborHTMLParser

from scaleqa_dagster.api import Library, UserError
from scaleqa_dagster.drafts.reading import LARGEST_DRAFT
from scaleqa_dagster.home.people import removal_file
from scaleqa_dagster_tests.fictional import ARGUMENT, SCRIPT
from scaleqa_dagster_tests.pdfs import pdf_bytes
from scaleqa_dagster_tests.text.formats.test_word import paragraph, word_file
from scaleqa_dagster_tests.web.visiting import visit

SAMPLE_DRAFT = Path(__file__).parents[2] / "docs" / "sample-draft.txt"
DRAFT = SAMPLE_DRAFT.read_bytes()


def statuses(report):
    return [each["status"] for each in report["authorities"] + report["quotations"]]


def test_the_sample_draft(published, site, tmp_path):
    (report,) = published.lines("check", SAMPLE_DRAFT, "--json", "--table", tmp_path / "table.docx")
    assert statuses(report) == ["found", "miscited", "unknown", "exact", "altered", "not found"]
    overruled, miscited, _ = report["authorities"]
    assert "overruled" in overruled["cautions"][0]
    assert "hereby overruled" in overruled["caution_passages"][0]["passage"]["text"]
    assert miscited["suggestion"] == "SC/APPEAL/901/2010"
    assert [(each["draft"], each["original"]) for each in report["quotations"][1]["differences"]] == [
        ("can", "cannot")
    ]
    assert report["omitted"][0]["contrary"] and "Udumulla" in report["omitted"][0]["name"]
    assert "2 quotations were not checked" in report["notes"][0]
    assert site.post("/api/check", content=DRAFT).json() == report

    table = docx.Document(tmp_path / "table.docx")
    cases, statutes = ([[cell.text for cell in row.cells] for row in each.rows][1:] for each in table.tables)
    assert cases[0] == ["1", "Ambagaspitiya v. Kirindiwela", "[1994] 2 Sri LR 901", "para. 5"]
    assert statutes == [["1", "Prescription Ordinance", "3"]]
    assert any("SC/APPEAL/901/2010" in comment.text for comment in table.comments)
    assert (
        "exists already"
        in published("check", SAMPLE_DRAFT, "--table", tmp_path / "table.docx", exit_code=1).err
    )


def test_nothing_unknown_is_called_false(published):
    printed = " ".join(published("check", SAMPLE_DRAFT).out.split())
    assert "mean only that this collection cannot confirm it" in printed
    assert not any(word in printed.lower() for word in ("invented", "fabricat", "does not exist", "false"))


def test_a_pdf_and_a_word_file_give_what_the_text_does(library):
    text = DRAFT.decode()
    lines = "\n".join(textwrap.fill(line, 90) for line in text.splitlines())
    for content in pdf_bytes(lines), word_file(*map(paragraph, text.split("\n\n"))):
        report = library.check(content).model_dump()
        assert statuses(report) == ["found", "miscited", "unknown", "exact", "altered", "not found"]


def test_words_of_counsel_or_of_another_case_are_pointed_out(library):
    argued = ARGUMENT.removeprefix("Counsel submitted that ")
    draft = (
        f"It is submitted that in SC Appeal No. 990/2023, decided on 05.06.2024, it was held that “{argued}” "
        "And in Halpandeniya v. Malwenna, SC Appeal No. 901/2010, it was held that "
        "“the measure of a prescriptive servitude is the use by which it was acquired”."
    )
    counsels, misplaced = library.check(
        f"Submissions\n\nIt is the law in this country that promises bind.\n\n{draft}".encode()
    ).quotations
    assert counsels.status == "exact" and "not be the court's own words" in counsels.cautions[0]
    assert misplaced.status == "not found" and misplaced.passage.file == "sc_appeal_906_2021.txt"


def test_the_page_shows_the_difference_and_keeps_a_drafts_text_as_text(site):
    draft = DRAFT.replace(b"a whole generation", SCRIPT.encode())
    page = LexborHTMLParser(site.post("/check", files={"file": ("a.txt", draft)}, data={"text": ""}).text)
    assert [each.text() for each in page.css("#quotations blockquote :is(del, ins)")] == ["can", "cannot"]
    assert SCRIPT in page.css_first("#quotations").text() and not page.css("#quotations script")
    table = b64decode(page.css_first("a[download]").attributes["href"].partition(",")[2])
    assert len(docx.Document(BytesIO(table)).tables[0].rows) == 4
    pasted = site.post("/check", files={"file": ("", b"")}, data={"text": DRAFT.decode()})
    assert "1 found, 1 miscited, 1 unknown" in pasted.text


def test_a_removed_judgment_is_neither_quoted_nor_named(own):
    library = Library(own.root)
    file = removal_file(library.home, library.judgment("sc_appeal_904_2017.txt").key)
    file.parent.mkdir(parents=True)
    file.write_text("{}")
    quoting = "In Udumulla (supra) it was held that “that confuses the means of knowledge with knowledge”."
    report = library.check(DRAFT + quoting.encode()).model_dump_json()
    assert not any(each in report for each in ("overruled", "sc_appeal_904", "sc-appeal-904"))


def zip_of(name, content):
    with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


def deeply_nested():
    with (
        zipfile.ZipFile(BytesIO(word_file(paragraph("Deep")))) as source,
        zipfile.ZipFile(file := BytesIO(), "w") as copy,
    ):
        for name in source.namelist():
            copy.writestr(
                name,
                source.read(name).replace(b"<w:body>", b"<w:body>" + b"<w:sdt>" * 5000 + b"</w:sdt>" * 5000),
            )
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "the file is empty"),
        (lambda: b"a" * (LARGEST_DRAFT + 1), "it is over the limit of 20 MB"),
        (lambda: zip_of("word/document.xml", bytes(LARGEST_DRAFT + 1)), "it unpacks to over 20 MB"),
        (deeply_nested, "its XML nests over 256 deep, which is the limit"),
        (
            lambda: b"Subject: Submissions\r\nMIME-Version: 1.0\r\n\r\nIt is sub=\r\nmitted",
            "it is a web archive or an e-mail, so save it as .docx, PDF or text",
        ),
        (lambda: rb"{\rtf1 Submissions}", "it is in Rich Text Format, so save it as .docx, PDF or text"),
        (
            lambda: b"See Silva v. Perera 15 NLR 65. " * 1001,
            "it has over 1,000 citations, which is the limit",
        ),
    ],
)
def test_what_cannot_be_checked_is_refused_with_its_cause(library, content, cause):
    with pytest.raises(UserError) as refusal:
        library.check(content())
    assert str(refusal.value) == f"Cannot check the draft: {cause}."


def test_the_site_takes_a_large_body_only_for_a_draft(site):
    assert site.post("/api/retained", content=bytes(600_000)).status_code == 413
    assert site.post("/api/check", content=bytes(LARGEST_DRAFT + 20_000)).status_code == 413
    assert "Choose a file" in site.post("/check", files={"file": ("", b"")}).text


@pytest.mark.slow
def test_a_leading_case_is_listed_only_if_it_is_on_the_point_and_not_cited(own):
    own("run", "--until", "authority_index")
    point = (
        "It is submitted that a co-owner cannot prescribe under section 3 of the Prescription Ordinance "
        "without an open act of ouster, and none has been shown here."
    )
    elsewhere = "It is submitted that a pilot must be paid for every vessel that he boards at night. " * 2

    def omitted(draft):
        return " ".join(each.name for each in Library(own.root).check(draft.encode()).omitted)

    assert "Halpandeniya" in omitted(point)
    assert "Halpandeniya" not in omitted(f"{point} See Halpandeniya v. Malwenna.")
    assert omitted(elsewhere) == ""


_watchers = []
sys.addaudithook(lambda event, arguments: [watch(event, arguments) for watch in _watchers])


@contextmanager
def watching():
    """Collect each file that this process opens for writing, and each connection that it makes."""
    seen = []

    def watch(event, arguments):
        writes = event == "open" and arguments[2] & 3 and not isinstance(arguments[0], int)
        if (writes and "__pycache__" not in str(arguments[0])) or event in (
            "socket.connect",
            "tempfile.mkstemp",
        ):
            seen.append((event, arguments))

    _watchers.append(watch)
    try:
        yield seen
    finally:
        _watchers.remove(watch)


@pytest.mark.slow
def test_a_draft_is_not_stored_logged_sent_or_remembered(own, server, tmp_path, monkeypatch, caplog, capfd):
    own("run", "--until", "authority_index")
    with (own.root / "scaleqa.toml").open("a") as settings:
        settings.write(f"llm = {{model = 'any', base_url = '{server.url}'}}\n")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.chdir(scratch)
    caplog.set_level(logging.DEBUG)
    site, secret = visit(own), "zq" + "x" * 3 + "v"
    paragraphs = DRAFT.decode().replace("Kirindiwela", secret.title()).replace("silence", secret)
    paragraphs = paragraphs.replace("Prescription Ordinance", f"{secret.title()} Ordinance").split("\n\n")
    # Over the size at which an upload is usually spooled to disk.
    with zipfile.ZipFile(file := BytesIO(word_file(*map(paragraph, paragraphs))), "a") as archive:
        archive.writestr("padding", bytes(2_000_000))
    del paragraphs

    def files():
        return {
            path: path.stat().st_mtime_ns for root in (own.root, scratch) for path in [root, *root.rglob("*")]
        }

    before = files()
    with watching() as seen:
        assert secret in site.post("/check", files={"file": ("draft.docx", file.getvalue())}).text
    assert (seen, server.requests, files()) == ([], [], before)
    assert secret not in (caplog.text + "".join(capfd.readouterr())).lower()

    gc.collect()
    kept = [each for holder in gc.get_objects() for each in gc.get_referents(holder)]
    kept += [each for holder in kept if type(holder) in (dict, tuple) for each in gc.get_referents(holder)]
    assert [
        each for each in kept if type(each) is str and each is not secret and secret in each.lower()
    ] == []
