"""Sinhala and Tamil questions on a real home, with a tiny model that knows a few words of each."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from scaleqa_dagster.api import Library
from scaleqa_dagster.assets.serving.lexicon import build_lexicon
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.retrieval.query.reading import read_query
from scaleqa_dagster.retrieval.translation.lexicon import read_lexicon_record
from scaleqa_dagster.web.app import create_app
from scaleqa_dagster_tests.chat_server import error, streamed
from scaleqa_dagster_tests.commands import SAMPLES, Scaleqa, folder_of

pytestmark = pytest.mark.slow

KNOWN = {"lorry": ["ලොරිය", "லொறி"], "police": ["පොලිසිය"], "the": ["ඒ"], "land": ["ඉඩම"]}
LORRY, MORTGAGE, WITNESS = "sc_chc_appeal_921_2011.txt", "sc_appeal_902_2012.txt", "witness.txt"
TESTIMONY = """IN THE COURT OF APPEAL OF THE DEMOCRATIC SOCIALIST REPUBLIC OF SRI LANKA
CA 991/2023
Decided on: 05.06.2024

This fictional appeal concerns a beacon that was put out at night. The witness said:

මම පහන නිවෙනවා හොඳටම දැක්කා. පොලිසිය ආවා.

The trial judge believed the witness, and the appeal is dismissed."""


@pytest.fixture(scope="module")
def multilingual_model(tmp_path_factory):
    """A real BERT of one layer with random weights, in which a word and its translation share a vector."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    text = " ".join(path.read_text(encoding="utf-8") for path in SAMPLES).lower()
    native = [word for each in KNOWN.values() for word in each]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(re.findall(r"\w+", text))), *native]
    numbers = {token: number for number, token in enumerate(tokens)}
    folder = tmp_path_factory.mktemp("models") / "tiny-multilingual"
    BertTokenizer(vocab=numbers, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 128, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 64}
    model = BertModel(BertConfig(vocab_size=len(tokens), **shape))
    with torch.no_grad():
        vectors = model.embeddings.word_embeddings.weight
        for table in (model.embeddings.position_embeddings, model.embeddings.token_type_embeddings):
            table.weight.zero_()
        vectors[2:4] = 0
        for english, translations in KNOWN.items():
            vectors[[numbers[word] for word in translations]] = vectors[numbers[english]].clone()
    model.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def indexed(tmp_path_factory, tiny_model):
    """A home with its first index, and no lexicon yet."""
    root = tmp_path_factory.mktemp("languages")
    names = (LORRY, MORTGAGE, "sc_fr_913_2014.txt", "ca_903_2014.txt")
    folder = folder_of(root / "judgments", [each for each in SAMPLES if each.name in names])
    (folder / WITNESS).write_text(TESTIMONY, encoding="utf-8")
    scaleqa = Scaleqa.configured(root / "home", tiny_model)
    scaleqa("run", "--source", folder, "--until", "search_index")
    return scaleqa


@pytest.fixture(scope="module")
def ready(indexed, multilingual_model):
    scaleqa = copy(indexed, indexed.root.with_name("ready"), f"translation.model = '{multilingual_model}'")
    scaleqa("run", "--until", "translation_lexicon")
    return scaleqa


@pytest.fixture(scope="module")
def library(ready):
    return Library(ready.root)


def copy(scaleqa, root, *settings):
    shutil.copytree(scaleqa.root, root)
    keys = tuple(each.split()[0] for each in settings)
    kept = [line for line in (root / "scaleqa.toml").read_text().splitlines() if not line.startswith(keys)]
    (root / "scaleqa.toml").write_text("\n".join([*kept, *settings]))
    return Scaleqa(root)


def files(found):
    return [each.file for each in found.results]


@pytest.mark.parametrize(("query", "file"), [("ඒ ලොරිය", LORRY), ("லொறி?", LORRY), ("උකසක්", MORTGAGE)])
def test_a_question_finds_its_judgment_and_so_do_the_terms_shown(library, query, file):
    found = library.search(query)
    assert files(found)[0] == file and found.results[0].marks
    assert library.search(found.translation.searched).results == found.results


def test_each_term_says_where_it_came_from_and_an_unknown_word_is_named(library):
    found = library.search("ඒ ලොරිය. උකසක්. ගඟබඩ")
    terms = {each.written: (each.english[0], each.origin) for each in found.translation.terms}
    assert terms.items() >= {"උකසක්": ("mortgage", "built-in")}.items() and "ඒ" not in terms
    assert "lorry" in found.translation.searched and found.translation.searched.count("mortgage") == 3
    assert found.notes == ["No English was found for ගඟබඩ."]


