from datetime import date

from scaleqa_dagster.casebase.grounding import ground
from scaleqa_dagster.casebase.prompts import RecordReply
from scaleqa_dagster.law.models import CaseRecord, Evidence, Opinion, Party, Statute
from scaleqa_dagster.text.models import JudgmentText, Span
from scaleqa_dagster_tests.chat_server import RECORD

CAPTION = "SUPREME COURT\nSC Appeal No. 901/2099\nFictional Traders (Pvt) Ltd\n4th November, 2010\n\n"
BODY = (
    "On 01.02.2003 a charge was laid under section 296 of the Penal Code and s. 5 (1) of the Lighthouse Act. "
    "There were 12 witnesses. We follow Nagalingam vs. de Mel, 78 N.L.R. 231."
)
TEXT = JudgmentText(
    text=CAPTION + BODY, body=Span(start=len(CAPTION), end=len(CAPTION + BODY)), page_starts=[0]
)


def grounded(record=None, **reply):
    return ground(record or CaseRecord(), TEXT, [RecordReply(**RECORD | reply)], "scripted")


def test_what_the_text_does_not_contain_is_dropped():
    record = grounded(
        parties=[
            {"name": "Fictional Traders (Pvt) Ltd", "role": "Appellant"},
            {"name": "Invented Bank", "role": None},
        ],
        statutes=[
            {"title": "Penal Code", "sections": ["Section 296", "29", "12", "300"]},
            {"title": "Lighthouse Act", "sections": ["5(1)"]},
            {"title": "Evidence Ordinance", "sections": ["296"]},
            {"title": "witnesses", "sections": []},
        ],
        cases_cited=[
            {"name": "Nagalingam v. de Mel", "citation": "12 NLR 5"},
            {"name": "Donoghue v. Stevenson", "citation": "78 N.L.R. 231"},
        ],
        questions_of_law=["Was the charge bad?"],
    )
    assert [party.name for party in record.parties] == ["Fictional Traders (Pvt) Ltd"]
    assert [(s.title, s.sections) for s in record.statutes] == [
        ("Penal Code", ["296"]),
        ("Lighthouse Act", ["5(1)"]),
    ]
    assert [(case.name, case.citation) for case in record.cases_cited] == [("Nagalingam v. de Mel", None)]
    assert record.questions_of_law == [] and {"Invented Bank", "Evidence Ordinance"} < set(record.dropped)
    (place,) = (place for place in record.evidence if place.field == "cases_cited")
    assert (TEXT.text[place.start : place.end], place.page) == ("Nagalingam vs. de Mel", 1)


def test_the_heading_is_filled_from_the_caption_alone():
    record = grounded(
        court="Supreme Court", case_number="SC Appeal No. 901/2099", decided="4th November, 2010"
    )
    assert (record.court, record.decided) == ("Supreme Court", date(2010, 11, 4))
    record = grounded(court="Court of Appeal", case_number="SC Appeal 1/2001", decided="01.02.2003")
    assert (record.court, record.case_number, record.decided) == (None, None, None)


def test_what_the_rules_read_stands_and_rewritten_prose_loses_its_old_evidence():
    evidence = [Evidence(field="summary", start=0, end=1, page=1)]
    read = CaseRecord(
        outcome="dismissed", statutes=[Statute(title="Penal Code")], summary="Old.", evidence=evidence
    )
    record = grounded(read, outcome="allowed", statutes=[{"title": "penal code", "sections": ["296"]}])
    assert (record.outcome, record.statutes) == ("dismissed", [Statute(title="Penal Code", sections=["296"])])
    assert (record.summary, record.evidence, record.generator) == ("A scripted summary.", [], "scripted")


def test_the_models_parties_only_fill_a_gap():
    named = [{"name": "Fictional Traders", "role": None}, {"name": "Nagalingam", "role": None}]
    read = CaseRecord(parties=[Party(name="Another Fictional", role="Appellant")])
    assert [party.name for party in grounded(parties=named).parties] == ["Fictional Traders"]
    assert grounded(read, parties=named).parties == read.parties


def test_a_lone_dissent_gets_no_outcome():
    dissent = CaseRecord(opinions=[Opinion(author=None, kind="dissenting", start=0, end=1)])
    assert (grounded(outcome="allowed").outcome, grounded(dissent, outcome="allowed").outcome) == (
        "allowed",
        None,
    )
