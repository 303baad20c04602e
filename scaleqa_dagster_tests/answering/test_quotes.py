import re
from dataclasses import replace
from datetime import date

import numpy as np
import pytest

from scaleqa_dagster.answering import quotes
from scaleqa_dagster.answering.alignment import content_words, topicality
from scaleqa_dagster.answering.answer import NO_SOUND_QUOTE, NO_VOICES
from scaleqa_dagster.answering.context import grow
from scaleqa_dagster.answering.missing_words import set_phrases, unmentioned_phrases
from scaleqa_dagster.answering.models import Source
from scaleqa_dagster.answering.periods import period_asked_for
from scaleqa_dagster.answering.precedence import by_precedence, disagreements
from scaleqa_dagster.answering.quotes import NOT_THE_COURTS, source_at
from scaleqa_dagster.answering.relevance import Quote, weigh_quotes
from scaleqa_dagster.answering.sentences import Spoken
from scaleqa_dagster.api import Library
from scaleqa_dagster.law.voices.attribution import read_voices
from scaleqa_dagster.retrieval.lexical import terms
from scaleqa_dagster.retrieval.search import rank, top_results
from scaleqa_dagster.retrieval.standing import Flag
from scaleqa_dagster.retrieval.voices import VOICES_FILE
from scaleqa_dagster_tests.fictional import ARGUMENT, HOLDING, PDF, QUESTION
from scaleqa_dagster_tests.law.judgments import read


def quote_for(words, *paragraphs, room=0):
    text, sentences, record = read(*paragraphs)
    spoken = [Spoken(text.text[v.start : v.end], v) for v in read_voices(text, sentences, record)]
    seed = next(at for at, each in enumerate(spoken) if words in each.text)
    return " ".join(spoken[at].text for at in grow(spoken, seed, room, {}))


def source(quote, key="a", court="Court of Appeal", year=2020, cautions=()):
    blank = dict.fromkeys(["case_number", "outcome", "page"]) | {"file": "", "title": "", "citation": ""}
    place = {"start": 0, "end": 1, "fictional": True, "decided": date(year, 1, 1), "cautions": cautions}
    return Source(**blank, **place, key=key, court=court, quote=quote, gist=quote)


def test_a_quote_keeps_its_however():
    limit, but = "No suspect shall be held for over a year.", "However, that limit does not apply here."
    assert quote_for("No suspect", f"The lamp was out. {limit} {but} The wind rose.") == f"{limit} {but}"
    assert quote_for("However", f"The lamp was out. {limit} {but}") == f"{limit} {but}"


def test_an_item_keeps_its_lead_in_and_a_lead_in_its_item():
    section = ["A court shall not suspend a sentence if-", "(a) the law sets a minimum term for the offence."]
    for words in ("minimum term", "shall not"):
        assert quote_for(words, *section, "The wind rose.") == " ".join(section)


def test_a_quote_does_not_grow_into_a_submission():
    assert quote_for("I hold", f"{ARGUMENT} {HOLDING} Counsel argued that costs follow.", room=200) == HOLDING


def test_the_higher_and_later_court_comes_first_unless_it_has_a_caution():
    expected = [
        source("a", court="Supreme Court", year=1999),
        source("b", year=2024),
        source("c", year=2010),
        source("d", court="Supreme Court", cautions=["From a dissent."]),
    ]
    assert by_precedence(expected[::-1]) == expected


@pytest.mark.parametrize(
    ("question", "one", "other", "warning"),
    [
        ("How long is there to appeal?", "Within 42 days.", "Within fourteen days.", "time limits"),
        ("How long is there to appeal?", "Within 42 days.", "Within six (6) weeks.", None),
        (
            "Is long remand exceptional?",
            "Long remand is exceptional.",
            "Long remand is not exceptional.",
            "disagree",
        ),
        (
            "Is long remand exceptional?",
            "Long remand is exceptional.",
            "Long remand is not exceptional unless undue.",
            None,
        ),
        (
            "Is long remand exceptional?",
            "Where long remand is exceptional, bail follows.",
            "This long remand is not exceptional.",
            None,
        ),
        ("Is long remand exceptional?", "Long remand is exceptional.", "The suspect has no passport.", None),
    ],
)
def test_a_disagreement_is_shown_as_one(question, one, other, warning):
    found = list(disagreements(question, [source(one), source(other, key="b")]))
    assert [warning in each for each in found] == [True] * bool(warning)


def test_two_quotes_that_both_deny_something_do_not_disagree():
    gist = "Long remand is exceptional."
    one = source(gist).model_copy(update={"quote": f"{gist} A short one is not so."})
    other = source("Long remand is not exceptional.", key="b")
    assert not list(disagreements("Is long remand exceptional?", [one, other]))


def test_a_time_limit_is_not_a_term_of_imprisonment():
    limit, term = "it may be lodged within fourteen days", "he was given 10 years"
    to_appeal, to_serve = map(period_asked_for, ["How long is there to appeal?", "What is the punishment?"])
    assert re.search(to_appeal, limit) and not re.search(to_appeal, term) and re.search(to_serve, term)
    assert period_asked_for("Is a long remand exceptional?") is None


@pytest.mark.parametrize("law", ["Kandyan law", "Lighthouse Keepers Act", "section 987Z"])
def test_a_question_on_a_law_that_no_judgment_names_is_declined_by_name(library, law):
    answer = library.ask(f"{QUESTION[:-1]} under {law}?")
    assert (answer.answer, answer.lacking) == (None, [law]) and law in answer.notes[0]