def test_case_numbers_phrases_and_exclusions_hold_in_a_long_mixed_question(library):
    many = "ලොරිය, ඉඩම, උකස, ඔප්පුව, සිතාසිය, වන්දි, බූදලය, ඇස්කිසිය, බංකොලොත්, නීතිඥයා, පගාව, සූදුව, උගස, ගිවිසුම, අපහරණය"
    assert files(library.search(f"CA 991/2023හි {many}"))[0] == WITNESS
    assert files(library.search(f'{many} "put out at night"')) == [WITNESS]
    assert LORRY not in files(library.search(f"{many} -lorry"))
    short = library.search("ලොරිය ඉඩම -lorry")
    assert "ca_903_2014.txt" in files(short) and LORRY not in files(short)


@pytest.mark.parametrize("query", ["පහන", "පහන නිවෙනවා හොඳටම දැක්කා", '"පහන නිවෙනවා"', "පහන AND beacon"])
def test_words_that_a_judgment_quotes_stay_findable_with_or_without_the_lexicon(indexed, library, query):
    for each in (library, Library(indexed.root)):
        assert files(each.search(query))[0] == WITNESS


def test_a_word_that_a_judgment_quotes_is_searched_in_english_too(library):
    assert {WITNESS, "sc_fr_913_2014.txt"} <= set(files(library.search("පොලිසිය", mode="lexical")))


def test_an_exact_query_is_not_translated_and_says_so(library):
    found = library.search("ලොරිය AND bank")
    assert found.total == 0 and "only where a judgment quotes them" in found.notes[0]


@given(
    st.lists(
        st.sampled_from(
            ["ලොරිය", "පහන", "ඒ", "land", "AND", "NOT", "-", '"', "(", ")", "*", "/s", "12", "?", " ", " "]
        ),
        max_size=9,
    )
)
def test_translating_never_makes_a_query_malformed(library, parts):
    query = " ".join(["ඉඩම", *parts]).replace("- ", "-")
    try:
        read_query(query)
    except UserError:
        return
    assert library.search(query, 1).notes is not None


@pytest.mark.parametrize("question", ["ඒ ලොරිය?", "මම පහන නිවෙනවා හොඳටම දැක්කා?", '"පහන නිවෙනවා"'])
def test_ask_gives_the_nearest_cases_and_no_quotes(library, question):
    answer = library.ask(question)
    assert (answer.answer, answer.sources) == (None, []) and answer.nearest[0].file in (LORRY, WITNESS)


def test_until_there_is_a_lexicon_the_product_says_so(indexed):
    for command in ("search", "ask"):
        said = indexed(command, "லொறி யாருடையது? 12").out
        assert "A question in Tamil cannot be searched yet" in said and ".txt" not in said
        assert "does not answer" not in said and "No judgment matches" not in said
    found = Library(indexed.root).search("CA 991/2023 வழக்கு")
    assert files(found)[0] == WITNESS and "only this was searched: CA 991/2023." in found.notes[0]


def test_the_command_the_api_and_the_page_agree_and_the_page_can_be_edited(ready, library):
    site, asked = (
        TestClient(create_app(library, None), "http://127.0.0.1"),
        {"q": "ලොරිය </textarea><b>", "court": "supreme"},
    )
    (expected,) = ready.lines("search", asked["q"], "--court", "supreme", "--json")
    searched = expected["translation"]["searched"]
    assert site.get("/api/search", params=asked).json() | {"id": None} == expected
    assert f"  {searched}\n" in ready("search", asked["q"]).out
    for path in ("/search", "/ask"):
        form = LexborHTMLParser(site.get(path, params=asked).text).css_first("form.translation")
        assert form.css_first("textarea[name=q]").text() == searched and not form.css("b")
        assert form.css_first("input[name=court]").attributes["value"] == "supreme"


def test_an_english_query_imports_nothing_that_translates(ready):
    program = (
        "import sys; from scaleqa_dagster.api import Library; Library(sys.argv[1]).search('lorry');"
        "print(*sorted(n.rpartition('.')[2] for n in sys.modules if 'translat' in n and 'scaleqa' in n))"
    )
    imported = subprocess.run(
        [sys.executable, "-c", program, ready.root], capture_output=True, text=True, check=True
    )
    assert imported.stdout.split() == ["models", "translation"]


