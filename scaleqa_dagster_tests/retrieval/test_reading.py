import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scaleqa_dagster.retrieval.exact.grammar import MalformedQuery
from scaleqa_dagster.retrieval.query.reading import read_query


@pytest.mark.parametrize(
    ("query", "read_as"),
    [
        ('termination NOT "bad faith"', 'termination AND NOT "bad faith"'),
        ("termination -“bad faith”", 'termination AND NOT "bad faith"'),
        ("termination -probationer", "termination AND NOT probationer"),
        ("-probationer", "NOT probationer"),
        ('"dying declaration" OR "dying deposition"', '"dying declaration" OR "dying deposition"'),
        ("gift OR deed AND NOT land", "gift OR (deed AND NOT land)"),
        ("(gift OR deed) /s revo* -(will)", "((gift OR deed) /s revo*) AND NOT will"),
        ("burden of proof AND alibi", "burden AND of AND proof AND alibi"),
        ("(torture OR Article 12(1))", 'torture OR (Article AND "12(1)")'),
        ("365B (2)(b) & co-owner AND and/or", '"365B (2)(b)" AND "co-owner" AND "and/or"'),
        ("296 /10 murder /p knife", "(296 /10 murder) /p knife"),
        ("shall /5 may", "shall /5 may"),
        ('"faith bad"~5', '"faith bad"~5'),
        ("prescri*", "prescri*"),
        ("PTA OR ICCPR", "PTA OR ICCPR"),
        ("bail NOT PTA", "bail AND NOT PTA"),
        ("SC/FR/916/2022 OR placards", '"SC/FR/916/2022" OR placards'),
    ],
)
def test_operators_are_read(query, read_as):
    reading = read_query(query)
    assert reading.is_exact and str(reading.condition) == read_as
    assert read_query(query, exact=False).condition is None


@pytest.mark.parametrize(
    "query",
    [
        "Is a lease or a licence not enough?",
        "Is a tenant NOT liable for the rent",
        "can a confession OR an admission be used",
        "CAN A CO-OWNER PRESCRIBE OR NOT?",
        "CULPABLE HOMICIDE NOT AMOUNTING TO MURDER",
        "NOT GUILTY",
        "AND",
        "Madeup -VsSample",
        "13 N. L. R* 169",
        "plea of NOT GUILTY",
        "tenant liable OR NOT",
        "bail NOT a right",
        "MADEUP AND OTHERS v. SAMPLE AND SONS",
        "Madeup AND Another v. Sample",
        "AND BETWEEN Madeup Holdings (Pvt) Ltd., No. 5 /1, Main Street",
        "fraud and/or collusion AND/OR deceit",
        "Article 12(1) (equality",
        "section 365B (2) (b))",
        "CA 123 /19 ouster",
        "904 /17",
        "CA-WRT -995-20",
        "CA -WRT-995-20",
        "DC 1234 /P",
        "SC / FR / 916 / 2022",
        "a fine of Rs. 500 /- with costs",
        "Accused -Appellant",
        "Madeup -vs- Sample",
        "sections 5 -10",
        "Lease—Improvement* by lessee—Interpretation -of statute.",
        "*ouster* by a co-owner",
        "ouster - co-owner ~ title",
        'a 5" pipe',
        "Grounds:\n-delay\n-bias",
        'He said "stop AND search. The court held that it was NOT lawful (see p. 3), and quashed it.',
    ],
)
def test_plain_text_has_no_operators(query):
    reading = read_query(query)
    assert (reading.condition, reading.text) == (None, query)


def test_a_question_can_close_with_exclusions_and_is_told_of_operators_that_were_passed_over():
    reading = read_query('Can a probationer be dismissed? NOT "bad faith" -pension')
    assert (reading.text.strip(), reading.phrases) == ("Can a probationer be dismissed?", [])
    assert str(reading.condition) == 'NOT "bad faith" AND NOT pension' and not reading.is_exact
    assert "sentence" in read_query("Is a tenant NOT liable?").notes[0]
    assert "The operator is OR" in read_query("gift or deed NOT land").notes[0]
    assert str(read_query("is NOT liable", exact=True).condition) == "is AND NOT liable"


@pytest.mark.parametrize(
    "inner",
    [
        'he said "no AND yes" and left',
        "he said “no” OR left",
        'said no" and left',
        f'said " {"no " * 30}" and left',
    ],
)
def test_a_quotation_with_quotation_marks_of_its_own_is_one_phrase(inner):
    assert read_query(f'"{inner}"').phrases == [inner]


@pytest.mark.parametrize(
    ("marked", "reason"),
    [
        ("gift ▶AND", "needs a word or a phrase after"),
        ("▶OR gift", "before it"),
        ("gift ▶AND OR deed", "after it"),
        ("land AND ▶(gift OR deed", "never closed"),
        ("gift OR deed▶) land", "never opened"),
        ("gift AND ▶() deed", "empty"),
        ('gift AND ▶"bad faith', "quotation mark is never closed"),
        ("(gift AND deed) ▶/s land", "on each side"),
        ("gift ▶/0 deed", "nothing is nearer"),
        ("gift ▶/x deed OR land", "Nearness is"),
        ("gift AND ▶*ship", "at the end of a word"),
        ("gift▶~2 OR deed", "follows a phrase"),
        ('gift AND ▶"?"', "no word here"),
    ],
)
def test_a_malformed_query_shows_where(marked, reason):
    with pytest.raises(MalformedQuery, match=reason) as refusal:
        read_query(marked.replace("▶", ""))
    assert refusal.value.position == marked.index("▶") and str(refusal.value).endswith(marked)


@pytest.mark.parametrize("query", [" OR ".join(["gift"] * 61), "(" * 5000 + "gift OR deed" + ")" * 5000])
def test_a_huge_exact_query_is_refused(query):
    with pytest.raises(MalformedQuery, match="may have"):
        read_query(query)


PIECES = [*'()"“”-*~/ ?¹_', " AND ", " OR ", " NOT ", " /s ", " /5 ", "~3", " -", "gift", "12(1)", " deed "]
NOISE = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)


@settings(max_examples=300)
@given(NOISE, st.sampled_from([None, True]))
def test_anything_is_read_or_refused_with_a_place(query, exact):
    try:
        assert read_query(query, exact).text is not None
    except MalformedQuery as refusal:
        assert 0 <= refusal.position <= len(query)


@settings(max_examples=300)
@given(NOISE)
def test_a_sentence_is_never_exact_or_refused_whatever_is_in_it(noise):
    reading = read_query(f"The court held that {noise} was no answer to the claim.")
    assert reading.condition is None and not reading.is_exact
