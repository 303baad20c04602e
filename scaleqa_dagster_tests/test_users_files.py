"""Files as editors and scripts save them."""

import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from scaleqa_dagster.decoding import decode
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.query.files import Query, read_queries
from scaleqa_dagster.spreadsheets import read_sheet
from scaleqa_dagster_tests.commands import SAMPLES

ENGLISH = SAMPLES[0].read_text(encoding="utf-8")
ASKED = [{"id": 1, "query": "ouster, by a co-owner"}, {"id": "b", "query": "නඩුව"}]


@given(
    st.text(st.characters(categories=["L", "So"]), min_size=1, max_size=8),
    st.integers(1, 30),
    st.integers(0, 3000),
)
@example("废蜂冷亥", 7, 200)
def test_utf_8_is_never_taken_for_another_encoding(word, times, length):
    text = f"id,question\n1,{word * times},{ENGLISH[:length]}"
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(map(json.dumps, ASKED)),
        "".join(f"{json.dumps(each)},\r\n\r\n" for each in ASKED),
        json.dumps(ASKED, indent=2, ensure_ascii=False),
    ],
)
def test_queries_are_the_same_as_lines_and_as_an_array(tmp_path, text):
    (tmp_path / "asked.json").write_bytes(text.encode("utf-8-sig"))
    assert list(map(dict, read_queries(tmp_path / "asked.json", Query))) == ASKED


@pytest.mark.parametrize(
    ("text", "cause"),
    [('[{"id": 1, "query": "a"}, {"id": 2}]', "item 2: query"), ("[1,", "neither"), ("[" * 9999, "neither")],
)
def test_a_bad_array_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "asked.json").write_text(text)
    with pytest.raises(UserError, match=f"asked.json.*{cause}"):
        read_queries(tmp_path / "asked.json", Query)


def test_a_fault_in_json_lines_is_placed_by_the_files_own_line(tmp_path):
    (tmp_path / "asked.jsonl").write_text('{"id": 1, "query": "a"}\n\n{"id": 2, "query": "b",}')
    with pytest.raises(UserError, match=r"asked.jsonl, line 3: .*trailing comma at column 24"):
        read_queries(tmp_path / "asked.jsonl", Query)


def test_a_cell_loses_the_padding_of_a_fixed_width_export(tmp_path):
    (tmp_path / "sheet.csv").write_text("file,title\nsc_appeal_1.pdf,Alpha v. Beta\0\0\n")
    (row,) = read_sheet(tmp_path / "sheet.csv", {"file": [], "title": []}, ["file"]).rows
    assert row.cells["title"] == "Alpha v. Beta"
