import random

import pytest

from scaleqa_dagster.law.voices.attribution import read_voices
from scaleqa_dagster.law.voices.cues import speaker_of
from scaleqa_dagster.law.voices.holdings import holding_log_odds
from scaleqa_dagster.law.voices.models import describe_voice
from scaleqa_dagster_tests.law.judgments import read

RULE = "A keeper who leaves the lamp unlit must answer for the wreck."
HOLDING = "I hold that the keeper is liable."


def voices(*paragraphs, head=None):
    text, sentences, record = read(*paragraphs, head=head)
    return {text.text[each.start : each.end]: each for each in read_voices(text, sentences, record)}


def initials(*paragraphs, head=None):
    return "".join(each.voice[0] for each in voices(*paragraphs, head=head).values())


@pytest.mark.parametrize(
    ("sentence", "speaker"),
    [
        ("Learned counsel pointed out that the deed was void.", "party"),
        ("It was the contention of Mr. de Example that the deed was void.", "party"),
        ("In the second ground of appeal the Appellant contends that the deed is void.", "party"),
        ("Counsel submitted that this Court cannot hear the appeal.", "party"),
        ("It wasargued for theappellant that the deed was void.", "party"),
        ("Counsel made submissions that the deed was void.", "party"),
        ("The employer raised a preliminary objection that the suit was late.", "party"),
        ("The plaintiff's claim was rejected on the ground that it was late.", None),
        ("Since the appellant says that the deed is void, he must prove it.", "court"),
        ("In Keeper v. Attorney General [2007] 1 Sri LR 216 the court said:", None),
        ("In State v. Keeper their Lordships stated that the deed was void.", None),
        ("The Petitioner submitted an appeal to the Board.", None),
        ("I am unable to accept the submission that the deed was void.", "court"),
        ("Although counsel submitted that the deed was void, it bears two witnesses' names.", "court"),
        ("As counsel rightly submitted, the deed is void.", "court"),
        ("The learned Magistrate held that the deed was void.", "lower court"),
        ("After hearing the witnesses, the learned Judge has stated that the deed was void.", "lower court"),
        ("The learned Judge has correctly held that the deed was void.", "court"),
        ("The learned Judge ought to have held that the deed was void.", None),
        (
            "If the Magistrate is satisfied that the facts stated show that a breach is likely, he must act.",
            "court",
        ),
        ("Another ground urged by the accused was that the deed was void.", "party"),
        ("The Magistrate was of opinion that the deed was void.", "lower court"),
        ("It was also his evidence that the lamp was out.", "witness"),
        ("The plaintiff does not expressly state that he asked for the lamp.", None),
        ("He accordingly dismissed the plaintiff's action.", None),
        ("The learned Judge convicted the accused.", None),
        ("PW1 said that the lamp was out.", "witness"),
        ("The accused admitted in his dock statement that he slept.", "witness"),
        ("A deed that is not attested is void.", None),
    ],
)
def test_a_sentences_own_words_name_its_speaker(sentence, speaker):
    assert speaker_of(sentence) == speaker


def test_he_is_whoever_was_last_the_subject():
    assert initials("Counsel for the keeper was brief.", "He added that the lamp was old.") == "cp"
    assert initials("PW2 was on the jetty.", "He added that the lamp was old.") == "cw"


def test_a_submission_runs_on_until_the_court_answers():
    argued = f"Counsel submitted that the lamp was lit. {RULE}"
    assert initials(f"{argued} However, the log shows otherwise.") == "ppc"
    assert initials(f"{argued} {HOLDING}") == "ppc"
    assert initials(argued, "The log shows otherwise.") == "ppc"


def test_a_sentence_that_only_runs_on_is_labelled_as_doubtful():
    argued, following = voices(f"Counsel submitted that the lamp was lit. {RULE}").values()
    assert describe_voice(argued) == "A party's case"
    assert describe_voice(following) == "A party's case, or the court's reply"


@pytest.mark.parametrize("reply", ["If so, the wreck is a mystery.", "This was upheld by the High Court."])
def test_a_submission_ends_where_the_court_takes_it_up(reply):
    assert initials(f"Counsel submitted that the lamp was lit. {reply}") == "pc"


def test_the_facts_from_which_counsel_concludes_are_counsels():
    assert initials("The keeper is old. As such, counsel submits that bail is due.") == "pp"


