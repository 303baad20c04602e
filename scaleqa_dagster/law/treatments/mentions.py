"""Reads every mention of the cases that a judgment cites, with what the court does with each there."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from scaleqa_dagster.law.located import one_line
from scaleqa_dagster.law.models import CaseMention, CaseRecord
from scaleqa_dagster.law.treatments.discussion import Discussion
from scaleqa_dagster.law.treatments.outlines import outline_of
from scaleqa_dagster.law.treatments.references import NAMED, Reference, find_named_references
from scaleqa_dagster.law.treatments.reliance import application_of_holding
from scaleqa_dagster.law.treatments.verdicts import Finding, read_verdicts
from scaleqa_dagster.law.voices.models import SentenceVoice
from scaleqa_dagster.text.models import JudgmentText

_QUESTION = re.compile(r"(?i)\W*(?:\w{1,3}\W+)?(?:did|is|was|has|can|does|should|whether|why|how)\b")
_FINAL_COURT = re.compile(r"Privy\s?Council|Judicial\s?Committee|House\s?of\s?Lords")
_PASSAGE_REACH = 400  # Characters of a long sentence that are shown on either side of the case.
_LONGEST_PASSAGE = 1500  # From where a case is named to the verdict on it.


def read_mentions(text: JudgmentText, record: CaseRecord, voices: list[SentenceVoice]) -> list[CaseMention]:
    """Give one mention for each sentence and each cited case that it refers to, in the order of the text."""
    named = find_named_references(text, record)
    dissents = [opinion for opinion in record.opinions if opinion.kind == "dissenting"]
    discussion, mentions = Discussion(), []
    for sentence, within in _sentences_with(named, voices):
        if sentence.start >= text.body.end:
            discussion = Discussion()  # One footnote does not carry on from another.
        if not (within or discussion.is_open):
            continue
        words = text.text[sentence.start : sentence.end]
        references = discussion.references_in(words, sentence.start, within)
        # A dissenting judge cannot overrule or distinguish for the court.
        in_dissent = any(each.start <= sentence.start < each.end for each in dissents)
        findings = {} if in_dissent else _findings(words, sentence, references, discussion)
        references = [each for each in references if _is_a_mention(each, text.text, findings)]
        places = {case: each for each in reversed(references) for case in each.cases}
        for case in dict.fromkeys([*places, *findings]):
            finding, place = findings.get(case), places.get(case)
            start, end = _passage(sentence, place, discussion, bool(finding))
            mentions.append(
                CaseMention(
                    case=case,
                    text=one_line(text.text[start:end]),
                    start=start,
                    end=end,
                    page=text.page_at(place.start if place else sentence.start),
                    voice=sentence.voice,
                    in_dissent=in_dissent,
                    verdict=finding.verdict if finding else None,
                    is_reported=bool(finding and finding.is_reported),
                    reported_of=finding.by.cases[0] if finding and finding.by else None,
                )
            )
        discussion.note(words, sentence, references)
    return list(_with_silent_reliance(text, voices, mentions))


def _sentences_with(
    named: list[Reference], voices: list[SentenceVoice]
) -> Iterator[tuple[SentenceVoice, list[Reference]]]:
    """Give each sentence with its references. Two that one citation straddles count as one."""
    carried, starts = None, [each.start for each in named]
    for sentence in voices:
        sentence = carried.model_copy(update={"end": sentence.end}) if carried else sentence
        within = named[bisect_left(starts, sentence.start) : bisect_left(starts, sentence.end)]
        carried = sentence if within and within[-1].end > sentence.end else None
        if not carried:
            yield sentence, within


def _findings(
    words: str, sentence: SentenceVoice, references: list[Reference], discussion: Discussion
) -> dict[int, Finding]:
    """Give the verdict on each case, if it is the court's own or one that the court reports."""
    recent = discussion.subject
    if not (references or recent) or sentence.basis in ("counsel's speech", "issue"):
        return {}
    if sentence.asks and _QUESTION.match(words):  # A stray question mark is often a footnote's mark.
        return {}
    findings: dict[int, Finding] = {}
    for finding in read_verdicts(outline_of(words, sentence.start, references)):
        if sentence.voice == "quoted":
            is_named = finding.reference and finding.reference.form in NAMED
            if not (is_named and finding.is_plain):
                continue
            finding = finding._replace(is_reported=True)
        elif sentence.voice != "court" and not _answers_it(finding, sentence, discussion):
            continue
        # That another court followed or distinguished a case says nothing of whether it stands.
        if finding.is_reported and finding.verdict in ("followed", "distinguished"):
            continue
        if not _suits_its_reference(finding, words):
            continue
        findings = dict.fromkeys(finding.reference.cases if finding.reference else recent, finding) | findings
    return findings