def test_a_quote_that_lacks_what_the_question_turns_on_is_less_relevant_and_names_it(library):
    both = [Quote(text, 1, 1) for text in (HOLDING, HOLDING.replace("pension", "lamp"))]
    apt, other = weigh_quotes(library.index, QUESTION, both)
    assert "pension" in " ".join(other.unmentioned) and "pension" not in " ".join(apt.unmentioned)
    assert other.score < apt.score


def test_a_set_phrase_is_lacking_unless_its_words_stand_together(library):
    question = "Is the Prescription Ordinance a pension?"
    phrases = set_phrases(library.index, question, content_words(library.index, question))
    assert phrases == ["Prescription Ordinance"]
    assert not unmentioned_phrases(library.index, phrases, "The Ordinance on prescription is old.")
    apart = "The Ordinance on lamps, winds, tides and wrecks leaves prescription alone."
    assert unmentioned_phrases(library.index, phrases, apart) == phrases


def test_a_word_that_keeps_to_a_few_judgments_is_more_topical_than_one_that_turns_up_anywhere(library):
    topical, common = topicality(library.index, terms("probationer therefore"))
    assert topical > 2 * common


def test_a_question_on_a_case_that_is_not_here_is_not_answered_from_another(library):
    answer = library.ask(f"{QUESTION[:-1]}, as decided in SC Appeal 4321/2019?")
    assert (answer.answer, answer.lacking) == (None, ["SC Appeal 4321/2019"])
    assert "was not found" in answer.notes[0]


def test_a_question_on_a_case_that_is_here_is_answered_from_it_alone(library):
    other = library.judgment("sc_appeal_904_2017.txt")
    answer = library.ask(f"{QUESTION[:-1]}, as decided in {other.case_number}?")
    assert PDF not in [each.file for each in answer.sources]


def test_an_answer_with_no_sound_quote_says_so_and_a_hopeless_one_is_declined(library, monkeypatch):
    monkeypatch.setattr(quotes, "SOUND", 99)
    monkeypatch.setattr(quotes, "SOUND_BESIDE_A_BETTER", 99)
    assert library.ask(QUESTION).answer.startswith(NO_SOUND_QUOTE)
    monkeypatch.setattr(quotes, "HOPELESS", 99)
    assert library.ask(QUESTION).answer is None
    assert library.ask(f"{QUESTION} The retired officer had relied on the letter for many years.").answer


def with_flag(library, monkeypatch, file):
    index = library.index
    flag = Flag(treatment="set aside", by="later", by_title="Keeper v. Pilot")
    judgments = [
        each.model_copy(update={"flags": [flag]}) if each.file == file else each for each in index.judgments
    ]
    monkeypatch.setattr(Library, "index", replace(index, judgments=judgments))


def test_a_judgment_that_was_set_aside_gives_way_to_one_that_stands(library, monkeypatch):
    question = "Can one co-owner acquire land by prescription?"
    fallen = library.ask(question).sources[0].file
    with_flag(library, monkeypatch, fallen)
    files = [each.file for each in library.ask(question).sources]
    assert files and fallen not in files


def test_where_only_a_judgment_that_was_set_aside_answers_the_answer_opens_by_saying_so(library, monkeypatch):
    with_flag(library, monkeypatch, PDF)
    answer = library.ask(QUESTION)
    assert HOLDING in answer.answer
    assert re.match(r"Do not rely on \[\d\] as law: it was set aside by Keeper v. Pilot", answer.answer)


def test_the_answer_says_which_court_spoke_and_how_the_case_ended(library):
    answer = library.ask(QUESTION)
    assert "[1] (Supreme Court, 2024; allowed)" in answer.answer and answer.sources[0].voice == "court"


def test_a_partys_words_say_so_wherever_they_are_shown(published, library):
    judgment = library.judgment(PDF)
    (stretch,) = (
        each for each in judgment.voices if "Counsel submitted" in judgment.text[each.start : each.end]
    )
    quoted = source_at(library.index, library.index.places[judgment.key], stretch.start, stretch.end)
    assert (stretch.voice, quoted.voice, quoted.cautions) == ("party", "party", [NOT_THE_COURTS["party"]])
    (hit,) = library.search('"Counsel submitted that a public authority can withdraw"').results
    assert any(each.voice == "party" and ARGUMENT in hit.text[each.start : each.end] for each in hit.voices)
    rows = {row["text"]: row for row in published.lines("export", "sentences") if row["file"] == PDF}
    assert [(rows[text]["voice"], rows[text]["page"]) for text in (ARGUMENT, HOLDING)] == [
        ("party", 2),
        ("court", 3),
    ]


def test_of_two_passages_that_match_alike_search_shows_the_holding(library):
    index = library.index
    ranking = rank(index, QUESTION)
    (hit,) = top_results(index, ranking._replace(passages=np.zeros(len(index.passages))), 1).results
    assert HOLDING in hit.text


def test_an_index_without_voices_answers_and_asserts_none(own):
    (file,) = own.home.index.glob(f"*/{VOICES_FILE}")
    file.unlink()
    library = Library(own.root)
    answer = library.ask(QUESTION)
    assert HOLDING in answer.answer and ARGUMENT not in answer.answer and NO_VOICES in answer.notes
    assert {(each.voice, each.whose_words) for each in answer.sources} == {(None, None)}
    assert not library.judgment(PDF).voices and not any(hit.voices for hit in answer.nearest)


def test_a_hyphenated_word_is_named_whole(library):
    (weighed,) = weigh_quotes(library.index, "Who is a co-owner?", [Quote("Bail was refused.", 0, 0)])
    assert weighed.unmentioned == ["co-owner"]
