import json

import pytest

from scaleqa_dagster.casebase.prompts import Unanswered
from scaleqa_dagster.retrieval.translation.sentence import checked_translation

QUERY = '296 වගන්තියේ "common intention" කියන්නේ මොකක්ද?'


def checked(english):
    return checked_translation(QUERY, ["common intention"], json.dumps({"english": english}))


def test_a_models_own_quotation_marks_and_operators_demand_nothing():
    reply = 'What is “common intention” in "section 296",\n AND what is NOT*?'
    assert checked(reply) == "What is “common intention” in section 296, and what is not ?"


@pytest.mark.parametrize(
    ("english", "reason"),
    [
        (" ", "not in English"),
        (QUERY, "not in English"),
        ('What is "common intention" in section 269?', "numbers"),
        ('What is "common intention" in sections 296 and 32?', "numbers"),
        ("What is a shared purpose in section 296?", "lost a quoted phrase"),
        ('"Common intention" in section 296 means this. ' * 9, "far longer"),
    ],
)
def test_a_reply_that_cannot_be_the_translation_is_refused(english, reason):
    with pytest.raises(Unanswered, match=reason):
        checked(english)


def test_a_reply_that_is_not_json_is_refused():
    with pytest.raises(Unanswered, match="not the JSON"):
        checked_translation(QUERY, [], "I would rather not.")
