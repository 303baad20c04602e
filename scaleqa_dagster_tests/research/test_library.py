import subprocess
import sys

import pytest

from scaleqa_dagster.api import Filters, UserError
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.standing import DISSENT
from scaleqa_dagster_tests.fictional import HOLDING, PDF

OVERRULED, OVERRULING = "sc_appeal_902_2012.txt", "sc_appeal_904_2017.txt"


def files(library, query, k=99, **filters):
    return [result.file for result in library.search(query, k, Filters(**filters), rerank=False).results]


@pytest.mark.parametrize(
    "query",
    [
        "Kolambatenna v. Ranthilake",
        "kolambatenna vs ranthilake (2013)",
        "Kolambathenna V Rantilake",
        "Kolambatenna",
    ],
)
def test_a_partys_name_finds_its_case_before_those_that_cite_it(library, query):
    assert files(library, query)[0] == OVERRULED


@pytest.mark.parametrize("query", ["[1987] 1 Sri LR 955", "1987 (1) S.L.R. 955", "(1987) 1 slr 955"])
def test_the_citation_of_an_outside_case_finds_the_passage_that_cites_it(library, query):
    best = library.search(query).results[0]
    assert best.file == PDF and "Thoduwawa" in best.text


@pytest.mark.parametrize(
    ("filters", "fits"),
    [
        ({"court": "appeal"}, lambda case: case["court"] == "Court of Appeal"),
        ({"from_year": "2018", "to_year": 2020}, lambda case: "2018" <= case["decided"] < "2021"),
        ({"judge": "Justice de LANEROL"}, lambda case: "Ruwani de Lanerol" in case["judges"]),
        ({"case_type": "Criminal", "court": " "}, lambda case: case["case_type"] == "criminal"),
        ({"outcome": "allowed"}, lambda case: case["outcome"] == "allowed"),
        ({"statute": "penal code"}, lambda case: any(s["title"] == "Penal Code" for s in case["statutes"])),
        (
            {"statute": "Penal Code", "section": "s. 138"},
            lambda case: any(s["title"] == "Penal Code" and "138" in s["sections"] for s in case["statutes"]),
        ),
    ],
)
def test_a_filter_keeps_exactly_the_judgments_whose_records_fit(published, library, filters, fits):
    cases = published.lines("export", "cases")
    expected = {case["file"] for case in cases if fits(case)}
    assert set(files(library, "the law", **filters)) == expected and 0 < len(expected) < len(cases)


def test_the_command_takes_the_same_filters_and_names_a_bad_one(published):
    (row,) = published.lines("search", "appeal", "--court", "appeal", "--no-rerank", "--json")
    assert {result["court"] for result in row["results"]} == {"Court of Appeal"}
    assert (
        "outcome: Input should be 'allowed'" in published("search", "x", "--outcome", "won", exit_code=1).err
    )
    assert "after the last" in published("ask", "x", "--from-year", 2020, "--to-year", 2010, exit_code=1).err


def test_pages_of_results_follow_on_from_each_other(library):
    whole = library.search("dismissal of a workman", 24).results
    assert library.search("dismissal of a workman", 6, skip=18).results == whole[18:]


def test_a_word_that_no_judgment_has_finds_its_synonyms(library):
    evidence = library.index.score("breeze", Mode.hybrid)
    assert not evidence["words"].found.any()
    assert library.index.judgments[evidence["related"].judgments.argmax()].file == PDF


def test_a_flag_and_a_dissent_are_shown_with_every_passage_that_they_touch(published, library):
    flag = library.search("SC Appeal 902/2012").results[0].cautions
    assert len(flag) == 1 and flag[0].startswith("Flagged as overruled by ")
    assert library.search('"junior accountant may be removed"').results[0].cautions == [DISSENT]
    assert library.search('"Probation is a period of trial"').results[0].cautions == []
    earlier = library.judgment("SC Appeal 901/2010")
    assert [link.cautions for link in earlier.cited_by if link.judgment.file == OVERRULED] == [flag]
    for command in (
        ["search", "SC Appeal 902/2012"],
        ["show", OVERRULED],
        ["cites", OVERRULED],
        ["cited-by", "SC Appeal 901/2010"],
    ):
        assert flag[0][:30] in published(*command).out


def test_a_judgment_is_shown_with_its_links_and_pages(published, library):
    judgment = library.judgment(OVERRULING)
    assert {(link.judgment.file, link.treatment) for link in judgment.cites if link.judgment} >= {
        (OVERRULED, "overruled")
    }
    assert len(judgment.record.questions_of_law) == 3 and len(judgment.similar) == 5
    assert judgment.similar[0].file in (
        OVERRULED,
        "sc_appeal_901_2010.txt",
        "ca_903_2014.txt",
        "sc_appeal_905_2019.txt",
    )
    assert [link.judgment.file for link in judgment.below] == ["ca_903_2014.txt"]
    assert library.judgment("ca_903_2014.txt").appeals[0].judgment.file == OVERRULING
    assert HOLDING in published("show", "sc/appeal/990/23", "--page", 3).out
    assert "has 3 pages" in published("show", PDF, "--page", 4, exit_code=1).err
    with pytest.raises(UserError, match="No judgment named"):
        library.judgment("../ledger.sqlite")
    for typed in ("990/2023", "SC FR 990/2023"):
        with pytest.raises(UserError, match=r"Nearest: .*SC/APPEAL/990/2023"):
            library.judgment(typed)


def test_a_question_from_a_cold_start_never_loads_pytorch_or_dagster(published):
    program = (
        "import sys; from scaleqa_dagster.api import Library; Library(sys.argv[1]).ask('What is an ouster?');"
        "print({'torch', 'dagster', 'openai'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", program, published.root], text=True) == "set()\n"
