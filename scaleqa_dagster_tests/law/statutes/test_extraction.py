import pytest

from scaleqa_dagster.law.statutes.extraction import find_statutes

NEW_CODE = "Code of Criminal Procedure Act"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("under Section 296 read with section 32 of the Penal Code", {"Penal Code": ["296", "32"]}),
        ("section 331 (1) of the Code of Criminal\nProcedure Act No. 15 of 1979", {NEW_CODE: ["331(1)"]}),
        ("s. 5 of the Criminal Procedure Code Act No. 15 of 1979", {NEW_CODE: ["5"]}),
        ("Articles 12(1) and 126 of the Constitution", {"Constitution": ["12(1)", "126"]}),
        ("The Constitution is supreme. Article 4 (d) says so.", {"Constitution": ["4(d)"]}),
        ("The Constitution, unlike Article 9 of the Covenant, is silent.", {"Constitution": []}),
        (
            "section 54A (d) of the Poison, Opium and Dangerous Drugs Act",
            {"Poisons, Opium and Dangerous Drugs Ordinance": ["54A(d)"]},
        ),
        ("the Penal Code (Amendment) Act No. 22 of 1995", {"Penal Code": []}),
        ("The Rent Act applies. Section 22 of the said Act is clear.", {"Rent Act": ["22"]}),
        (
            "the Tax Appeals Commission Act and section 11A of the TAC Act",
            {"Tax Appeals Commission Act": ["11A"]},
        ),
        ("the Penal Code and the Evidence Ordinance", {"Penal Code": [], "Evidence Ordinance": []}),
        ("Under the Kite Flying (Control) Act, No. 3 of 1999", {"Kite Flying (Control) Act": []}),
        ("the Finance Companies Act", {"Finance Companies Act": []}),
        ("section 300 of the Indian Penal Code", {"Indian Penal Code": ["300"]}),
        (
            "section 300of theCivil ProcedureCode or the Civil Procedure Code",
            {"Civil Procedure Code": ["300"]},
        ),
        ("The Rent Act was pleaded, and section 9 was read.", {"Rent Act": []}),
        ("This Act, the Rule of Law, Roman Law and the Establishments Code", {}),
    ],
)
def test_statutes_and_their_sections(text, expected):
    assert {statute.title: statute.sections for statute in find_statutes(text)} == expected


@pytest.mark.parametrize(
    ("text", "year", "title"),
    [
        ("the Criminal Procedure Code", 1910, "Criminal Procedure Code"),
        ("the Criminal Procedure Code", 2020, NEW_CODE),
        ("the old Criminal Procedure Code", 2020, "Criminal Procedure Code"),
    ],
)
def test_the_year_tells_the_two_criminal_codes_apart(text, year, title):
    assert [statute.title for statute in find_statutes(text, year)] == [title]


@pytest.mark.parametrize(
    "named",
    [
        "the Poisons, Opium and Dangerous Drugs Act",
        "the Poisons Opium and dangerous Drugs act",
        "the Poisons, Opium and Dangerous Drugs Ordinance, No. 17 of 1929, as amended by Act No. 13 of 1984",
    ],
)
def test_an_ordinance_that_the_judge_goes_on_to_call_the_act(named):
    text = (
        f"The Judicature Act gives the power. He was held under {named}. Section 83 of the act governs bail."
    )
    assert [each.sections for each in find_statutes(text)] == [[], ["83"]]
