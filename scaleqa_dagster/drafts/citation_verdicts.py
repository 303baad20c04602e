"""Says whether a citation is found, miscited or unknown, and on what evidence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scaleqa_dagster.drafts.citations import DraftCitation
from scaleqa_dagster.drafts.collection import Collection
from scaleqa_dagster.drafts.models import AuthorityStatus
from scaleqa_dagster.drafts.references import (
    differing_parts,
    impossibility,
    is_a_page_within,
    is_a_typing_slip,
    parts_of,
    years_of,
)
from scaleqa_dagster.law.citations.name_matching import (
    is_the_state,
    party_keys,
    same_case_name,
    share_a_party,
    similar_case_name,
)
from scaleqa_dagster.retrieval.authorities.catalogue import Likeness, NameMatch, reference_members
from scaleqa_dagster.retrieval.authorities.models import Authority

OUTVOTED_BY = 3  # A citation is a slip if another is given this many times as often.
WELL_ATTESTED, LEADING = 2, 10  # How many judgments cite such a case.
VERY_RARE_NAME = 3  # It has a word that no more names have.
FIRST_PAGES = 5  # A judge often gives one of these, and not the report's very first.


@dataclass(frozen=True)
class Verdict:
    """What the collection says of one citation."""

    status: AuthorityStatus
    reason: str
    authority: Authority | None = None  # The case that the draft means.
    suggestion: str | None = None
    shown: tuple[Authority, str | None] | None = (
        None  # The case and the citation whose passage is the evidence.
    )
    namesake: Authority | None = None  # A case that it may be, whose cautions would then hold.


def judge_citations(collection: Collection, cited: Sequence[DraftCitation]) -> list[Verdict]:
    """Judge each of a draft's citations by the collection, by its own parts, and by the draft's others."""
    verdicts = [_Inquiry(collection, each).verdict() for each in cited]
    return [_against_the_rest(each, verdict, cited) for each, verdict in zip(cited, verdicts, strict=True)]


class _Inquiry:
    def __init__(self, collection: Collection, cited: DraftCitation) -> None:
        self._cited, catalogue = cited, collection.catalogue
        self._namesakes = catalogue.by_name(cited.name) if cited.name else []
        self._is_common = bool(cited.name and catalogue.is_common(cited.name))
        members = [member for reference in cited.references for member in reference_members(reference)]
        self._bearers = [(each, ref) for ref in members for each in catalogue.by_reference(ref)]
        self._collection = collection

    def verdict(self) -> Verdict:
        """Try the kinds of evidence from the strongest to the weakest."""
        verdict = (
            self._by_citation(named=True)
            or self._by_near_citation()
            or self._of_another_case()
            or self._cited_otherwise(self._sole_namesake())
            or self._by_citation(named=False)
            or self._by_name()
        )
        fault = next(filter(None, map(impossibility, self._cited.reports)), None)
        if not fault:
            return verdict
        meant = verdict.authority or verdict.namesake
        suggestion = verdict.suggestion or _main_citation(meant)
        known = f" {_evidence(meant, suggestion)}" if meant and suggestion else ""
        return replace(verdict, status="miscited", reason=fault + known, suggestion=suggestion)

    def _by_citation(self, named: bool) -> Verdict | None:
        """A case has both this citation and this name, or else has the citation and no known name."""
        agreeing = [
            (each, ref)
            for each, ref in self._bearers
            if (self._is_named(each) if named else not _names(each))
        ]
        if not agreeing:
            return None
        authority, reference = max(agreeing, key=lambda pair: (pair[1] in pair[0].citations, _votes(*pair)))
        if (
            verdict := self._slip(authority)
            or self._of_another_case(authority)
            or self._cited_otherwise(authority)
        ):
            return verdict
        shown = reference if reference in authority.citations else _main_citation(authority)
        reason = _evidence(authority, shown)
        if unconfirmed := [each for each in self._cited.references if not _votes(authority, each)]:
            reason += f" Nothing here confirms {' or '.join(unconfirmed)}."
        if not named:
            reason += " Nothing here confirms the name."
        return Verdict("found", reason, authority, shown=(authority, shown))

    def _slip(self, authority: Authority) -> Verdict | None:
        """Some judgment makes the same slip as the draft, but far more give another citation."""
        references = self._cited.references
        namesakes = [each.authority for each in self._namesakes if each.likeness <= Likeness.slip]
        for cited in references:
            rivals = [(authority, known) for known in authority.citations if cited not in authority.citations]
            rivals += [
                (rival, known)
                for rival in namesakes
                for known in rival.citations
                if rival.id != authority.id
                and _votes(rival, known) >= OUTVOTED_BY * max(_votes(authority, cited), 1)
            ]
            for rival, known in rivals:
                if known not in references and self._is_mistaken_for(cited, known):
                    return _miscited(rival, cited, known)
        return None

    def _by_near_citation(self) -> Verdict | None:
        """A case of this name, or of much this name, has a citation that differs in little."""
        candidates = [
            (each.authority, each.likeness <= Likeness.slip + (each.authority.cited_by > 1))
            for each in self._namesakes
        ]
        if self._cited.name and self._cited.references:
            candidates += [(each, False) for each in self._collection.sharing_a_rare_word(self._cited.name)]
        near = [
            (len(parts), not is_named, -_votes(authority, known), at, cited, known)
            for at, (authority, is_named) in enumerate(candidates)
            for cited in self._cited.references
            for known in authority.citations
            if (parts := differing_parts(cited, known)) is not None
            and self._is_near_enough(cited, known, _votes(authority, known), is_named)
        ]
        if not near:
            return None
        *_, at, cited, known = min(near)
        authority = candidates[at][0]
        if self._is_mistaken_for(cited, known):
            return _miscited(authority, cited, known)
        return Verdict("found", _evidence(authority, known), authority, shown=(authority, known))

    def _is_near_enough(self, cited: str, known: str, votes: int, is_named: bool) -> bool:
        """The less the name tells, the more the citation must."""
        if is_named and not self._is_common:
            return True
        is_likely = is_named and (votes >= OUTVOTED_BY or is_a_page_within(cited, known))
        return len(differing_parts(cited, known) or []) < 2 and (is_likely or is_a_typing_slip(cited, known))

    def _of_another_case(self, found: Authority | None = None) -> Verdict | None:
        """A citation is known, and is that of a case with another name."""
        owners = [
            (each, ref)
            for each, ref in self._bearers
            if ref in each.citations
            and _names(each)
            and not (self._is_named(each) or (found and _votes(found, ref)))
            # Appeals that were heard together share a number, and courts name them by either appellant.
            and _votes(each, ref) >= (1 if parts_of(ref).is_report else 2)
        ]
        if not owners:
            return None
        owner, reference = max(owners, key=lambda pair: _votes(*pair))
        reason = f"{reference} is another case here. {_evidence(owner, reference)}"
        meant = found or self._sole_namesake()
        suggestion = _main_citation(meant)
        if meant and suggestion:
            reason += f" {_evidence(meant, suggestion)}"
        return Verdict("miscited", reason, meant, suggestion, shown=(owner, reference))

    def _cited_otherwise(self, authority: Authority | None) -> Verdict | None:
        """The name is of one reported case, and the draft's report cannot be another report of that case."""
        reports = [report.canonical for report in self._cited.reports]
        if not (authority and reports) or any(_votes(authority, each) for each in reports):
            return None
        if self._may_be_a_parallel_report(authority):
            return None
        known = _main_citation(authority)
        if not (known and parts_of(known).is_report) or _votes(authority, known) < self._votes_to_outweigh():
            return None
        reason = (
            f"{_evidence(authority, known)} None gives this citation, though another case may have the name."
        )
        return Verdict("miscited", reason, None, known, (authority, known), namesake=authority)

    def _votes_to_outweigh(self) -> int:
        """How many judgments must cite a case of this name, for quite another citation to be questioned."""
        name = self._cited.name or ""
        if self._collection.has_a_rare_word(name, VERY_RARE_NAME):
            return 1
        is_spelt_alike = any(each.likeness == Likeness.same for each in self._namesakes)
        is_a_prosecution = any(map(is_the_state, party_keys(name)))  # Many an accused has that surname.
        return WELL_ATTESTED if is_spelt_alike and not is_a_prosecution else LEADING

    def _may_be_a_parallel_report(self, authority: Authority) -> bool:
        series = {parts_of(each).series for each in authority.citations}
        is_new = series.isdisjoint(
            parts_of(each).series for each in self._cited.references if "/" not in each
        )
        return is_new and self._may_be_of_the_same_time(authority)

    def _by_name(self) -> Verdict:
        """Nothing here has the citation, or the draft gives none."""
        cited, authority = self._cited, self._sole_namesake()
        if cited.unread and (verdict := self._completed()):
            return verdict
        if not authority:
            if self._namesakes and not cited.references:
                return Verdict(
                    "unknown", "Several cases here have such a name, and no citation tells which it is."
                )
            return Verdict(
                "unknown", "No judgment here cites a case in this way, so it could not be checked."
            )
        known = _main_citation(authority)
        evidence, shown = _evidence(authority, known), (authority, known)
        if not cited.references and self._may_be_of_the_same_time(authority):
            return Verdict("found", f"It was found by its name alone. {evidence}", authority, shown=shown)
        if self._may_be_a_parallel_report(authority) and self._is_of_the_same_time(authority):
            reason = f"It was found by its name and year, but nothing here confirms this citation. {evidence}"
            return Verdict("found", reason, authority, shown=shown)
        reason = f"No judgment here gives this citation, but it may be this case. {evidence}"
        return Verdict("unknown", reason, shown=shown, namesake=authority)

    def _completed(self) -> Verdict | None:
        """Match what could be read of a broken citation, as "71 NLR" or "96 NLR 12", with a namesake's."""
        figures = set(re.findall(r"\d+", self._cited.unread or ""))
        reason = f"“{self._cited.unread}” lacks a part, or has one that no report has."
        for match in self._namesakes:
            for known in match.authority.citations:
                if parts_of(known).is_report and figures.intersection(parts_of(known)[1:4]):
                    reason += f" {_evidence(match.authority, known)}"
                    return Verdict("miscited", reason, match.authority, known, (match.authority, known))
        return Verdict("miscited", reason, namesake=self._sole_namesake())

    def _is_mistaken_for(self, cited: str, known: str) -> bool:
        is_a_pinpoint = any(each.pinpoint and each.canonical == cited for each in self._cited.reports)
        return bool(differing_parts(cited, known)) and not (is_a_pinpoint and is_a_page_within(cited, known))

    def _is_named(self, authority: Authority) -> bool:
        """Whether the draft's name may be this case's. Courts shorten names, and choose among the parties."""
        name, names = self._cited.name, _names(authority)
        if not name or any(match.authority.id == authority.id for match in self._namesakes):
            return True
        if (place := self._collection.passages.place_of(authority.id)) is not None:
            names += self._collection.passages.index.judgments[place].parties
        if any(similar_case_name(name, each) for each in names):
            return True
        # One party in common is enough, unless the whole name is well known as another case's.
        other = self._sole_namesake()
        return not (other and other.cited_by >= WELL_ATTESTED) and any(
            share_a_party(name, each) for each in names
        )

    def _identifies(self, match: NameMatch) -> bool:
        return match.likeness <= Likeness.slip and not self._is_common

    def _sole_namesake(self) -> Authority | None:
        """The one case of this name, or the one that is cited far more than the rest together."""
        nearest = [
            match.authority
            for match in self._namesakes
            if match.likeness == self._namesakes[0].likeness and self._identifies(match)
        ]
        dated = [each for each in nearest if self._is_of_the_same_time(each)] or nearest
        first = max(dated, key=lambda each: each.cited_by, default=None)
        rest = sum(max(each.cited_by, 1) for each in dated if each is not first)
        return first if first and first.cited_by >= OUTVOTED_BY * rest else None

    def _years(self) -> set[int]:
        cited = self._cited
        years = {year for report in cited.reports for year in years_of(report.canonical)}
        return years or set(range(cited.year - 1, cited.year + 2) if cited.year else ())

    def _is_of_the_same_time(self, authority: Authority) -> bool:
        return not self._years().isdisjoint(_years_of(authority))

    def _may_be_of_the_same_time(self, authority: Authority) -> bool:
        return not (self._years() and _years_of(authority)) or self._is_of_the_same_time(authority)


