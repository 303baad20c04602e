"""One fictional Act in every layout gives the same sections."""

from io import BytesIO
from textwrap import wrap

import docx
import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scaleqa_dagster_tests.commands import ACT
from scaleqa_dagster_tests.legislation.statutes import (
    FRONT,
    SECTIONS,
    TITLE,
    paragraphs,
    printed,
    read,
    sections_of,
    typed,
)
from scaleqa_dagster_tests.pdfs import FONT, pdf_bytes


def flat(sections):
    return [(heading, " ".join(text.split())) for heading, text in sections]


@settings(derandomize=True, max_examples=15, deadline=None)
@given(rows=st.integers(9, 45), note_size=st.sampled_from([8, 10]))
def test_notes_and_headers_stay_out_of_the_text_wherever_the_pages_break(rows, note_size):
    statute = read(printed(paragraphs(), rows, note_size=note_size), ".pdf")
    assert sections_of(statute) == SECTIONS
    assert statute.warnings == []


def test_a_section_has_the_page_on_which_it_starts():
    statute = read(printed(paragraphs(), rows_a_page=14), ".pdf")
    assert [section.page for section in statute.sections] == [2, 2, 3, 3]


def test_two_columns_with_notes_on_their_outer_sides():
    statute = read(printed(paragraphs(), rows_a_page=28, columns=2), ".pdf")
    assert flat(sections_of(statute)) == flat(SECTIONS)


def test_a_quoted_section_keeps_its_own_note_and_number():
    new = "3. A Warden shall keep a register of the licences that he has issued in each year."
    items = [
        *paragraphs(SECTIONS[:1]),
        (
            "Insertion of section 3",
            "2. The following new section is hereby inserted immediately after section 2 of the "
            "Balloons Act, "
            "No. 90 of 2030, and shall have effect as section 3 of that Act:-",
        ),
        ("“Register of licences.", f"{new}”."),
        ("Sinhala text", "3. In the event of any inconsistency the Sinhala text shall prevail."),
    ]
    statute = read(printed(items, rows_a_page=40), ".pdf")
    assert [section.heading for section in statute.sections] == [
        "Short title",
        "Insertion of section 3",
        "Sinhala text",
    ]
    (amendment,) = statute.amendments
    assert (amendment.new_section.heading, amendment.new_section.text) == ("Register of licences", new[3:])


def test_a_printed_web_page_whose_notes_touch_the_numbers():
    def page(canvas):
        y = 780
        for number, (heading, text) in enumerate(SECTIONS, 1):
            canvas.setFont(FONT, 10)
            note = wrap(heading, 18)
            left = 72 + max(canvas.stringWidth(line) for line in note)
            for at, line in enumerate(note):
                canvas.drawString(70, y - 13 * at, line)
            canvas.setFont(FONT, 12)
            canvas.drawString(left, y - 2, f"{number}.")
            canvas.setFont(FONT, 10)
            for at, line in enumerate(wrap(text, 62)):
                canvas.drawString(left + (0 if at else 16), y - 2, line)
                y -= 13
            y -= 26

    assert flat(sections_of(read(pdf_bytes(page), ".pdf"))) == flat(SECTIONS)


def test_an_editors_footnote_is_kept_out_of_the_sentence_that_it_interrupts():
    first = (
        f"1. This Act may be cited as the {TITLE}.\n2. A Warden* shall keep a register of all the "
        "kites that are flown\n"
        "* See the Wardens Act, under which he is appointed."
    )
    section = read(pdf_bytes(first, "in his district."), ".pdf").sections[1]
    assert section.text == "A Warden* shall keep a register of all the kites that are flown in his district."
    assert section.footnotes == ["* See the Wardens Act, under which he is appointed."]


def test_a_scan():
    page = pypdfium2.PdfDocument(printed(paragraphs(), rows_a_page=50))[1]
    scan = BytesIO()
    page.render(3, grayscale=True).to_pil().save(scan, "PDF", resolution=216)
    statute = read(scan.getvalue(), ".pdf")
    assert statute.ocr_pages == [1]
    assert [section.heading for section in statute.sections] == [heading for heading, _ in SECTIONS]
    assert statute.sections[3].text == SECTIONS[3][1]


def test_pages_that_a_file_holds_twice_are_read_once():
    document = pypdfium2.PdfDocument(content := printed(paragraphs()))
    document.import_pages(pypdfium2.PdfDocument(content))
    document.save(doubled := BytesIO())
    assert sections_of(read(doubled.getvalue(), ".pdf")) == SECTIONS


def test_words_typed_onto_a_page_are_warned_of():
    def page(canvas):
        for at, line in enumerate(typed().splitlines()):
            canvas.drawString(40, 800 - 14 * at, line)
        canvas.freeTextAnnotation("or after dark", "/Helv 9 Tf", Rect=(40, 20, 200, 40))

    assert read(pdf_bytes(page), ".pdf").warnings == [
        "has words typed onto page 1 as annotations, which were not read"
    ]


@pytest.mark.parametrize("width", [45, 80, 1000])
@pytest.mark.parametrize("save", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
def test_text_with_headings_above_the_sections(width, save):
    statute = read(save(typed(width=width)))
    assert sections_of(statute) == SECTIONS
    assert {section.page for section in statute.sections} == {None}


@pytest.mark.parametrize(
    "form", ["{number}. {heading}.—{text}", "{number}. {heading}\n\n{text}", "{heading}. {number}. {text}"]
)
def test_text_with_headings_beside_the_numbers(form):
    body = [
        form.format(number=number, heading=heading, text=text.replace("\n", "\n\n"))
        for number, (heading, text) in enumerate(SECTIONS, 1)
    ]
    assert sections_of(read("\n\n".join([*FRONT, *body]))) == SECTIONS


def test_a_header_in_text_that_lost_its_pages():
    text = typed().replace("unless he", f"unless\n\n{TITLE}      2\n\nhe")
    assert TITLE + "  " in text
    assert flat(sections_of(read(text))) == flat(SECTIONS)


@pytest.mark.parametrize("in_table", [False, True])
def test_word(in_table):
    document = docx.Document()
    table = document.add_table(0, 2) if in_table else None
    for note, text in paragraphs():
        if table:
            cells = table.add_row().cells
            cells[0].text, cells[1].text = note or "", text
        else:
            for each in filter(None, [note, text]):
                document.add_paragraph(each)
    document.save(content := BytesIO())
    assert sections_of(read(content.getvalue(), ".docx")) == SECTIONS


def test_a_web_page():
    rows = "".join(
        f"<tr><td>{note or ''}{'.' * bool(note)}</td><td><p>{text}</p></td></tr>"
        for note, text in paragraphs()
    )
    assert sections_of(read(f"<nav>Home</nav><table>{rows}</table>", ".html")) == SECTIONS


def test_a_converters_paragraph_for_each_printed_line_keeps_the_headings():
    page = "".join(f"<p>{line}</p>" for line in ACT.read_text(encoding="utf-8").splitlines())
    expected = sections_of(read(ACT.read_bytes(), ".txt"))
    assert flat(sections_of(read(page.encode(), ".html"))) == flat(expected)