def test_a_users_glossary_adds_its_terms_with_no_run(ready, tmp_path):
    scaleqa = copy(ready, tmp_path / "home", "translation.glossary = 'terms.csv'")
    for command in (["run"], ["search", "උකසක්"]):
        assert "no glossary at" in scaleqa(*command, exit_code=1).err
    assert scaleqa.found("lorry")
    (scaleqa.root / "terms.csv").write_text(
        "English;Sinhala\nbeacon;ගඟබඩ පන්දම; \nwitness;සාක්කිකාරයා\n", encoding="utf-8"
    )
    found = Library(scaleqa.root).search("සාක්කිකාරයාගේ ගඟබඩ පන්දමක්")
    assert files(found)[0] == WITNESS and found.translation.searched == "witness, beacon, beacon, beacon"


def test_a_new_judgment_embeds_only_its_terms_and_a_lost_model_leaves_the_lexicon(
    ready, tmp_path, multilingual_model
):
    scaleqa = copy(ready, tmp_path / "home")
    first, folder = read_lexicon_record(scaleqa.home), folder_of(tmp_path / "more", [])
    assert build_lexicon(scaleqa.project).metadata["embedded"] == 0
    caption = TESTIMONY.replace("991", "992").partition("This")[0]
    (folder / "new.txt").write_text(
        f"{caption}The workman was on probation at the time. The appeal is dismissed."
    )
    multilingual_model.rename(tmp_path / "away")
    try:
        scaleqa("run", "--source", folder, "--until", "translation_lexicon")
    finally:
        (tmp_path / "away").rename(multilingual_model)
    assert "searched with the earlier lexicon" in " ".join(scaleqa.status()["warnings"])
    assert scaleqa.found("ලොරිය")[0] == LORRY
    scaleqa("run", "--until", "translation_lexicon")
    assert 0 < scaleqa.metadata("translation_lexicon")["embedded"] < 10
    assert read_lexicon_record(scaleqa.home).encoder == first.encoder
    assert len(list(scaleqa.home.translation.iterdir())) == 2
    assert scaleqa.check("translation_lexicon", "model_was_loaded").passed


def test_a_model_that_cannot_be_used_fails_nothing_else(indexed, tmp_path, tiny_model):
    scaleqa = copy(indexed, tmp_path / "home", f"translation.model = '{tiny_model}'")
    said = scaleqa("run", "--until", "translation_lexicon").out
    assert "cannot be searched yet" in " ".join(said.split()) and "translation.model" in said
    assert not scaleqa.check("translation_lexicon", "model_was_loaded").passed
    assert "`scaleqa status` says why" in Library(scaleqa.root).search("ලොරිය").notes[0]


def test_a_language_model_translates_once_and_only_what_is_not_english(ready, tmp_path, server):
    settings = (
        "llm.model = 'scripted'",
        f"llm.base_url = '{server.url}'",
        f"llm.entailment_model = '{tmp_path}'",
    )
    library, english = Library(copy(ready, tmp_path / "home", *settings).root), "Who owns the lorry?"
    server.script = lambda shape, *_: (
        streamed([json.dumps({"english": english})]) if shape == "TranslationReply" else error(500, "down")
    )
    site = TestClient(create_app(library, None), "http://127.0.0.1")
    site.get("/search", params={"q": "ලොරිය කාගේද?"}, headers={"Sec-Fetch-Site": "cross-site"})
    assert (
        library.search("lorry").translation is None and not library.ask("ලොරිය", prose=False).translation.model
    )
    assert server.requests == []

    for skip in (0, 1):
        found = library.search("උකසට තිබූ ලොරිය කාගේද?", skip=skip)
        assert (found.translation.searched, found.translation.model) == (english, "scripted")
    (request,) = server.requests
    assert json.loads(request["messages"][1]["content"])["glossary"] == {"උකසට": ["mortgage"]}
    assert library.ask("උකසට තිබූ ලොරිය කාගේද?").sources == library.ask(english).sources
    assert "ලොරිය".encode() not in library.home.replies.read_bytes()

    server.script = lambda *_: error(500, "down")
    found = library.search("ඒ ලොරිය")
    assert files(found)[0] == LORRY and found.notes[0].startswith("scripted did not translate the question")
