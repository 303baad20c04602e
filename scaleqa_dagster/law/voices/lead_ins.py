"""Reads a lead-in: whose list or quotation it announces, and from which text."""

import re
from typing import NamedTuple

from scaleqa_dagster.law.citations.extraction import find_citations
from scaleqa_dagster.law.patterns import any_case, either, glued
from scaleqa_dagster.law.statutes.extraction import find_statutes
from scaleqa_dagster.law.voices.cues import COUNSEL, LITIGANT, LOWER_COURT, WITNESS, Speaker
from scaleqa_dagster.law.voices.models import TextKind, Voice

_LEFT_OPEN = re.compile(
    r"(?:[:;,—–-]|[:;]\s\(?[1ai][.)]|\b(?:that|thus|if|unless|namely|viz\.|held|states|reads))\s?$"
)
# A judge's name over an opinion, a ground's number over its discussion, or the reporter's note of a cut.
_IS_A_HEADING = re.compile(
    r"J\W{0,3}[—–:-]\W{0,2}$|^[^.]{0,12}\d\w\w\s(?i:grounds?\sof\sappeal)\W{0,4}$|facts,?\s?and\s?continued"
)
_POINTS_AHEAD = any_case(glued(r"as follows, following\b(?! (?:day|morning|year|the)), below\W?$, as under"))
_PROVISION = any_case(
    glued(r"(?:sub-? )?sections? \(?\d, articles? \d, rules? \d, regulations? \d, \bs\. \d, proviso, enacts"),
    glued(
        r"(?:the|said|this|that) (?:sub-? )?(?:section|article|provisions?)\b, (?-i:Ordinance|Act\b|Code\b)"
    ),
)
_SETS_OUT = any_case(
    glued(
        r"read(?:s|ing)?\b, provide[sd], state[sd], enact, runs",
        r"stipulate, reproduce, define, says, follows, thus, terms",
    )
)
_PRECEDENT = any_case(
    r"\bvs?\b\.?\s?(?-i:[A-Z])|(?-i:\bJ\b\.?(?:[,\s]|$)|\bC\.?J\b|\bLord\s?[A-Z]|\bJustice\s[A-Z])",
    glued(
        r"(?:his|her|their) (?:lord|lady)ship, \bsupra\b, it was (?:\w+ )?(?:held|observed), privy council"
    ),
    glued(
        r"(?:the|supreme) court (?:\w+ )?(?:held|observed|said|stated), (?:that|said|above|same) case",
        r"^\W? (?:further )?held\b",
    ),
)
_COMMENTARY = any_case(
    glued(
        r"\bbook\b, treatise, \bauthors?\b, edition, \bedn?\b\., dictionary, professor, \bprof\., commentar",
        r"halsbury, \bvoet\b, grotius, van leeuwen, \bwade\b, (?-i:Law of [A-Z])\w+\W+ (?:vol|\d|at\b)",
    )
)
_DOCUMENT = any_case(
    glued(
        r"hansard, speech, minister\b, debate, \bletter\b",
        r"\bdeed\b, agreement, \bclause, circular, \bwill\b(?= \W)",
        r"\bnotice\b, affidavit, \breport\b, \bpolicy\b, \bmarked\b",
        r"indictment, \bcharges?\b, journal entry, contract",
    )
)
_SPEECH = any_case(glued(r"hansard, speech, parliamentary debate, second reading"))
_SIDE = either(LITIGANT, COUNSEL)
_PUTS = glued("urge, raise, plead, submit, cite, advance, adduce, relie, rely, sought, seek, aver")
_A_PARTYS_POINTS = any_case(
    glued(
        "grounds? (?:of|for|in) (?:the )?appeal, appeal grounds?, questions? of law, reliefs?",
        "pray(?:s|ed|er|ing), objections, submissions, contentions, arguments",
        r"following (?:\w+ )?questions?",
    ),
    rf"{_SIDE}.{{0,160}}?{_PUTS}",
    rf"{_PUTS}.{{0,40}}?{_SIDE}",
    rf"{_SIDE}.{{0,200}}?following\s?(?:\w+\s)?(?:grounds|exceptional|circumstances)",
)
_OF_THE_COURT_BELOW = any_case(
    rf"{LOWER_COURT}.{{0,120}}?"
    + glued("held, state, sa[iy], observ, f(?:ou|i)nd, conclu, reason, analy, remark, grounds"),
    rf"(?:judge?ment|order|findings?|reasons)\s?(?:\w+\s)?(?:of|by)[^.;,]{{0,25}}{LOWER_COURT}",
)
_UNDER_APPEAL = any_case(
    glued("impugned (?:judge?ment|order), (?:judge?ment|order) (?:appealed|under appeal)")
)
_HELD = any_case(r"\b(?:held|observed)\s?(?:that|thus|as\sfollows)?\W{0,4}$")
_ANSWERS = any_case(r"\b(?:I|we)\s(?:\w+\s)?answer|\banswered\b")
_OF_A_WITNESS = any_case(WITNESS, glued("(?:his|her) (?:evidence|testimony), dock statement, cross\\W? exam"))
_LONGEST_READ = 500


