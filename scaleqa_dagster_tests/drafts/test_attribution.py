"""Finding a draft's citations and quotations, and tying the one to the other."""

import pytest

from scaleqa_dagster.drafts.citations import find_draft_citations
from scaleqa_dagster.drafts.heading import as_a_draft
from scaleqa_dagster.drafts.places import Places
from scaleqa_dagster.drafts.quotations import find_draft_quotations
from scaleqa_dagster.settings import Limits
from scaleqa_dagster.text.reading import read_content
from scaleqa_dagster_tests.text.formats.test_word import paragraph, word_file

WORDS = "the keeper of a lighthouse is not bound to trim the lamp by day"
TOWER, REEF = "Thoduwawa v. Harbour Master [1987] 1 Sri LR 955", "Galmaduwa v. Pilotage Board 45 NLR 901"
OPENING = f"It is submitted that the law was settled in {REEF} and has not changed since then.\n\n"


def text_of(written):
    return as_a_draft(read_content(written.encode(), ".txt", Limits()))


def with_footnotes(body, *notes):
    runs = [
        f'<w:r><w:footnoteReference w:id="{piece}"/></w:r>' if at % 2 else piece
        for at, piece in enumerate(body.split("^"))
    ]
    notes = "".join(
        f'<w:footnote w:id="{at}">{paragraph(note)}</w:footnote>' for at, note in enumerate(notes, 1)
    )
    return read_content(word_file(paragraph(*runs), notes=notes), ".docx", Limits())


def quotations(text):
    return [
        (
            text.text[each.start : each.end].rstrip("."),
            each.attribution,
            each.cases and each.cases[0].name.split()[0],
        )
        for each in find_draft_quotations(text, find_draft_citations(text))
    ]


@pytest.mark.parametrize(
    ("written", "case"),
    [
        (f"In {TOWER} it was held that “{WORDS}”.", "Thoduwawa"),
        (f'In {TOWER}, Kandavel J. said at p. 960:\n\n"{WORDS}."', "Thoduwawa"),
        (f"In {TOWER} the rule is put as being that '{WORDS}', and rightly.", "Thoduwawa"),
        (f"In {TOWER} the rule is put as being that ‘{WORDS}’ and rightly.", "Thoduwawa"),
        (
            f"In {TOWER} the Court observed as follows:\n\n{WORDS.capitalize()}.\n\nThat is enough.",
            "Thoduwawa",
        ),
        (f"It is trite that “{WORDS}” ({TOWER}).", "Thoduwawa"),
        (f"It is trite that “{WORDS}” (emphasis added) - per Kandavel J. in {TOWER}.", "Thoduwawa"),
        (f"His Lordship went on to say that “{WORDS}”. In {TOWER} the point did not arise.", "Galmaduwa"),
        (f"See also {TOWER}. But in Galmaduwa (supra) it was held that “{WORDS}”.", "Galmaduwa"),
    ],
)
def test_a_quotation_is_tied_to_its_case(written, case):
    ((words, attribution, name),) = quotations(text_of(OPENING + written))
    assert (words.lower(), attribution, name) == (WORDS, "case", case)


@pytest.mark.parametrize(
    "lead_in",
    [
        "Section 5 of the Lighthouse Ordinance provides that",
        f"The Court in {TOWER} construed section 5 of the Lighthouse Ordinance, which reads:",
        "PW1 stated in cross-examination that",
        "Clause 7 of the agreement marked P3 says that",
        "The learned District Judge held that",
        f"Relying on {TOWER}, the learned District Judge held that",
        "Professor Wade, in his book on the subject, writes that",
        "The appellant's counsel has submitted that",
    ],
)
def test_other_peoples_words_are_not_taken_for_a_cases(lead_in):
    ((_, attribution, _),) = quotations(text_of(f"{OPENING}{lead_in} “{WORDS}”."))
    assert attribution != "case"


def test_footnotes_give_a_name_its_citation_and_a_quotation_its_source():
    text = with_footnotes(
        f"It is submitted that Thoduwawa v. Harbour Master^1^ applies. The rule is that “{WORDS}”.^2^ "
        f"The reason is that “{WORDS}”.^3^ It is also true that “{WORDS}”.^4^",
        "[1987] 1 Sri LR 955.",
        f"{REEF} at 903.",
        "Ibid, at 904.",
        "Above (n 1) at 960.",
    )
    assert [each.as_written for each in find_draft_citations(text)] == [TOWER, REEF]
    assert [each[1:] for each in quotations(text)] == [("case", "Galmaduwa")] * 2 + [("case", "Thoduwawa")]
    assert Places(text).at(text.text.index(REEF)).footnote == "2"


def test_short_forms_join_their_case_and_the_drafts_own_case_is_no_authority():
    text = text_of(
        f"In the Supreme Court\n\nSC Appeal No. 980/2024\n\nAmbagaspitiya v. Kirindiwela\n\n{OPENING}"
        "The order in SC Appeal No. 980/2024 dated "
        "01.02.2024 cites Galmaduwa v. Pilotage Board (supra), 45 N.L.R. 901 "
        "and Galmaduwa v. Pilotage Board 54 NLR 901."
    )
    assert [each.references for each in find_draft_citations(text)] == [["45 NLR 901"], ["54 NLR 901"]]


def test_a_draft_that_is_signed_by_counsel_is_not_all_caption():
    opening, rest = WORDS.split(" by ")[0], "by day"
    text = text_of(
        f"IN THE SUPREME COURT\nSC Appeal No. 980/2024\n\nIt is submitted that in Thoduwawa v. "
        f"Harbour Master⁷ it was held:\n{opening}\n{rest}.\nCounsel:\nA. Fictional"
    )
    assert quotations(text) == [(WORDS, "case", "Thoduwawa")]
    assert [each.as_written for each in find_draft_citations(text)] == ["Thoduwawa v. Harbour Master"]


def test_a_list_inside_a_paragraph_does_not_renumber_the_draft():
    text = text_of(
        "1. The first point is short.\n\n2. The second point has grounds:\n\n"
        "1. The lamp was out.\n\n3. The third is last."
    )
    assert [Places(text).at(text.text.index(word)).paragraph for word in ("first", "lamp", "third")] == [
        "1",
        "2",
        "3",
    ]