def test_list_items_take_the_voice_of_their_lead_in_until_the_judgments_own_numbers_resume():
    found = voices(
        "7. The Petitioner has pleaded the following exceptional circumstances.",
        "1. The suspect is the sole breadwinner of his family.",
        "2. Long remand is an exceptional circumstance in law.",
        "8. Exceptional circumstances are not defined by the statute.",
    )
    assert [each.voice for each in found.values()] == ["court", "party", "party", "court"]
    assert initials("I impose these conditions:", "1. The suspect must give up his passport.") == "cc"


@pytest.mark.parametrize(
    ("lead_in", "first", "last"),
    [
        ("Leave was granted on these questions of law:", "1. Was the lamp lit?", "2. Is the keeper liable?"),
        ("Counsel raised these grounds of appeal:", "1. The lamp was lit.", "2. The keeper was awake."),
        ("Section 9 of the Lamps Act reads:", "(1) A lamp shall be lit.", "(2) A keeper shall stay awake."),
    ],
)
def test_the_courts_words_that_run_on_from_the_last_item_are_its_own(lead_in, first, last):
    found = list(voices(lead_in, first, f"{last} One must begin with the log. {RULE}").values())
    assert [each.voice == "court" for each in found] == [True, False, False, True, True]


def test_an_item_in_the_middle_of_a_list_may_have_several_sentences():
    items = ["1. The lamp was lit.", "2. The keeper was awake. He had slept all day.", "3. The log is false."]
    assert initials("Counsel raised these grounds of appeal:", *items) == "cpppp"


def test_a_list_may_have_lost_its_line_breaks_or_its_full_stops():
    lead_in = "Counsel raised the following objections:"
    assert initials(f"{lead_in} (a) The lamp was lit. (b) The log is false. {HOLDING}").endswith("pc")
    assert initials(lead_in, "1 The lamp was lit;", "2 The log is false;", "3 The suit is late.") == "cppp"


def test_a_lead_in_announces_only_what_comes_next():
    lead_in = "In Thoduwawa v. Harbour Master the following rule was laid down."
    assert initials(f"{lead_in} The lamp was out.", "The wind rose.") == "ccc"


@pytest.mark.parametrize("closing", ["” 20.", "**", "''"])
def test_a_quotation_ends_at_a_misread_mark_or_one_with_words_after_it(closing):
    lead_in = "In Thoduwawa v. Harbour Master, the Supreme Court held as follows:"
    found = voices(
        lead_in, f"“{RULE}{closing} The log was not kept. The wind rose.", "The word “lamp” is wide."
    )
    assert found["The wind rose."].voice == "court"


def test_a_stray_mark_does_not_close_a_quotation_that_opened_paragraphs_before():
    found = voices(
        "The Judge said: “The lamp was out and the keeper was asleep.", *[RULE] * 10, "A keeper ” is one."
    )
    assert found[RULE].voice == "court"


@pytest.mark.parametrize(
    "opening",
    [
        ["The light was not “ tended M within the meaning of the rule."],
        ["He was not a “ keeper ” within the meaning of the rule."],
        ["The Judge put it thus.", "“ A lamp that is not lit is no lamp within the meaning of the rule."],
    ],
)
def test_an_old_reports_lost_mark_does_not_give_the_courts_words_to_a_quotation(opening):
    own = f"That case can easily be distinguished. {RULE} The Judge called it a want of care ” and no more."
    *before, last = opening
    found = voices(*before, f"{last}{chr(10) * 2 if before else ' '}{own}")
    assert found[RULE].voice == "court"


def test_what_a_litigant_states_does_not_take_over_the_courts_narrative():
    assert initials("The Petitioner states that he lit the lamp. The ship struck at midnight.") == "pc"
    assert initials("The Petitioner states that he lit the lamp. Therefore he owes nothing.") == "pp"


def test_a_ground_that_the_court_repeats_as_a_heading_is_still_the_partys():
    ground = "The sanction of the Harbour Master has not been obtained."
    lead_in = "Counsel raised the following objections:"
    assert initials(lead_in, f"(a) {ground}", "I take them in turn.", ground).endswith("pcp")


@pytest.mark.parametrize(
    "quotation",
    [
        [f"“{RULE}", f"{HOLDING} He slept on his watch.”"],
        [f"“{RULE}", f"“{HOLDING} He slept on his watch.”"],
        [RULE, f"{HOLDING} He slept on his watch.”"],
        [f"“{RULE} {HOLDING} He slept on his watch."],
        [f'"{RULE} The word "keeper" is a wide one. He slept on his watch."'],
        [f"{RULE} {HOLDING} He slept on his watch."],
    ],
)
def test_a_quotation_spans_paragraphs_and_may_lack_its_marks(quotation):
    lead_in = "In Thoduwawa v. Harbour Master, the Supreme Court held as follows:"
    first, *quoted, last = voices(lead_in, *quotation, "That rule applies to this keeper.").values()
    assert (first.voice, last.voice, len(quoted)) == ("court", "court", 3)
    assert {describe_voice(each) for each in quoted} == {"Quoted from Thoduwawa v. Harbour Master"}