class Origin(NamedTuple):
    """Whose words follow a lead-in, and for a quotation which text they are from."""

    voice: Voice
    kind: TextKind | None = None
    name: str | None = None


def is_left_open(sentence: str) -> bool:
    """Say whether a sentence is unfinished, so that what follows completes it."""
    return bool(_LEFT_OPEN.search(sentence[-12:]))


def is_lead_in(sentence: str) -> bool:
    """Say whether a sentence announces a list or a quotation."""
    if _IS_A_HEADING.search(sentence[-40:]):
        return False
    return is_left_open(sentence) or bool(_POINTS_AHEAD.search(sentence[-160:]))


def origin_of_quotation(lead_in: str, speaker: Speaker | None) -> Origin | None:
    """Say whose words a lead-in puts in quotation marks, or None if it does not tell."""
    words = lead_in[-_LONGEST_READ:]
    if _SPEECH.search(words):
        return Origin("quoted", "other")
    authority = _authority(words, speaker)
    # An order under appeal that discusses a section is not that section.
    if _UNDER_APPEAL.search(words) and not (authority and authority.kind == "case"):
        return Origin("lower court")
    if authority:
        return authority
    if speaker == "witness" or speaker == "lower court":
        return Origin(speaker)
    if _OF_THE_COURT_BELOW.search(words):
        return Origin("lower court")
    if _OF_A_WITNESS.search(words):
        return Origin("witness")
    if _DOCUMENT.search(words):
        return Origin("quoted", "other")
    return Origin("party") if speaker == "party" or _A_PARTYS_POINTS.search(words) else None


def origin_of_block(lead_in: str, speaker: Speaker | None) -> Origin | None:
    """Say whose words a lead-in announces without quotation marks, or None if they are its own speaker's."""
    words = lead_in[-_LONGEST_READ:]
    authority = _authority(words, speaker)
    is_put_by_a_party = (speaker == "party" or _A_PARTYS_POINTS.search(words)) and not _HELD.search(words)
    if authority and authority.kind != "statute" and not is_put_by_a_party:
        return authority
    if (
        authority
        and authority.kind == "statute"
        and _SETS_OUT.search(words[-70:])
        and not _A_PARTYS_POINTS.search(words[-90:])
    ):
        return authority
    if speaker == "witness" or speaker == "lower court":
        return Origin(speaker)
    is_from_below = _OF_THE_COURT_BELOW.search(words) or _UNDER_APPEAL.search(words)
    if speaker == "party" or (_A_PARTYS_POINTS.search(words) and not _ANSWERS.search(words)):
        return Origin("party")
    return Origin("lower court") if is_from_below and speaker != "court" else None


def cites_a_case(sentence: str) -> bool:
    """Say whether a sentence speaks of a precedent, whose judge is then no lower court."""
    return bool(_PRECEDENT.search(sentence[:_LONGEST_READ]))


def _authority(words: str, speaker: Speaker | None) -> Origin | None:
    provisions = list(_PROVISION.finditer(words))
    sets_out_a_provision = provisions and re.search(
        r"(?i)reads?\b|provides|enacts|stipulates", words[provisions[-1].start() :]
    )
    if _COMMENTARY.search(words) and not sets_out_a_provision:
        return Origin("quoted", "commentary")
    if _PRECEDENT.search(words) and not sets_out_a_provision:
        names = [citation.name for citation in find_citations(words) if citation.name]
        return Origin("quoted", "case", names[0] if len(set(names)) == 1 else None)
    if sets_out_a_provision or (provisions and speaker not in ("witness", "lower court")):
        titles = [statute.title for statute in find_statutes(words)]
        return Origin("quoted", "statute", f"the {titles[0]}" if len(titles) == 1 else None)
    return None
