import pytest

from scaleqa_dagster_tests.law.judgments import record_of

HISTORY = "The High Court dismissed the appeal, and the application for bail was refused."
REASONS = "The evidence was led over many days and is set out in the record. " * 8


@pytest.mark.parametrize(
    ("order", "outcome"),
    [
        ("The appeal is allowed.", "allowed"),
        ("Accordingly, I set aside the conviction and acquit the appellant.", "allowed"),
        ("The appeal is allowed and the plaintiff's action is dismissed.", "allowed"),
        ("The appeal is allowed.\nThe application to the Court of Appeal shall stand dismissed.", "allowed"),
        ("We affirm the conviction and dismiss the appeal.", "dismissed"),
        ("This Court is not inclined to issue notice and the application is refused.", "dismissed"),
        ("I see no reason to interfere with the judgment.", "dismissed"),
        ("Appeal dismissed.\nThe sentence shall run from the date of conviction.", "dismissed"),
        ("Subject to the above variation, the appeal is dismissed.", "partly allowed"),
        ("The sentence is reduced to five years.\nAppeal dismissed.", "partly allowed"),
        ("The appeal is allowed in part.", "partly allowed"),
        (
            "The first appellant's appeal is dismissed.\nThe second appellant's appeal is allowed.",
            "partly allowed",
        ),
        ("We acquit the appellant on the third count.\nThe appeal is dismissed.", "partly allowed"),
        (
            "The appeals of the 1st and the 2nd appellants allowed.\nThe appeal of the 3rd is dismissed.",
            "partly allowed",
        ),
        ("The sentence is enhanced to nine years.\nThe appeal is dismissed.\nSentence varied.", "dismissed"),
        ("There is no reason to set aside the conviction, and the appeal is dismissed.", "dismissed"),
        ("For those reasons, we overrule the objection.", "other"),
        ("Counsel submitted that the appeal should be allowed.", None),
        ("He said: “For these reasons, which need no repeating,\nthe appeal is allowed.”", None),
    ],
)
def test_the_outcome_is_this_courts_own_order(order, outcome):
    record = record_of(HISTORY, order)
    assert record.outcome == outcome
    assert HISTORY not in (record.order or "")


def kinds(record):
    return [(opinion.author, opinion.kind) for opinion in record.opinions]


def test_a_dissent_does_not_decide_the_case():
    record = record_of(
        REASONS,
        "I hold that the notice was good, and the appeal is dismissed.",
        "B. Mockwardena, J.",
        "I agree.",
        "C. de Example, J.",
        "I regret that I cannot agree with my brother.",
        REASONS,
        "I hold that the notice was bad, and I would allow the appeal.",
    )
    assert kinds(record) == [
        ("A. Samplesinghe", "lead"),
        ("B. Mockwardena", "concurring"),
        ("C. de Example", "dissenting"),
    ]
    assert record.outcome == "dismissed"
    assert record.conclusions == ["I hold that the notice was good, and the appeal is dismissed."]


def test_the_first_opinion_is_the_dissent_when_the_others_join_against_it():
    record = record_of(
        REASONS,
        "I would dismiss the appeal.",
        "B. Mockwardena, J.",
        "I am unable to agree with my brother.",
        REASONS,
        "The appeal is allowed.",
        "C. de Example, J.",
        "I agree with Mockwardena, J.",
    )
    assert [kind for _, kind in kinds(record)] == ["dissenting", "lead", "concurring"]
    assert (record.author, record.outcome) == ("B. Mockwardena", "allowed")


def test_a_dissent_on_its_own_gives_no_outcome():
    record = record_of("I respectfully dissent.", REASONS, "I would allow the appeal.")
    assert (kinds(record), record.outcome) == ([("A. Samplesinghe", "dissenting")], None)


def test_disagreeing_with_counsel_is_no_dissent():
    record = record_of(
        REASONS, "The appeal is dismissed.", "B. Mockwardena, J.", "I agree. I cannot agree with counsel."
    )
    assert [kind for _, kind in kinds(record)] == ["lead", "concurring"]
