"""Fictional statutes, typed or printed as the Government Printer sets them."""

from textwrap import wrap

from scaleqa_dagster.legislation.parsing import parse_statute
from scaleqa_dagster.legislation.reading import read_statute_text
from scaleqa_dagster.settings import Limits
from scaleqa_dagster_tests.pdfs import FONT, pdf_bytes

TITLE = "Kite Flying Act, No. 91 of 2031"
FRONT = [
    "[Certified on 3rd of March, 2031]",
    "AN ACT TO REGULATE THE FLYING OF KITES",
    "BE it enacted by the Parliament of the Democratic Socialist Republic of Sri Lanka as follows:-",
]
SECTIONS = [
    ("Short title", f"This Act may be cited as the {TITLE}."),
    (
        "Kites to be licensed by the Warden of the district",
        "(1) No person shall fly a kite of more than two metres in span unless he holds a licence which was "
        "issued to him by the Warden of the district in which the kite is to be flown.\n"
        "(2) A licence shall be in force for one year, and may be renewed by the Warden on payment "
        "of the fee "
        "which is prescribed for a kite of that span.",
    ),
    (
        "Duties of a flyer",
        "A person who flies a kite shall-\n"
        "(a) keep it at a distance of fifty metres from any line that carries electricity; and\n"
        "(b) bring it to the ground before sunset on the day on which it was raised.",
    ),
    (
        "Offences",
        "A person who contravenes any provision of this Act shall be guilty of an offence, and shall on "
        "conviction by a Magistrate be liable to a fine not exceeding five thousand rupees, and the kite in "
        "respect of which the offence was committed shall be forfeited to the State.",
    ),
]


def read(content, suffix=".txt"):
    content = content.encode() if isinstance(content, str) else content
    return parse_statute(read_statute_text(content, suffix, Limits()))


def sections_of(statute):
    return [(section.heading, section.text) for section in statute.sections]


def paragraphs(sections=SECTIONS, front=FRONT):
    """Each paragraph with the note beside it, if any."""
    numbered = [
        (None if at else heading, text if at else f"{number}. {text}")
        for number, (heading, words) in enumerate(sections, 1)
        for at, text in enumerate(words.split("\n"))
    ]
    return [*((None, text) for text in front), *numbered]


def typed(sections=SECTIONS, front=FRONT, width=80):
    """Text with each heading on the line above its section."""
    blocks = [[*filter(None, [note]), *wrap(text, width)] for note, text in paragraphs(sections, front)]
    return "\n\n".join("\n".join(block) for block in blocks)


def amending(*clauses, title="Kite Flying (Amendment) Act, No. 92 of 2033"):
    """An amending Act whose sections, from the second, are the clauses."""
    sections = [
        ("Short title", f"This Act may be cited as the {title}."),
        *(("Change", each) for each in clauses),
    ]
    front = ["[Certified on 9th of May, 2033]", f"AN ACT TO AMEND THE {TITLE.upper()}", FRONT[2]]
    return read(typed(sections, front))


def printed(items, rows_a_page=14, title=TITLE, note_size=8, columns=1):
    """A PDF with running headers, and with notes on the right of odd pages and the left of even ones.

    An item is a note and a paragraph. A note that starts with a quotation mark stands inside the measure.
    """
    rows = []
    for note, text in items:
        is_inner = bool(note) and note.startswith("“")
        lines = wrap(text, 34 if is_inner or columns > 1 else 50, break_on_hyphens=False)
        rows += [(None if at else note, line, is_inner) for at, line in enumerate(lines)]
        rows += [(None, "", False)] * max(1, len(wrap(note or "", 14)) - len(lines))
    each = rows_a_page * columns
    pages = [rows[at : at + each] for at in range(0, len(rows), each)]

    def draw(number, page):
        def on(canvas):
            canvas.setFont(FONT, 10)
            canvas.drawString(190, 800, title)
            canvas.drawString(420 if number % 2 else 160, 800, str(number))
            notes = []
            for at, (note, line, is_inner) in enumerate(page):
                column, y = at // rows_a_page, 760 - 12 * (at % rows_a_page)
                left = 160 if columns == 1 else 95 + 205 * column
                canvas.drawString(left + 80 * is_inner, y, line)
                outer = (450 if number % 2 else 80) if columns == 1 else (15, 510)[column]
                notes += [(left if is_inner else outer, y, note)] if note else []
            canvas.setFont(FONT, note_size)
            for x, y, note in notes:
                for at, line in enumerate(wrap(note, 14)):
                    canvas.drawString(x, y - 1.2 * note_size * at, line)

        return on

    return pdf_bytes(
        lambda cover: cover.drawString(190, 700, title.upper()), *map(draw, range(1, 999), pages)
    )