def _against_the_rest(cited: DraftCitation, verdict: Verdict, others: Sequence[DraftCitation]) -> Verdict:
    """Question a citation that the collection cannot check, if the draft itself gives the case another."""
    if verdict.status != "unknown" or not cited.name:
        return verdict
    for other in others:
        if other is cited or not (other.name and same_case_name(cited.name, other.name)):
            continue
        for ours in cited.references:
            for theirs in other.references:
                is_a_pinpoint = is_a_page_within(ours, theirs) or is_a_page_within(theirs, ours)
                if differing_parts(ours, theirs) and not is_a_pinpoint:
                    reason = f"The draft also cites this name as {theirs}, so one of the two may be wrong."
                    return replace(verdict, status="miscited", reason=reason)
    return verdict


def _miscited(authority: Authority, cited: str, known: str) -> Verdict:
    """The verdict on a citation that differs in little from the one by which its case is known."""
    if _votes(authority, known) <= WELL_ATTESTED and is_a_page_within(known, cited, FIRST_PAGES):
        reason = f"{_evidence(authority, known)} That may be a page within the report that the draft cites."
        return Verdict("found", reason, authority, shown=(authority, known))
    parts = " and ".join(differing_parts(cited, known) or [])
    reason = f"Check the {parts}. {_evidence(authority, known)}"
    if is_a_page_within(cited, known):
        reason += f" Page {parts_of(cited).page} may be a page within the report, and not its first."
    return Verdict("miscited", reason, authority, known, (authority, known))


