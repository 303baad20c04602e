import pytest

from scaleqa_dagster.law.models import Statute
from scaleqa_dagster.retrieval.judgments import IndexedJudgment
from scaleqa_dagster.retrieval.query.filters import Filters


def judgment(key, judge, title, *sections):
    statutes = [Statute(title=title, sections=list(sections))]
    return IndexedJudgment(key=key, file=key, title=key, passages=1, judges=[judge], statutes=statutes)


JUDGMENTS = [
    judgment("a", "J. A. N. de Samplesinghe", "Penal Code", "365B(2)(b)"),
    judgment("b", "J.A.N. De Samplesingha", "Penal Code", "365"),
    judgment("c", "P. de Samplesinghe", "Code of Criminal Procedure Act", "331(1)"),
    judgment("d", "R. Madeup", "Prevention of Terrorism (Temporary Provisions) Act"),
]


@pytest.mark.parametrize(
    ("chosen", "keys"),
    [
        ({"judge": "J. A. N. De Samplesinghe"}, "ab"),
        ({"judge": "samplesinghe"}, "abc"),
        ({"judge": "Nobody"}, ""),
        ({"statute": "Penal Code", "section": "s. 365 (B)"}, "a"),
        ({"statute": "Penal Code", "section": "365b"}, "a"),
        ({"statute": "Penal Code", "section": "365"}, "b"),
        ({"statute": "Penal Code", "section": "none"}, ""),
        ({"statute": "Criminal Procedure Code"}, "c"),
        ({"statute": "Act No. 15 of 1979", "section": "331"}, "c"),
        ({"statute": "pta"}, "d"),
    ],
)
def test_filters_know_a_judge_or_a_statute_by_any_spelling(chosen, keys):
    admitted = Filters(**chosen).admit(JUDGMENTS)
    assert "".join(each.key for each, passes in zip(JUDGMENTS, admitted, strict=True) if passes) == keys
