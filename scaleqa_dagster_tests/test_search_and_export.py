import json
import re

import pytest

from scaleqa_dagster.assets.rows import StoredText
from scaleqa_dagster.commands.display import show_text
from scaleqa_dagster.home.tables import read_rows
from scaleqa_dagster_tests.commands import SAMPLES

PLACARDS = "sc_fr_916_2022.txt"


def test_a_result_is_a_passage_of_its_judgment_with_its_case_and_page(finished):
    (row,) = finished.lines("search", "mob of fifty threatening to burn the pumps", "-k", 3, "--json")
    best = row["results"][0]
    assert (best["file"], best["court"], best["decided"]) == (PLACARDS, "Supreme Court", "2024-03-14")
    assert "Aluthwala" in best["title"] and "burn the pumps" in best["text"]
    (text,) = read_rows(finished.home.table("judgment_text", best["key"]), StoredText)
    assert text.text[best["start"] : best["end"]] == best["text"]
    assert best["page"] == text.page_at(best["start"])
    assert len({result["file"] for result in row["results"]}) == 3


@pytest.mark.parametrize(
    "query", ["SC FR Application No. 916/2022", "sc/fr/916/22", "S.C. F.R. 0916 of 2022"]
)
def test_a_case_number_finds_its_case_first(finished, query):
    assert finished.found(query)[0] == PLACARDS


def test_words_find_only_what_has_them_and_meaning_ranks_everything(finished):
    def files(mode):
        (row,) = finished.lines("search", "placards", "--mode", mode, "-k", 99, "--json")
        return [result["file"] for result in row["results"]]

    assert files("lexical") == [PLACARDS]
    assert len(files("dense")) == len(SAMPLES) and files("hybrid")[0] == PLACARDS


def test_evaluate_scores_each_mode_as_search_ranks_it_beside_bm25(finished, tmp_path):
    file = tmp_path / "labelled.jsonl"
    labels = {"placards at a fuel station": PLACARDS, "the court": SAMPLES[0].name, "unanswerable": None}
    lines = [
        {"id": 1, "query": query, "relevant": [name.upper()] if name else []}
        for query, name in labels.items()
    ]
    file.write_text("\n".join(map(json.dumps, lines)))
    rows = {row["system"]: row for row in finished.lines("evaluate", file, "--json")}
    assert list(rows)[:6] == ["BM25", "words", "+ letters", "+ static", "+ related", "+ model"]
    assert rows["+ model"]["rival"] == "+ related" and {"--mode lexical", "--mode dense"} < rows.keys()
    found = finished.found("the court")
    second = 1 / (found.index(SAMPLES[0].name) + 1) if SAMPLES[0].name in found else 0
    assert (rows["--mode hybrid"]["queries"], rows["--mode hybrid"]["mrr_at_10"]) == (
        2,
        pytest.approx((1 + second) / 2),
    )
    assert rows["BM25"]["gain_high"] == 0 and "nDCG@10" in finished("evaluate", file).out

    page = tmp_path / "report.html"
    rows = {
        row["system"]: row for row in finished.lines("evaluate", file, "--models", "--report", page, "--json")
    }
    assert rows["tuned on passages alone"]["rival"] == "base alone"
    assert rows["base alone"]["ndcg_at_10"] == rows["model alone"]["ndcg_at_10"]
    assert "tuned on passages fused" in page.read_text(encoding="utf-8")
    assert ".html" in finished("evaluate", file, "--report", file, exit_code=1).err

    file.write_text(json.dumps({"id": 7, "query": "land", "relevant": ["absent.pdf"]}))
    assert "Query 7: 'absent.pdf' is not among the judgments" in finished("evaluate", file, exit_code=1).err


