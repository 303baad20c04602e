import random
import re

import pytest

from scaleqa_dagster.law.treatments.mentions import read_mentions
from scaleqa_dagster.law.treatments.weighing import decisive_mention
from scaleqa_dagster.law.voices.attribution import read_voices
from scaleqa_dagster_tests.law.judgments import caption, read

A, B = "Alphasena v. Beta 1 NLR 2", "Gammage v. Delta 3 NLR 4"


def mentions_in(*paragraphs):
    text, sentences, record = read(*paragraphs)
    return text, record, read_mentions(text, record, read_voices(text, sentences, record))


def verdicts(*paragraphs):
    """The verdict on each case in order. One that the court only reports ends in an asterisk."""
    _, record, mentions = mentions_in(*paragraphs)
    chosen = (decisive_mention([case], mentions) for case in range(len(record.cases_cited)))
    return [each and each.verdict + "*" * each.is_reported for each in chosen]


ONE_CASE = [
    (f"{A} is hereby overruled.", "overruled"),
    (f"{A} has since been over-ruled.", "overruled*"),
    (f"{A} was reversed by the Privy Council.", "set aside*"),
    (f"{A} was decided per incuriam.", "per incuriam"),
    (f"{A} should not be followed.", "not followed"),
    (f"I am unable to agree with the view taken by the learned Chief Justice in {A}.", "not followed"),
    (f"I cannot subscribe to the decision in {A}.", "not followed"),
    (f"The judges who decided the case of {A} appear to have been in error.", "not followed"),
    (f"The case of {A}, in which it was held that no costs are due, has not been followed.", "not followed*"),
    (f"I doubt the correctness of the ruling in {A}.", "doubted"),
    (f"The remarks in {A} were only obiter.", "doubted"),
    (f"{A} has no application to the present case.", "distinguished"),
    (f"The case of {A}, which was cited for the appellant, has no bearing on this point.", "distinguished"),
    (f"{A} is not in point.", "distinguished"),
    (f"The present case is clearly distinguishable from {A}.", "distinguished"),
    (f"I distinguish the decision of this Court in {A}.", "distinguished"),
    (f"Counsel relied on {A}, but it does not assist him.", "distinguished"),
    (f"I do not think that {A} has any application here.", "distinguished"),
    (f"I am unable to see how the ruling in {A} helps the appellant.", "distinguished"),
    (f"Nor does the appellant gain anything from {A}.", "distinguished"),
    (f"I do not think that {A} was rightly decided.", "not followed"),
    (f"I do not think that {A} can be distinguished.", "followed"),
    (f"As this Court explained in {A}, reasons must be given.", "followed"),
    (f"I do not think that {A} is inapplicable.", None),
    (f"In my opinion {A} has no application to a case like the present.", "distinguished"),
    (f"The deed here is not on all fours with the deed in {A}.", "distinguished"),
    (f"The case of {A}, cited against that view, is no authority for the contention.", "distinguished"),
    (f"The claim cannot succeed in view of the decision in {A}.", "followed"),
    (f"The point was settled in {A}, which I follow.", "followed"),
    (f"Unless it is shown, which it is not, that {A} is wrong, nothing turns on this.", None),
    (f"He relied on {A}, but the soundness of the local cases has been doubted.", None),
    (f"We are bound by the decision in {A}.", "followed"),
    (f"This case is covered by the ruling in {A}.", "followed"),
    (f"Following {A}, I set the conviction aside.", "followed"),
    (f"{A} cannot be distinguished from this case.", "followed"),
    (f"I see no reason to depart from the decision in {A}.", "followed"),
    (f"I see no reason why the principle in {A} should not be applied here.", "followed"),
    (f"The approach in {A} accords with the Act and, in my view, ought to be preferred.", "followed"),
    (f"{A} is an authority for the view that they are inapplicable.", "followed"),
    (f"The former was considered by Omega J. in {A}. He refused to follow it.", None),
    (f"See {A}.", None),
    (f"It is competent for us to over-rule {A}, but it has stood long and I follow it.", "followed"),
    (f"It is open to this Court to overrule the decision in {A}.", None),
    (f"He rested his contention on {A}, and I have no hesitation in over-ruling it.", None),
    (f"I have read {A} with care, and I would overrule it.", "overruled"),
    (f"It was said that the remarks in {A} were obiter.", None),
    (f"The procedure indicated in {A} was not followed.", None),
    (f"The guidelines laid down in {A} have not been followed by the police.", None),
    (f"In {A} the court said that notice is needed, and this doctrine cannot apply to minors.", None),
    (f"I distinguish the present case from {A}.", "distinguished"),
    (f"On the issue of whether the notice was good, I now distinguish the decision in {A}.", "distinguished"),
    (f"We are asked by the appellants to say that {A} is wrong.", None),
    (f"The only difference between {A} and the present case is the date.", None),
    (f"That is a wide statement, which the decision in {A} does not support.", None),
    (f"Lawrie J. in {A} doubted whether such an action lies.", None),
    (f"The older cases cited in {A} are superseded by the Code.", None),
    (f"This court is allowed to distinguish a judgment, as held by Lawrie J. in {A}.", "followed"),
    (f"A seller may choose his order ({A}). The present case is different.", None),
    (f"Is {A} not distinguishable?", None),
    (f"{A} has not been overruled.", None),
    (f"{A} was not per incuriam.", None),
    (f"In {A} the objection was overruled.", None),
    (f"In {A} it was held that section 5 has no application to the present case.", None),
    (f"The Ordinance considered in {A} has no application.", None),
    (f"Counsel submitted that {A} was decided per incuriam.", None),
    (f"Counsel sought to distinguish {A}.", None),
    (f"The appellant tries to distinguish the present case from {A}.", None),
    (f"Assuming, however, that {A} was wrongly decided, the evidence is weak.", None),
    (f"The question is whether {A} was wrongly decided.", None),
    (f"The learned Magistrate declined to follow {A}.", None),
    (f"The learned District Judge has determined that {A} was not relevant.", None),
    (f"The learned District Judge, following {A}, dismissed the action.", None),
    (f"Sitting alone, I cannot overrule the decision in {A}.", None),
    (f"In {A} the trial Judge said: “I have considered the defence, and it is untenable and false.”", None),
]