def _suits_its_reference(finding: Finding, words: str) -> bool:
    """Any view may be called wrong, and a decision that was reversed may be the one below in that case."""
    form = finding.reference.form if finding.reference else None
    if finding.verdict == "set aside":
        return form in NAMED or bool(_FINAL_COURT.search(words))
    return form != "that view" or finding.is_plain


def _answers_it(finding: Finding, sentence: SentenceVoice, discussion: Discussion) -> bool:
    """Whether a verdict is the court's, though its sentence opens with another's argument or follows one."""
    if sentence.basis != "runs on":
        return sentence.basis == "cue" and finding.is_answer
    # Counsel does not go on to attack the case that counsel has just relied on.
    refers_back = not finding.reference or finding.reference.form != "citation"
    return finding.is_answer or (discussion.was_urged and refers_back and finding.verdict != "followed")


def _is_a_mention(reference: Reference, text: str, findings: dict[int, Finding]) -> bool:
    """A surname, "that view" or "this case" may mean something else, unless a verdict shows otherwise."""
    if reference.form in ("citation", "short name", "that case"):
        return True
    before = text[max(reference.start - 4, 0) : reference.start].lower().split()
    is_placed = reference.form == "bare name" and before == ["in"]
    return is_placed or any(each.reference == reference for each in findings.values())


def _passage(
    sentence: SentenceVoice, reference: Reference | None, discussion: Discussion, has_verdict: bool
) -> tuple[int, int]:
    """Give the span to show. A verdict on "that case" is shown from where the case was named."""
    if reference and reference.form in NAMED:
        reach = _LONGEST_PASSAGE if has_verdict else _PASSAGE_REACH
        return max(sentence.start, reference.start - reach), min(sentence.end, reference.end + reach)
    is_close = has_verdict and discussion.groups and sentence.end - discussion.start <= _LONGEST_PASSAGE
    start = discussion.start if is_close else sentence.start
    return start, min(sentence.end, start + _LONGEST_PASSAGE)


def _with_silent_reliance(
    text: JudgmentText, voices: list[SentenceVoice], mentions: list[CaseMention]
) -> Iterator[CaseMention]:
    """Mark as followed a case that the court brings in itself, and whose holding it sets out and applies."""
    contested = {each.case for each in mentions if each.verdict or each.voice not in ("court", "quoted")}
    starts = [each.start for each in voices]
    for mention in mentions:
        at = bisect_left(starts, mention.start + 1) - 1
        is_free = mention.case not in contested and not mention.in_dissent and mention.start < text.body.end
        if is_free and (applied := application_of_holding(text.text, voices, at)):
            contested.add(mention.case)
            ends = (each.end for each in voices[at : bisect_left(starts, applied.end)])
            end = max(
                (each for each in ends if each - mention.start <= _LONGEST_PASSAGE), default=mention.end
            )
            words = one_line(text.text[mention.start : end])
            mention = mention.model_copy(update={"verdict": "followed", "end": end, "text": words})
        yield mention