def _names(authority: Authority) -> list[str]:
    """Its names. A held judgment whose parties were not read is called by its number or its file."""
    return [
        each
        for each in (authority.name, *authority.names)
        if each and (" v. " in each or each in authority.names)
    ]


def _main_citation(authority: Authority | None) -> str | None:
    return next(iter(authority.citations), None) if authority else None


def _votes(authority: Authority, reference: str) -> int:
    """How many judgments give a citation. The judgment's own heading counts for more than all of them."""
    uses = authority.citation_uses.get(reference, 0)
    return uses + (OUTVOTED_BY + len(authority.citers)) * _is_in_its_heading(authority, reference)


def _is_in_its_heading(authority: Authority, reference: str | None) -> bool:
    judgment = authority.judgment
    return bool(judgment and reference in judgment.reports + judgment.numbers)


def _years_of(authority: Authority) -> set[int]:
    if (judgment := authority.judgment) and judgment.decided:
        return {judgment.decided.year}
    return {year for each in authority.citations for year in years_of(each)[1:-1]}


def _evidence(authority: Authority, reference: str | None) -> str:
    name = authority.name or "it"
    if _is_in_its_heading(authority, reference):
        return f"The collection holds {name}, which is {reference}."
    uses = authority.citation_uses.get(reference or "", 0) or authority.cited_by
    courts = "one judgment here cites" if uses == 1 else f"{uses} judgments here cite"
    cited_as = f" as {reference}" if reference else ""
    if authority.held:
        return f"The collection holds {name}" + (f", and {courts} it{cited_as}." if uses else ".")
    return f"{courts.capitalize()} {name}{cited_as}."
