"""The passages in which a draft argues law, for which courts' leading authorities can be asked."""

import re
from collections.abc import Sequence

from scaleqa_dagster.drafts.citations import DraftCitation, position_in_body
from scaleqa_dagster.law.located import one_line
from scaleqa_dagster.law.patterns import any_case, phrases
from scaleqa_dagster.text.models import JudgmentText

MOST_POINTS = 40
SHORTEST_POINT, LONGEST_POINT = 120, 900  # Characters.

# A paragraph, or in a long one as many whole sentences as fit.
_PASSAGE = re.compile(
    rf"[^\n]{{1,{LONGEST_POINT}}}(?:$|(?<=[a-z”\"]{{2}}[.?”\"]) )|[^\n]{{1,{LONGEST_POINT}}}", re.MULTILINE
)
_ARGUES_LAW = any_case(
    r"\b"
    + phrases(
        "submit, settled, trite, principle, doctrine, rule, law, legal, burden, presum, test, jurisdiction",
        "must, cannot, need, ought, entitled, requir, amount, constitut, section, article, held, unless",
    )
)


def find_points(text: JudgmentText, cited: Sequence[DraftCitation]) -> list[str]:
    """Give the passages that cite a case or speak most of law, in order, without their citations."""
    words = list(text.text[: text.body.end])
    marks = set()
    for place in (place for each in cited for place in each.places):
        marks.add(position_in_body(text, place.start))
        if place.end <= len(words):  # A name would only find the courts that name that case.
            words[place.start : place.end] = "…".ljust(place.end - place.start)
    weighed = []
    for passage in _PASSAGE.finditer("".join(words), text.body.start):
        cues = {cue.lower() for cue in _ARGUES_LAW.findall(passage[0])}
        weight = len(cues) + 2 * any(passage.start() <= mark <= passage.end() for mark in marks)
        if weight and len(point := one_line(passage[0])) >= SHORTEST_POINT:
            weighed.append((-weight, passage.start(), point))
    return [point for *_, point in sorted(sorted(weighed)[:MOST_POINTS], key=lambda each: each[1])]