@pytest.mark.parametrize(
    ("lead_in", "label", "is_authority"),
    [
        ("Section 9 of the Penal Code reads as follows:", "Quoted from the Penal Code", True),
        ("Professor Example says in his book:", "Quoted from a commentary", True),
        (
            "The Minister said in his speech on section 9 of the Act:",
            "Quoted from a document or speech",
            False,
        ),
        ("The learned Magistrate stated in her order:", "The lower court's view", False),
        ("The impugned order applies section 9 of the Act thus:", "The lower court's view", False),
        ("PW1 said in her evidence:", "Evidence", False),
    ],
)
def test_a_quotation_is_of_what_its_lead_in_names(lead_in, label, is_authority):
    quoted = voices(lead_in, f"“{RULE}”")[f"“{RULE}”"]
    assert (describe_voice(quoted), quoted.is_authority) == (label, is_authority)


def test_a_section_may_follow_a_lead_in_that_ends_in_a_full_stop():
    assert initials("Section 54 of the Penal Code reads as follows.", f"54. {RULE}", HOLDING) == "cqc"


def test_a_section_goes_on_through_its_limbs_and_may_open_with_a_mark_turned_round():
    limbs = ["Firstly- If the lamp is unlit; or", "Secondly- If the keeper is asleep."]
    assert initials("Section 9 of the Penal Code reads as follows:", *limbs, HOLDING) == "cqqc"
    assert (
        initials(
            f"Section 9 of the Code says that ” When a keeper sleeps he must answer for the wreck.” {HOLDING}"
        )
        == "qc"
    )


def test_an_item_knows_the_words_that_govern_it():
    stem, item = "(2) A court shall not suspend a sentence if-", "(b) the offender is serving another term."
    found = voices("Section 9 provides:", stem, "(a) the law sets a minimum term;", item)
    assert (found[item].voice, found[item].lead_in.start) == ("quoted", found[stem].start)


def test_an_old_report_opens_with_counsels_speeches():
    report = [
        "Ouster can be presumed from long possession.",
        "[Sample J.—Must not time shift the burden?] It does not shift it at all.",
        "Mock, K.C. (with him Example), for the respondent.—Possession was adverse throughout.",
        "Counsel cited several cases. Forty years is enough for any presumption.",
        "Cur. adv. vult.",
        "December 16, 1918. Sample C.J.—",
        RULE,
    ]
    found = voices(*report, head="Keeper v. Pilot\n\n")
    assert found[RULE].voice == "court"
    assert {each.voice for text, each in found.items() if "ossession" in text or "Forty" in text} == {"party"}


@pytest.mark.parametrize(
    "other",
    [
        "The keeper's duty has been discussed at length in several cases.",
        "It is necessary to consider the principles that govern a keeper's duty.",
        "The keeper is directed to report to the police within two weeks from today.",
        "The appellant was asleep when the ship struck.",
    ],
)
def test_a_rule_reads_as_law_and_a_pointer_an_order_or_a_fact_does_not(other):
    assert holding_log_odds(other) < 0.3 < holding_log_odds(RULE)


def test_a_submission_within_a_quoted_judgment_states_no_law():
    submission = "He submits that a keeper must answer for the wreck."
    found = voices(
        "Counsel rose.", "In Thoduwawa v. Harbour Master it was held:", f"“{RULE} {submission} It is so.”"
    )
    assert found[submission].voice == "quoted" and found[submission].holding < 0


def test_a_question_is_no_authority():
    assert not any(
        each.is_authority for each in voices("The question is whether the keeper is liable.").values()
    )


def test_every_sentence_gets_one_voice_and_a_lead_in_comes_before_it():
    pieces = [
        RULE,
        HOLDING,
        "“",
        "”",
        '"',
        "It reads:",
        "(a) one;",
        "1. Counsel argued that it is so.",
        "\n\n",
    ]
    for seed in range(60):
        text, sentences, record = read(" ".join(random.Random(seed).choices(pieces, k=25)))
        found = read_voices(text, sentences, record)
        assert [each.start for each in found] == [each.start for each in sentences if each.part != "caption"]
        assert all(each.lead_in.end <= each.start for each in found if each.lead_in)
