"""Checks a draft's text, and puts the findings together."""

from collections.abc import Iterator, Mapping

from scaleqa_dagster.drafts.citation_verdicts import Verdict, judge_citations
from scaleqa_dagster.drafts.citations import DraftCitation, find_draft_citations
from scaleqa_dagster.drafts.collection import Collection
from scaleqa_dagster.drafts.models import Caution, CheckedAuthority, CheckedQuotation, DraftReport
from scaleqa_dagster.drafts.omissions import find_omissions
from scaleqa_dagster.drafts.places import Places
from scaleqa_dagster.drafts.points import find_points
from scaleqa_dagster.drafts.quotation_verdicts import check_quotation
from scaleqa_dagster.drafts.quotations import DraftQuotation, find_draft_quotations
from scaleqa_dagster.drafts.sections import SectionChecker
from scaleqa_dagster.errors import DocumentError, NoIndex
from scaleqa_dagster.law.statutes.extraction import find_statutes
from scaleqa_dagster.retrieval.standing import Standing
from scaleqa_dagster.text.models import JudgmentText

MOST_QUOTATIONS = 1000


def check_text(collection: Collection, text: JudgmentText) -> DraftReport:
    """Check a draft's citations and quotations. Raise DocumentError if it has too many of either."""
    cited, places = find_draft_citations(text), Places(text)
    verdicts = dict(zip(cited, judge_citations(collection, cited), strict=True))
    book = collection.passages.index.statutes
    statutes = SectionChecker(book, collection.passages, text.text, places) if book else None
    quotations = [checked for _, checked in check_quotations(collection, text, verdicts, statutes)]
    meant = [each for verdict in verdicts.values() if (each := verdict.authority or verdict.namesake)]
    notes, names = (
        _notes(collection, text, quotations.count(None)),
        [each.name for each in cited if each.name],
    )
    try:
        omitted = find_omissions(collection, find_points(text, cited), meant, names)
    except NoIndex:
        omitted = find_omissions(collection, [], meant, names)
        notes.append(
            "Leading cases were not looked for, since they have no index yet. `scaleqa run` makes it."
        )
    return DraftReport(
        authorities=[_authority(collection, each, verdict, places) for each, verdict in verdicts.items()],
        quotations=list(filter(None, quotations)),
        omitted=omitted,
        statutes=find_statutes(text.text),
        sections=statutes.sections() if statutes else [],
        notes=notes,
    )


def check_quotations(
    collection: Collection,
    text: JudgmentText,
    verdicts: Mapping[DraftCitation, Verdict],
    statutes: SectionChecker | None = None,
) -> Iterator[tuple[DraftQuotation, CheckedQuotation | None]]:
    """Give each quotation with its verdict, or with None if it is neither a case's nor a held section's."""
    quotations, places = find_draft_quotations(text, list(verdicts)), Places(text)
    set_off = [each for each in quotations if not each.marked and each.attribution == "other"]
    if len(quotations) - len(set_off) > MOST_QUOTATIONS:
        raise DocumentError(f"it has over {MOST_QUOTATIONS:,} quotations, which is the limit")
    # A paragraph that is only set off may be no quotation, so many of them are no ground to refuse a draft.
    passed_over = {each.start for each in set_off[MOST_QUOTATIONS:]}
    quotations = [each for each in quotations if each.start not in passed_over]
    held = {
        cited: collection.passages.place_of(meant.id if (meant := verdict.authority) else None)
        for cited, verdict in verdicts.items()
    }
    for each in quotations:
        words, cases = text.text[each.start : each.end], {case: held[case] for case in each.cases}
        checked = check_quotation(collection.passages, each, words, cases, places.at(each.start))
        if statutes and (not checked or checked.status == "not found" or each.attribution != "case"):
            of_a_section = statutes.check(each)
            checked = of_a_section if of_a_section and (of_a_section.section or not checked) else checked
        if checked or each.marked:
            yield each, checked


def _authority(
    collection: Collection, cited: DraftCitation, verdict: Verdict, places: Places
) -> CheckedAuthority:
    cautions = collection.cautions(verdict.authority) if verdict.authority else []
    if namesake := verdict.namesake:
        cautions += [
            Caution(text=f"If this is the same case: {each.text}", passage=each.passage)
            for each in collection.cautions(namesake)
        ]
    return CheckedAuthority(
        as_written=cited.as_written,
        status=verdict.status,
        cautions=[each.text for each in cautions],
        reason=verdict.reason,
        suggestion=verdict.suggestion,
        name=cited.name,
        citations=cited.references or list(filter(None, [cited.unread])),
        authority=verdict.authority.id if verdict.authority else None,
        passage=collection.citing_passage(*verdict.shown) if verdict.shown else None,
        later_history=Standing(flags=verdict.authority.flags).later_history if verdict.authority else None,
        caution_passages=cautions,
        places=list(dict.fromkeys(places.at(place.start) for place in cited.places)),
    )


def _notes(collection: Collection, text: JudgmentText, passed_over: int) -> list[str]:
    notes = [f"The draft {warning}." for warning in text.warnings]
    if text.ocr_pages:
        notes.append("The draft has scanned pages, so a difference may be an error in reading them.")
    if text.redacted_pages:
        notes.append(
            "The file holds hidden or deleted words, which were not checked. Remove them before filing it."
        )
    if passed_over:
        count = "One quotation was" if passed_over == 1 else f"{passed_over} quotations were"
        statute = "a section that is not held" if collection.passages.index.statutes else "a statute"
        notes.append(f"{count} not checked, as being from {statute}, a witness, a document or no named case.")
    if any(judgment.fictional for judgment in collection.passages.index.judgments):
        notes.append("The collection holds the fictional sample judgments, which are not law.")
    return notes
