import pytest

from scaleqa_dagster.text.completeness import illegible_pages
from scaleqa_dagster_tests.text.examples import CAPTION, PAGES

ARGUED = "Fictional v. Imaginary.\n\nInvented.—The suit was wrongly dismissed.\n\nCur. adv. vult.\n\n"
OPINION = "May 1, 1901. Madeup C.J.—\n\nThe notice was good. The appeal is dismissed.\n\n"


@pytest.mark.parametrize(
    ("written", "warning"),
    [
        (ARGUED, "stops before its judgment"),
        (ARGUED.replace("Cur", "Gur") + "May 1, 1901. Madeup C.J.—", "stops before its judgment"),
        (CAPTION + "\nA. Fictional, J.", "stops before its judgment"),
        ("\n".join(PAGES[:2]), "stops before its order"),
        (ARGUED + OPINION + "Unreal J.—", "stops before its last opinion"),
        (ARGUED + OPINION, None),
        (ARGUED + OPINION + "Unreal J.—I agree.\n\n1901.\n\nMadeup C.J.", None),
        ("\n".join(PAGES), None),
        (CAPTION + "\nThe application is refused.", None),
        ("A note on the law of rent, which is no judgment.", None),
    ],
    ids=range(10),
)
def test_a_text_that_stops_early_is_warned_of(read_text, written, warning):
    assert read_text(written).warnings == ([warning] if warning else [])


@pytest.mark.parametrize(
    ("pages", "named"), [([2, 5], "2 and 5"), (list(range(1, 10)), "1, 2, 3, 4, 5 and 4 more")]
)
def test_illegible_pages_are_named(pages, named):
    assert illegible_pages(pages) == [f"could not be read on pages {named}"]
