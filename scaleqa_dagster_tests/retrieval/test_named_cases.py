import pytest

from scaleqa_dagster.retrieval.query.filters import Filters
from scaleqa_dagster_tests.retrieval.indexes import index_of, search

JOINED = [f"CA/HCC/{serial}/2019" for serial in range(955, 959)]
RECORDS = {
    "joined": {"case_number": "CA/HCC/955-958/2019", "numbers": JOINED},
    "range": {"case_number": "CA/HCC/961-963/2019", "numbers": ["CA/HCC/961/2019"]},
    "listed": {"case_number": "CA/HCC/961,963/2019", "numbers": ["CA/HCC/961/2019", "CA/HCC/963/2019"]},
    "lettered": {"case_number": "CA/905A/2010", "lower_court_numbers": ["HC/KANDY/977/2008", "21/9570/2007"]},
    "appeal": {
        "case_number": "SC/APPEAL/981/2010",
        "court": "Supreme Court",
        "reports": ["[2012] 1 Sri LR 900"],
    },
    "rights": {"case_number": "SC/FR/904/2017", "title": "Madeup v. Samplesinghe"},
    "twin": {"case_number": "SC/APPEAL/904/2017"},
    "odd": {"case_number": "CA/ZZ/12/3/B"},
    "citing": {"cited": {"SC/APPEAL/700/2001": 0, "79 NLR 1": 0}},
}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    texts = {key: ["Costs are refused."] for key in RECORDS}
    texts["citing"] = ["SC Appeal CA HCC 955 958 2019 905 981 2010 904 2017.", "See Nobody v. Noone on this."]
    texts["unread"] = ["IN THE COURT CAlHCCl930/2019, formerly Apeeal 951/17"]
    return index_of(tmp_path_factory.mktemp("numbers"), records=RECORDS, **texts)


@pytest.mark.parametrize(
    ("query", "keys", "note"),
    [
        ("CA/HCC/955-958/2019", ["joined"], ""),
        ("C.A. HCC 0956/19", ["joined"], ""),
        ("CA/HCC/961-963/2019", ["range"], ""),
        ("CA/HCC/961,963/2019", ["listed"], ""),
        ("HCC 961 & 963 of 2019", ["listed"], ""),
        ("ca/zz/12/3/b", ["odd"], ""),
        ("SC Appeal 904/2017", ["twin"], ""),
        ("CA 957/2019", ["joined"], "was taken as CA/HCC/955-958/2019"),
        ("SC App 981/10", ["appeal"], "was taken as SC/APPEAL/981/2010"),
        ("981 of 2010", ["appeal"], "was taken as"),
        ("What was decided in 981/2010?", ["appeal"], "was taken as"),
        ("CA 905/2010", ["lettered"], "was taken as CA/905A/2010"),
        ("FR 904/2017", ["rights"], "was taken as"),
        ("904/2017", ["rights", "twin"], "fits several: SC/FR/904/2017; SC/APPEAL/904/2017"),
        ("HC Kandy 977/08", ["lettered"], "the lower court's number in CA/905A/2010"),
        ("CAlHCCl930/2019", ["unread"], "stands in the caption"),
        ("CA/PHC/951/17", ["unread"], "stands in the caption"),
        ("21/9570/2007", ["lettered"], "the lower court's number"),
    ],
)
def test_a_number_puts_its_case_first_and_says_how_it_was_taken(index, query, keys, note):
    found = search(index, query)
    assert sorted(each.key for each in found.results[: len(keys)]) == keys and not found.missing
    assert note in found.notes[0] if note else not found.notes


@pytest.mark.parametrize(
    ("query", "nearest", "cited_in"),
    [
        ("SC FR 981/2010", ["appeal"], 0),
        ("SC Appeal 918/2010", ["appeal"], 0),
        ("CA 905B/2010", ["lettered"], 0),
        ("What was held in SC Appeal 700/2001?", [], 1),
        ("(2012) 1 SLR 904", ["appeal"], 0),
        ("79 N.L.R. 1", [], 1),
        ("Nobody v. Noone", [], 1),
        ("Otherly v. Samplesinghe", ["rights"], 0),
    ],
)
def test_an_absent_case_is_owned_up_to_with_the_nearest(index, query, nearest, cited_in):
    found = search(index, query)
    (missing,) = found.missing
    assert (missing.why, [each.key for each in missing.nearest], missing.cited_in) == (
        "absent",
        nearest,
        cited_in,
    )
    assert "was not found in the collection" in found.notes[0]
    assert len(found.results) <= 1 or " v. " in query or "?" in query
    assert not cited_in or found.results[0].key == "citing"


@pytest.mark.parametrize("query", ["SC FR 904/2017", "Madeup v. Samplesinghe"])
def test_a_case_that_a_filter_hides_is_named_and_a_removed_one_is_not(index, query):
    (missing,) = search(index, query, filters=Filters(court="Supreme")).missing
    assert missing.why == "filtered" and "the filters leave it out. See Madeup" in str(missing)
    (missing,) = search(index, query, hidden=["rights"]).missing
    assert missing.why == "absent" and "rights" not in [each.key for each in missing.nearest]


@pytest.mark.parametrize(
    "query",
    [
        "Act No. 981 of 2010",
        "Circular 904/2017 on costs",
        "murder vs culpable homicide",
        "Madeup v. Samplesinghe 78 NLR 5",
    ],
)
def test_what_names_no_missing_case_gets_no_note(index, query):
    assert search(index, query).notes == []