@pytest.mark.parametrize(("sentence", "verdict"), ONE_CASE)
def test_only_a_verdict_that_the_court_asserts_counts(sentence, verdict):
    assert verdicts(sentence) == [verdict]


def test_words_run_together_give_the_same_verdict():
    rng, kept = random.Random(0), 0
    adverse = [(sentence, verdict) for sentence, verdict in ONE_CASE if verdict not in (None, "followed")]
    for sentence, verdict in adverse * 3:
        gap = rng.choice([found.start() for found in re.finditer(r"(?<=[a-z]) (?=[a-z]{2})", sentence)])
        (found,) = verdicts(sentence[:gap] + sentence[gap + 1 :])
        assert found in (verdict, None)
        kept += found == verdict
    assert kept >= 0.9 * 3 * len(adverse)


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (f"{A} was overruled in {B}.", ["overruled*", None]),
        (f"In {A} this Court overruled the decision in {B}.", [None, "overruled*"]),
        (f"{A}, which overruled {B}, binds us.", ["followed", "overruled*"]),
        (f"I decline to follow {A}, and I prefer {B}.", ["not followed", "followed"]),
        (f"{A} was followed in {B}.", [None, None]),
        (
            f"So held {A}, but there is a case ({B}) which throws doubt on the correctness of that decision.",
            ["doubted*", None],
        ),
        (f"{A} was distinguished in {B}.", [None, None]),
        (f"{A} and {B} are clearly distinguishable.", ["distinguished", "distinguished"]),
        (f"In {A} it was held that the principle of {B} would not apply.", [None, None]),
    ],
)
def test_a_verdict_goes_to_the_right_case(sentence, expected):
    assert verdicts(sentence) == expected


@pytest.mark.parametrize(
    ("afterwards", "verdict"),
    [
        ("That case is clearly distinguishable.", "distinguished"),
        ("It concerned a lease. This decision was later overruled.", "overruled*"),
        ("It has no application to the facts of this case.", "distinguished"),
        ("That was a sale by auction. The facts of the present case are quite different.", "distinguished"),
        ("With all respect to the judges who decided it, I am unable to agree.", "not followed"),
        ("I am unable to follow that decision.", "not followed"),
        ("That decision has never been followed.", "not followed*"),
        ("I am unable to distinguish that case from the present.", "followed"),
        ("I dissented from that decision, but I am bound by it.", "followed"),
        ("That decision has never been directly dissented from.", None),
        ("Counsel for the respondent submitted that that case is distinguishable.", None),
        ("This case is distinguishable on its facts from most.", None),
        (f"He also cites {B}. That case is distinguishable.", None),
        ("There is another case reported in the digest. That case is distinguishable.", None),
        ("I turn to the judgment of the learned District Judge. That judgment is wrong.", None),
        ("The aforesaid Court of Appeal judgment went further. I am unable to follow that decision.", None),
        ("That decision was reversed by the Privy Council.", "set aside*"),
        ("There the lease was upheld at first. That decision was reversed on appeal.", None),
        ("A lease must be in writing if it is long. That is not the case here.", None),
        ("In that case the lease was in writing, which is not the case here.", "distinguished"),
        ("The two judgments cited by the learned Judge are not in point.", None),
        ("Section 5 is short. It does not apply to minors.", None),
    ],
)
def test_a_verdict_that_refers_back_goes_to_the_case_under_discussion(afterwards, verdict):
    assert verdicts(f"He relies on {A}. {afterwards}")[0] == verdict