def test_k_is_capped_at_the_corpus(finished):
    assert len(finished.found("appeal", k=500)) == len(SAMPLES)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_queries_file_gives_one_object_a_query(finished, tmp_path, encoding):
    file = tmp_path / "queries.jsonl"
    file.write_bytes(
        '{"id": "é", "query": "placards"}\r\n\r\n{"id": 2, "query": "land"}\r\n'.encode(encoding)
    )
    rows = finished.lines("search", "--queries", file, "--json")
    assert [row["id"] for row in rows] == ["é", 2]
    assert rows[0]["results"][0]["file"] == PLACARDS


@pytest.mark.parametrize(
    ("line", "cause"),
    [("not json", "JSON"), ('{"id": 2}', "query"), ('{"id": 2, "query": " ?"}', "no words")],
)
def test_a_bad_queries_file_names_its_line_and_prints_nothing(finished, tmp_path, line, cause):
    file = tmp_path / "queries.jsonl"
    file.write_text(f'{{"id": 1, "query": "land"}}\n{line}\n')
    output = finished("search", "--queries", file, "--json", exit_code=1)
    assert f"{file}, line 2" in output.err and cause in output.err and not output.out


def test_a_huge_query_and_a_missing_home_are_refused(finished, scaleqa):
    assert "over the limit" in finished("search", "land " * 5000, exit_code=1).err
    assert "no home" in scaleqa("search", "land", exit_code=1).err


def test_text_cannot_command_the_terminal(capsysbinary):
    show_text("plain\x1b[2J\x9b text")
    assert capsysbinary.readouterr().out.decode() == "plain\ufffd[2J\ufffd text\n"


def test_cases_have_the_documented_fields(finished):
    cases = {case["file"]: case for case in finished.lines("export", "cases")}
    assert cases.keys() == {sample.name for sample in SAMPLES}
    case = cases[PLACARDS]
    assert (case["court"], case["decided"], len(case["judges"])) == ("Supreme Court", "2024-03-14", 3)
    assert len(case["questions_of_law"]) == 2
    assert "Penal Code" in [statute["title"] for statute in case["statutes"]]


def test_the_sample_cites_itself(finished):
    edges = [edge for edge in finished.lines("export", "citations") if edge["resolved"]]
    treated = {
        (edge["file"].split("_")[-2], edge["treatment"], edge["target_file"].split("_")[-2]) for edge in edges
    }
    assert {("904", "overruled", "902"), ("905", "distinguished", "901")} <= treated
    assert sum(edge["kind"] == "appeal from" for edge in edges) == 2


def test_no_test_question_is_trained_on_or_left_in_what_is_ranked(finished, tmp_path):
    def plain(text):
        return re.sub(r"\W+", "", text.lower())

    questions = finished.lines("export", "testset")
    triplets = [row for row in finished.lines("export", "triplets") if row["split"] == "train"]
    finished("export", "testset", "--beir", tmp_path)
    corpus = {
        row["_id"]: row["text"]
        for row in map(json.loads, (tmp_path / "corpus.jsonl").read_text().splitlines())
    }
    seen = plain(
        " ".join(
            [*corpus.values(), *(t[part] for t in triplets for part in ("anchor", "positive", "negative"))]
        )
    )

    assert len(questions) >= 5 and len(triplets) >= 200
    for question in questions:
        first, second = question["sources"]
        assert first["file"] != second["file"] and question["shared_laws"]
        assert (question["generator"], question["reviewed"]) == ("extractive", False)
        for source in (first, second):
            assert source["withheld"] in question["query"] and plain(source["withheld"]) not in seen
            assert corpus[source["id"]] == source["snippet"]
            assert source["file"] not in {triplet["file"] for triplet in triplets}
    header, *qrels = (tmp_path / "qrels" / "test.tsv").read_text().splitlines()
    assert header == "query-id\tcorpus-id\tscore" and len(qrels) == 2 * len(questions)


def test_status_gives_coverage_and_failures(finished):
    status = finished.status()
    assert (status["judgments"], [failure["file"] for failure in status["failed"]]) == (24, ["corrupt.pdf"])
    assert sum(row["judgments"] for row in status["coverage"] if row["court"] == "Court of Appeal") == 5
    assert "Supreme Court (19)" in finished("status").out
