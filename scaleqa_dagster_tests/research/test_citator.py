import pytest

from scaleqa_dagster_tests.commands import folder_of

OVERRULED, OVERRULING = "sc_appeal_902_2012.txt", "sc_appeal_904_2017.txt"


def test_cites_gives_authorities_with_their_passages_and_the_decision_below(finished):
    edges = {
        (edge["target_file"], edge["kind"]): edge for edge in finished.lines("cites", OVERRULING, "--json")
    }
    assert ("ca_903_2014.txt", "appeal from") in edges
    assert edges[OVERRULED, "cites"]["treatment"] == "overruled"
    assert "overrul" in edges[OVERRULED, "cites"]["passage"]


def test_cited_by_takes_a_file_a_number_or_a_name(finished):
    title = next(case["title"] for case in finished.lines("export", "cases") if case["file"] == OVERRULED)
    answers = [
        finished.lines("cited-by", name, "--json") for name in (OVERRULED, "sc/appeal/902/12", title.lower())
    ]
    assert answers[0] == answers[1] == answers[2]
    assert {edge["file"]: edge["treatment"] for edge in answers[0]}[OVERRULING] == "overruled"
    shown = finished("cited-by", OVERRULED).out
    assert "[OVERRULED]" in shown and "does not show that a case is good law" in shown


@pytest.mark.parametrize("section", ["13", "13(1)", "Article 13 (1)"])
def test_under_finds_a_section_with_its_parts(finished, section):
    assert "sc_fr_916_2022.txt" in [
        row["file"] for row in finished.lines("under", "constitution", section, "--json")
    ]


def test_a_section_is_not_the_start_of_a_longer_one(finished):
    assert finished.lines("under", "Penal Code", "138", "--json")
    assert finished.lines("under", "Penal Code", "13", "--json") == []


def test_an_outside_authority_is_found_by_any_of_its_citations(scaleqa, tmp_path):
    folder = folder_of(tmp_path / "judgments", [])
    (folder / "a.txt").write_text(
        "A. v. B.\n\nWe follow Donoghue v. Stevenson [1932] AC 562, [1932] All ER 1, on the duty."
    )
    (folder / "b.txt").write_text(
        "C. v. D.\n\nThe rule in Donoghue vs. Stevenson (1932) A.C. 562 is of no help here at all."
    )
    scaleqa("run", "--source", folder, "--until", "citation_graph")
    for name in ("1932 A.C. 562", "(1932) All E.R. 1", "donoghue v stevenson"):
        assert {edge["file"] for edge in scaleqa.lines("cited-by", name, "--json")} == {"a.txt", "b.txt"}


def test_unknown_names_are_errors(finished):
    assert "Nearest: Penal Code" in finished("under", "Penel Cod", exit_code=1).err
    assert "is no judgment" in finished("cites", "absent.pdf", exit_code=1).err
    assert "is no file" in finished("cited-by", "prescription", exit_code=1).err
