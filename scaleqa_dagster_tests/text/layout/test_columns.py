import random
import textwrap
from itertools import zip_longest

import pytest

from scaleqa_dagster_tests.pdfs import FONT, Scan, draw_lines
from scaleqa_dagster_tests.text.examples import CAPTION, body, caption, paragraphs

PROSE = [
    "The tenant took the shop on a monthly rent and paid it for nine years without fail, until the roof fell "
    "in during the rains and the landlord refused to mend it at his own cost.",
    "A notice to quit was then sent by post to an address that the tenant had left long before, and it came "
    "back unopened to the office of the lawyer who had drawn it up for the landlord, where it lay for a year "
    "among other papers that nobody had the leisure to read or the wit to throw away.",
    "No action lies on a notice that was never served, and the judge was right to say so in the plain words "
    "that he chose for the purpose at the end of a long trial.",
]


def columns(count=2, width=42):
    lines = [line for paragraph in PROSE for line in (*textwrap.wrap(paragraph, width), "")][:-1]
    height = -(-len(lines) // count)
    return [lines[start : start + height] for start in range(0, len(lines), height)]


def set_in(sides, *, by_row=False, top=780, offset=0):
    def draw(canvas):
        cells = [(row, side, line) for side, lines in enumerate(sides) for row, line in enumerate(lines)]
        for row, side, line in sorted(cells) if by_row else cells:
            draw_lines(canvas, line, left=50 + side * 500 / len(sides), top=top - 15 * row - side * offset)

    return draw


@pytest.mark.parametrize(
    "page",
    [set_in(columns()), set_in(columns(), offset=7), Scan(set_in(columns())), set_in(columns(3, 29))],
    ids=["two", "out of step", "scanned", "three"],
)
def test_each_column_is_read_to_its_end(read, page):
    assert paragraphs(read(page)) == PROSE


@pytest.mark.parametrize("seed", range(8))
def test_columns_of_any_width_drawn_in_any_order_on_any_page(read, seed):
    chance = random.Random(seed)
    page = set_in(columns(2, chance.randint(34, 44)), by_row=seed % 2)
    assert read(*[""] * chance.randint(0, 3), page).text.split() == " ".join(PROSE).split()


def test_a_caption_a_header_and_a_footnote_stay_out_of_the_columns(read):
    def draw(canvas):
        first, second = columns()
        draw_lines(canvas, CAPTION + "\nA. Fictional, J.")
        set_in([[first[0] + "^1^", *first[1:]], second], top=600)(canvas)
        draw_lines(canvas, "^1^ 78 NLR 231.", left=50, top=70, size=8)
        draw_lines(canvas, "1", left=50, top=30)

    text = read(draw)
    assert (caption(text), paragraphs(text)[1:]) == (CAPTION, PROSE)
    assert [text.text[note.start : note.end] for note in text.footnotes] == ["78 NLR 231."]


def test_columns_in_a_text_file(read_text):
    rows = (f"{first:<48}{second}" for first, second in zip_longest(*columns(), fillvalue=""))
    assert paragraphs(read_text("\n".join(rows))) == PROSE


def test_a_table_is_read_row_by_row(read):
    items = [
        f"rent of the shop for the {month} month" for month in ("first", "second", "third", "fourth", "last")
    ]
    sums = [f"Rs. {number},000 paid" for number in range(1, 6)]
    assert read(set_in([items, sums])).text.split() == " ".join(map("{} {}".format, items, sums)).split()


def test_a_table_of_prose_keeps_each_cell_whole_and_each_row_together(read):
    cells = [textwrap.wrap(paragraph, 42) for paragraph in (*PROSE, PROSE[0])]
    height = len(cells[1]) + 1
    page = set_in([cells[0] + [""] * (height - len(cells[0])) + cells[2], [*cells[1], "", *cells[3]]])
    assert read(page).text.split() == " ".join([*PROSE, PROSE[0]]).split()


WRAPPED = "\n".join(textwrap.wrap(PROSE[1], 80))


def word_by_word(canvas, shift):
    for row, line in enumerate(WRAPPED.split("\n")):
        for nudge in (0, shift):
            left = 60 + nudge
            for word in line.split():
                draw_lines(canvas, word + " ", left=left, top=780 - 15 * row)
                left += canvas.stringWidth(word + " ", FONT, 10)


@pytest.mark.parametrize("shift", [0, 0.3, 1])
@pytest.mark.parametrize(
    "again",
    [
        lambda canvas, shift: [
            draw_lines(canvas, WRAPPED + "\n" * 3, left=60 + n * shift / 2) for n in range(3)
        ],
        lambda canvas, shift: [word_by_word(canvas, 0), draw_lines(canvas, WRAPPED, top=780 + shift)],
        lambda canvas, shift: [word_by_word(canvas, 0), draw_lines(canvas, "A notice", left=60 + shift)],
        word_by_word,
    ],
    ids=["page", "shadow", "two words", "line"],
)
def test_overprinted_text_is_read_once(read, again, shift):
    assert body(read(lambda canvas: again(canvas, shift))) == PROSE[1]


def test_a_schedule_keeps_each_quantity_with_its_penalty(read):
    drugs = ["-do-", "", ""] * 3
    amounts = [
        line
        for n in (5, 3, 1)
        for line in (f"from {n}0 grammes of the drug up to", "less than", "100 grammes")
    ]
    fines = [
        line
        for n in (5, 3, 1)
        for line in (
            "a fine of not more than the sum",
            f"of {n} lakhs or a term in prison",
            "of either description",
        )
    ]
    text = read(set_in([drugs, amounts, fines])).text
    assert text.index("50 grammes") < text.index("5 lakhs") < text.index("30 grammes") < text.index("3 lakhs")