def test_such_a_verdict_is_shown_from_where_the_case_is_named():
    *_, (_, mention) = mentions_in(f"He relies on {A}. It concerned a lease. That case is not in point.")
    assert mention.text.startswith("He relies") and mention.text.endswith("not in point.")


def test_that_decision_is_not_the_case_in_which_it_was_treated():
    later = f"In {B}, however, that decision was not followed."
    assert verdicts(f"So it was decided in {A}. {later}") == ["not followed*", None]
    assert verdicts(f"In {B} a lease was upheld, but that case is not in point.") == ["distinguished"]


@pytest.mark.parametrize(
    "verdict", ["I regret my inability to agree with that reasoning.", "With respect, I am unable to agree."]
)
def test_the_view_that_is_rejected_is_that_of_the_court_that_spoke(verdict):
    assert verdicts(f"The Court in {A} declined to follow {B}. {verdict}") == ["not followed", None]
    assert verdicts(f"In {A} it was held, after citing {B}, that no costs are due. {verdict}") == [
        "not followed",
        None,
    ]
    assert verdicts(f"In {A} costs were given, but in {B} they were refused. {verdict}") == [
        None,
        "not followed",
    ]


def test_these_decisions_are_all_those_of_the_list():
    sentences = f"We were referred to {A} and {B}. These decisions have been dissented from."
    assert verdicts(sentences) == ["not followed*"] * 2


@pytest.mark.parametrize(
    "short",
    ["Alphasena's case", "The Alphasena case", "Alphasena (supra)", "The ruling in Alphasena", "Alphasena"],
)
def test_a_short_name_is_read_wherever_it_stands(short):
    assert verdicts(f"See {A}.", f"See {B}.", f"{short} is not in point.") == ["distinguished", None]


def test_a_case_that_shares_one_long_party_with_the_title_is_still_cited():
    parties = "Zeta Mills\nAppellant\nVs.\nThe Commissioner General of Inland Revenue\nRespondent\n"
    sentence = "I follow Omicron Ltd v. The Commissioner General of Inland Revenue."
    (case,) = read(sentence, head=caption(parties=parties))[2].cases_cited
    assert case.name.startswith("Omicron")


def test_a_judge_or_a_namesake_is_no_short_name():
    assert verdicts(f"See {A}.", "I am unable to agree with Alphasena J. on the sentence.") == [None]
    namesakes = f"See {A}, and Alphasena v. Omega 9 NLR 9."
    assert verdicts(namesakes, "Alphasena's case is not in point.") == [None, None]


def test_a_holding_that_is_set_out_and_applied_is_followed():
    holding, applied = f"In {A} it was held that a notice must be written.", "Hence this notice is bad."
    assert verdicts(f"{holding} {applied}") == ["followed"]
    assert verdicts(f"{holding} But the Act has changed since. {applied}") == [None]
    assert verdicts(f"Counsel relied on {A}.", f"{holding} {applied}") == [None]


def test_so_is_one_that_is_quoted_without_reserve():
    held = f"In {A} it was held “every notice is bad unless it is in writing and signed by one lessor.”"
    rest = ["The notice was oral.", "It was given in May.", "The tenant stayed on."]
    assert verdicts(held, *rest) == ["followed"]
    assert verdicts(held, "That, however, was under the old Act.", *rest) == [None]


def test_a_dissent_gives_no_verdict():
    reasons = ["The deed was read over to the parties before it was signed."] * 9
    majority = "A. Samplesinghe, J.", *reasons, "The appeal is dismissed."
    dissent = "B. Mockwardena, J.", "I respectfully dissent.", *reasons, f"I would overrule {A}."
    *_, (mention,) = mentions_in(*majority, *dissent)
    assert mention.in_dissent and mention.verdict is None


def test_every_mention_is_a_span_of_the_text():
    rng = random.Random(1)
    for _ in range(10):
        text, _, mentions = mentions_in(*(sentence for sentence, _ in rng.sample(ONE_CASE, 8)))
        assert len(mentions) >= 8
        assert all(each.text == " ".join(text.text[each.start : each.end].split()) for each in mentions)
