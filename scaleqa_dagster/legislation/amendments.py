"""Ties each amending section to the statute and the provisions that it changes.

Only a section's own words count. What it quotes, to be put into another statute, amends nothing.
"""

import re
from collections.abc import Iterator

from scaleqa_dagster.legislation.changes import Change, find_changes
from scaleqa_dagster.legislation.clauses import Clause, Law, find_clauses, laws_changed, principal_by_title
from scaleqa_dagster.legislation.commencement import Commencement, stated_effect
from scaleqa_dagster.legislation.models import Amendment, Enactment, Section
from scaleqa_dagster.legislation.particulars import casebase_title
from scaleqa_dagster.legislation.provisions import find_provisions
from scaleqa_dagster.legislation.sections import Body

UNREAD_NUMBER = "a section whose number could not be read"
LAST_USUAL_LETTER = "H"
DEFINED = re.compile(r"referred to as\W{1,4}(?:the\W{1,4})?princip")


def find_amendments(statute: Enactment, body: Body, commencement: Commencement) -> list[Amendment]:
    """Return every change that a statute makes in other laws, once for each section and provision."""
    amendments: dict[tuple[str, Law, str | None, str | None], Amendment] = {}
    sections = {section.number: section for section in statute.sections}
    for section, clause, laws in _clauses_with_laws(statute, body):
        quoted = {each.number: each for each in body.quoted[section]}
        for law, change in find_changes(clause, laws, list(quoted), body.schedules):
            if law.title == statute.title and law.year in (None, statute.year):
                continue  # A namesake that cannot be told from this statute, as in Article 171.
            misread = change.target if _is_misread(change.target, sections[section], statute) else None
            if misread:
                change = Change(change.action, other=UNREAD_NUMBER)
            amendment = Amendment(
                section=section,
                action=change.action,
                statute=casebase_title(law.title),
                statute_title=law.title,
                statute_number=law.number,
                statute_year=law.year,
                target=change.target,
                other=change.other,
                misread_as=misread,
                passage=clause.written,
                new_section=quoted.get(change.target or "")
                if change.action in ("inserts", "replaces")
                else None,
                certified=statute.certified,
                commencement=stated_effect(clause.head) or commencement.of(section, change.target),
            )
            amendments.setdefault((section, law, change.target or misread, change.other), amendment)
    return list(amendments.values())


def _is_misread(target: str | None, section: Section, statute: Enactment) -> bool:
    """Whether OCR may have misread a section's letter, which is set as a small capital.

    The marginal note gives the number a second time. Without one, a letter that few sections have is doubted.
    """
    if not target or section.page not in statute.ocr_pages:
        return False
    noted = [each.number for each in find_provisions(section.heading or "")]
    if target in noted:
        return False
    if target.isdigit():  # The letter was lost, or was taken for a digit.
        return any(not each.isdigit() and each[:-1] in (target, target[:-1]) for each in noted)
    return bool(noted) or target[-1] > LAST_USUAL_LETTER


def _clauses_with_laws(statute: Enactment, body: Body) -> Iterator[tuple[str, Clause, list[Law]]]:
    """Each section's clauses, with "the principal enactment" and "that Act" resolved."""
    principal = last = principal_by_title(statute)
    for section, words in body.own_words.items():
        for clause in find_clauses(words):
            if not (laws := laws_changed(clause, principal, last)):
                continue
            if principal and principal.title == laws[0].title and not laws[0].number:
                laws[0] = principal
            if DEFINED.search(clause.written):
                principal = laws[0]
            last = laws[-1]
            yield section, clause, laws
