"""Every parser, on text made of the pieces that its patterns look for. `--fuzz N` tries N times as many."""

import re
import time
from contextlib import suppress
from timeit import timeit

import pytest

from scaleqa_dagster.casebase.cases import build_cases
from scaleqa_dagster.casebase.wording import locate
from scaleqa_dagster.errors import DocumentError, UserError
from scaleqa_dagster.law.citations.extraction import find_citations
from scaleqa_dagster.law.citations.graph import build_citation_graph
from scaleqa_dagster.law.citations.name_matching import same_case_name
from scaleqa_dagster.law.record import read_record
from scaleqa_dagster.law.voices.attribution import read_voices
from scaleqa_dagster.law.voices.cues import speaker_of
from scaleqa_dagster.law.voices.holdings import holding_log_odds, is_question
from scaleqa_dagster.legislation.parsing import parse_statute
from scaleqa_dagster.legislation.reading import read_statute_text
from scaleqa_dagster.retrieval.query.filters import statute_titles
from scaleqa_dagster.retrieval.query.marks import find_marks
from scaleqa_dagster.retrieval.query.reading import read_query
from scaleqa_dagster.retrieval.query.typed_numbers import typed_numbers
from scaleqa_dagster.settings import Limits
from scaleqa_dagster.sources.details import read_details
from scaleqa_dagster.sources.rows import file_name, short_title
from scaleqa_dagster.sources.urls import strip_archive_prefix
from scaleqa_dagster.text.chunking import chunk_judgment
from scaleqa_dagster.text.reading import read_judgment
from scaleqa_dagster.text.sentences import split_sentences
from scaleqa_dagster.training.citation_pairs import masked
from scaleqa_dagster_tests.commands import ACT, AMENDMENT, SAMPLES

SIGNS = [
    *" \n\t\f.,;:-–—/\\()[]\"“”'’&?*#=_0159aAIvJ",
    "  ",
    "\n\n",
    ". ",
    "¹",
    "ß",
    "İ",
    "නඩු",
    "\u200d",
    "٣",
    "²",
]
LEGAL = (
    "v. |Vs.|SC |CA |Appeal |No. |49/2024|1998|(1987) |[2001] |2 |NLR |Sri LR |at p. |section |Article |"
    "12(1)|Act |Ordinance |of |and |the |Before|Counsel|Argued on|Decided on|04.11.2010|4th |November |"
    "J.|P.C.|I agree|Judge of the Supreme Court|Petitioner|Respondent|Accused-|appeal is |dismissed|"
    "allowed|not |supra|In re |overruled |questions of law|1. |(a) |Q: |Page 2 of 9|Aa |AA |de |/web/1/|"
    "http://"
)
PIECES = SIGNS + LEGAL.split("|")
STATUTORY = (
    "1. |2. |365B. |(1) |(2A) |(a) |(iv) |Section 4 |sections 2 and 3 |subsection (2) |Article |CHAPTER XVI|"
    "PART I|FIRST SCHEDULE|[§ 2, 22 of 1995]|[Certified on |5th March, 2019|Short title|may be cited as the |"
    "Act, No. |91 of 2009|of the principal enactment |is hereby |amended |repealed |inserted |and |the |"
    "immediately after |following new section |substituted therefor:-|shall come into operation on |to |Aa "
)
STATUTES = [path.read_text(encoding="utf-8") for path in (ACT, AMENDMENT)]
WHOLE = SAMPLES[5].read_text(encoding="utf-8")
LINE_STARTS = [match.start() for match in re.finditer("(?m)^", WHOLE)]


@pytest.fixture
def parse(tmp_path, tiny_model):
    def as_a_judgment(written):
        (tmp_path / "judgment.txt").write_text(written, encoding="utf-8")
        text = read_judgment(tmp_path / "judgment.txt", Limits())
        chunks = chunk_judgment(text, str(tiny_model), 100)
        sentences = split_sentences(text, chunks)
        record = read_record(text, sentences)
        build_cases("key", chunks, sentences, read_voices(text, sentences, record), record)
        build_citation_graph({"key": record})
        assert all(text.text[each.start : each.end] == each.text for each in (*chunks, *sentences))
        assert all(0 <= each.start <= each.end <= len(text.text) for each in record.evidence)

    def as_a_cell(written):
        (tmp_path / "judgments.csv").write_text(f"file,title,decided\na.pdf,b,{written}", encoding="utf-8")
        read_details(tmp_path / "judgments.csv")

    def parse(written, place):
        with suppress(DocumentError):
            as_a_judgment(f"{WHOLE[:place]}{written}\n{WHOLE[place:]}")
        with suppress(UserError):
            as_a_cell(written)
        for read in (
            find_citations,
            statute_titles,
            masked,
            holding_log_odds,
            is_question,
            speaker_of,
            short_title,
            strip_archive_prefix,
        ):
            read(written)
        file_name(f"http://host/{written}")
        same_case_name(written, "Aa v. Bb")
        locate(written[:200], written)
        find_marks(written[:1000], written, [], {})
        typed_numbers(written)
        with suppress(UserError):
            read_query(written)

    parse("", 0)  # Loads spaCy and the tokenizer.
    return parse


def test_nothing_crashes(parse, seeds):
    for chance in seeds(40):
        parse("".join(chance.choices(PIECES, k=chance.randrange(1, 200))), chance.choice(LINE_STARTS))


def is_quadratic(parse, unit, *place):
    """Eight times the text takes 64 times as long where a pattern is quadratic. Noise does not come twice."""

    def seconds(length):
        return timeit(lambda: parse(unit * (length // len(unit)), *place), timer=time.thread_time, number=1)

    return all(seconds(16_000) > 16 * seconds(2_000) + 0.1 for _ in range(2))


def test_time_grows_in_step_with_a_repeated_piece(parse, seeds):
    tried = [
        ("".join(chance.choices(PIECES, k=chance.randint(1, 3))), chance.choice(LINE_STARTS))
        for chance in seeds(12)
    ]
    tried += [(sign, LINE_STARTS[-9]) for sign in "-\\."]
    assert [each for each in tried if is_quadratic(parse, *each)] == []


def parse_in_a_statute(written, which, place, suffix):
    text = STATUTES[which][:place] + written + STATUTES[which][place:]
    if suffix == ".html":
        text = "".join(f"<p>{paragraph}</p>" for paragraph in text.split("\n\n"))
    with suppress(DocumentError):
        statute = parse_statute(read_statute_text(text.encode(), suffix, Limits()))
        numbers = [section.number for section in statute.sections]
        assert len(set(numbers)) == len(numbers)
        assert {each.section for each in statute.amendments} <= set(numbers)
        for section in statute.sections:
            assert all(0 <= each.start <= each.end <= len(section.text) for each in section.subsections)


def statutory_input(chance, most):
    written = "".join(chance.choices(SIGNS + STATUTORY.split("|"), k=chance.randint(1, most)))
    which = chance.randrange(len(STATUTES))
    place = chance.choice([match.end() for match in re.finditer(r"\s", STATUTES[which])])
    return written, which, place, chance.choice([".txt", ".html"])


def test_nothing_crashes_the_reader_of_statutes(seeds):
    for chance in seeds(100):
        parse_in_a_statute(*statutory_input(chance, 80))


def test_a_statutes_time_grows_in_step_with_a_repeated_piece(seeds):
    tried = [statutory_input(chance, 3) for chance in seeds(15)]
    assert [each for each in tried if is_quadratic(parse_in_a_statute, *each)] == []
