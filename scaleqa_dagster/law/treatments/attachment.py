"""Finds which case a cue is about, by the grammar of the words between them."""

import re

from scaleqa_dagster.law.treatments.cues import ADVERB, PRESENT, Cue
from scaleqa_dagster.law.treatments.outlines import CASE, loose, loosely

_DECISION = loose(
    "decisions?|judge?ments?|rulings?|views?|dict(?:um|a)|reason(?:ing|s)|ratio|principles?",
    "authorit(?:y|ies)",
    "facts|circumstances|opinions?|observations?|interpretation|construction|approach|doctrine",
    "law(?!rie)|rule|test",
    "words|language|remarks|statement|proposition|conclusion|position|pronouncement|guidelines|precedent",
    "cases?|holding|situation|what (?:was|is|has been)",
)
_SAME_CLAUSE = r"(?:(?!\bthat\s)[^;§])"
_THE_CASE_OF = r"(?:the )?(?:(?:\w{3,10}\s){0,2}[ceo]ases? of )?(?:the |in re )?"
_NO_DECISION = loosely(
    r"objection|submission|contention|(?:the|this|that|his) argument|\bplea\b|evidence|section \d|magistrate",
    r"counsel|learned (?:district|high|trial|commissioner)|(?:district|trial|high court) judge",
)
_A_JUDGE = r"(?:\b[acl]?\.?j{1,2}\b\.?|lord \w{3,12}|justice[\w\s.]{3,30}|court|council|bench)"
_TO_AN_OBJECT = loosely(
    rf"[\s,:]{{0,3}}(?:{ADVERB},? ){{0,2}}(?:(?:in|by|(?:that|those) (?:of|in)) )?{_THE_CASE_OF}",
    rf" (?:{ADVERB},? ){{0,2}}(?:the )?(?:[\w’']{{1,12}}\s){{0,4}}?{_DECISION}{_SAME_CLAUSE}{{0,110}}?"
    r"(?:in|of|of which|viz\W*|namely,?|[:,(.]) (?:the )?",
    rf" (?:by )?[\w\s.,’']{{3,45}}{_A_JUDGE},? in {_THE_CASE_OF}",
)
_COMPARES = loosely("all fours|(?:distinguishable|different|differs?) from|unlike")
# As in "different from the deed in".
_ITS_COUNTERPART = loosely(rf" (?:the|that|those) (?:\w{{2,13}}\s){{0,5}}?in {_THE_CASE_OF}")
_PRONOUN_OBJECT = loosely(r" (?:it|them)\b(?! (?:is|was|that|to\b|as\b|from the))")

_AUXILIARY = loose(
    "is|are|was|were|be|been|being|has|have|had|does|do|did|will|would|can|could|should|must|may|ought|to",
    "seems?|appears?|stands?|(?:regarded|considered|treated|taken|deemed)(?: as| but)?|cited",
)
_VERB_GROUP = re.compile(rf"(?:[\s,]{{0,2}}(?:{_AUXILIARY}|{ADVERB}|not|never)){{0,9}}[\s,]{{0,2}}$")
_IS_A_VERB = loosely(
    "ha[sv]|find|can|should|must|ought|is|went|go|turn|depend|proceed|rest|differs|appl(?:ies|y)",
    "binds|govern|afford|give|lend|throw|cover|conclude|dispose|settle|support|correctly|require|need",
    "deserve|call|no longer|ceased|concern|involve",
)
_PRONOUN = re.compile(r"(?:\b|but|and|that|think)(?:it|they|these|both)$")
_IMPERSONAL = loosely(r" (?:that|to\s(?!th|%)|whether|if\b|where|when)")
_RELATIVE = loosely(r"[\s,(]{0,3}(?:an?\s[^,;]{3,50},? )?which(?: (?:case|decision|judgment))?")
_AN_ASIDE = loosely(r"[\s,(—]{0,3}(?:(?:in |on |upon |to )?which|where|when|an?\s|though|as\s)")
_AS_CITED = loosely(
    r"[\s,]{0,2}(?:which \w{2,4} (?:been )?)?(?:cited|relied|referred|reported|decided|quoted)"
)
_AN_ASIDE_WITH_A_CASE = loosely("§, (?:which|cited|relied|referred)[^,;§]{0,80}§[^,;§]{0,40}$")
_FROM_THE_PRESENT = loosely(" from the (?:present|instant)")
_SAME_SUBJECT = re.compile(r"(?:but|\band|\byet)$")
_NEW_CLAUSE = loosely(r"\bthat\b|held|said|observed|stated|;|[“\"](?![^”\"]{1,40}[”\"])")
_ANOTHER_SUBJECT = loosely(
    r"that|held|where|when (?!looked|examined)|because|since|\b(?:as|if|it|he|act)\b|[;§%“\"]",
    "section|ordinance|rule|objection|plea|doctrine",
)
_AS_A_PLACE = loosely(rf"(?:in|by|see|vide|per|with|from|\bon|\bto|\() {_THE_CASE_OF}$")
_IN_THE_CASE_OF = loosely(r"(?<=in) (?:the )?(?:\w{3,10}\s)?cases? of (?:the )?$")
_AS_A_DECISION = loosely(rf"{_DECISION}{_SAME_CLAUSE}{{0,90}}(?:in|of) (?:the )?$")
_ONLY_A_SOURCE = loosely(
    "(?:according to|in view of|by virtue of|on the authority of)[^,;]{0,100}$",
    "(?:cited|collected|referred to|quoted) in $",
)
# Where these were not followed, someone disobeyed the case, and no court rejected it.
_A_COURSE_TO_FOLLOW = loosely(r"(?:guide lines|procedure|directions|steps|practice)[^,;§]{0,60}§")
_ITS_PROPOSITION = loosely(r"authority for [^,;]{0,30}that \w{2,5}$")
_ITS_FACTS = loosely(
    r"[\s,]{0,2}(?:however,? )?the (?:facts|circumstances|position|question|point|situation)"
)
_ITS_AUTHORITY = loosely(
    "(?:its (?:authority|correctness|soundness)|(?:correctness|soundness) of (?:it|which))$"
)
# Cues that are hardly ever said of anything but a cited case. "Wrong" and "does not apply" are said of much.
_SUITS_ONLY_A_CASE = loosely(
    "over ruled|superseded|followed|dissented from|disapproved|doubted|obiter|incuri|decided|good law",
    "preferred|distinguish|in point|all fours|authorit|binding|any longer|(?:assist|help) "
    "(?:the|him|her|them|us)|no (?:assistance|application|bearing|relevanc)",
    r"(?:application|bearing|applicable|apply|relevan\w\w?)(?: what(?:so)?ever| at all)? "
    rf"(?:here|(?:to|on|in) {PRESENT})",
)


def place_of_case(cue: Cue, match: re.Match[str]) -> int | None:
    """Give the offset in the outline of the mark that a cue is about, or None if it is about no case.

    As with `str.rfind`, -1 means that no mark comes before: the cue is about a case of an earlier sentence.
    """
    match cue.role:
        case "subject":
            return _subject_of(cue, match)
        case "object":
            return _object_of(match)
        case "unnamed":
            return match.string.rfind(CASE, 0, match.end())
    place = match.string.find(CASE, match.end())
    return place if place >= 0 else None


def verb_group_before(match: re.Match[str]) -> str:
    """Give the auxiliaries and adverbs that lead up to a cue, such as "has, however, been"."""
    verbs = _VERB_GROUP.search(match.string, max(match.start() - 90, 0), match.start())
    return verbs[0] if verbs else ""


def suits_only_a_case(match: re.Match[str]) -> bool:
    """Say whether the cue is hardly ever said of anything but a cited case."""
    found = _SUITS_ONLY_A_CASE.search(match.string, match.start(), match.end() + 40)
    return bool(found and found.start() < match.end())


def _object_of(match: re.Match[str]) -> int | None:
    outline = match.string
    if _PRONOUN_OBJECT.match(outline, match.end()):
        # Objections and contentions are overruled too.
        is_overruled = "rul" in match[0] and not _NO_DECISION.search(outline, 0, match.start())
        suits_a_case = is_overruled or re.search("follow|disting|bound", match[0])
        return outline.rfind(CASE, 0, match.start()) if suits_a_case else None
    place = outline.find(CASE, match.end())
    gap = outline[match.end() : place]
    is_compared = _COMPARES.search(match[0]) and _ITS_COUNTERPART.fullmatch(gap)
    if (
        place < 0
        or len(gap) > 200
        or not (is_compared or _TO_AN_OBJECT.fullmatch(gap))
        or _NO_DECISION.search(gap)
    ):
        return None
    # In "overruled in A v. B" and "overruled by the Full Court in A v. B", that case did the overruling.
    is_agent = re.match(r"\s?(?:\w+ly\s)?(?:in|by)", gap) and not match[0].startswith("as")
    return None if is_agent else place


def _subject_of(cue: Cue, match: re.Match[str]) -> int | None:
    verbs = verb_group_before(match)
    lead_up = match.string[: match.start() - len(verbs)]
    # In "A v. B, cited against that view, is no authority" the subject is the first of the two.
    aside = _AN_ASIDE_WITH_A_CASE.search(lead_up) if "," in verbs[:2] else None
    place = aside.start() if aside else lead_up.rfind(CASE)
    gap = lead_up[place + 1 :]
    if "followed" in match[0] and _A_COURSE_TO_FOLLOW.search(lead_up[-100:]):
        return None
    if not (cue.is_denied_ahead or re.search(_AUXILIARY, verbs) or _IS_A_VERB.match(match[0])):
        # As in "A v. B, overruled by C v. D".
        is_adverse = cue.verdict not in ("followed", "distinguished") and suits_only_a_case(match)
        return (
            place
            if place >= 0 and not gap.strip(" (") and is_adverse and not _is_a_place(lead_up[:place])
            else None
        )
    if this := re.search(r"%(?:,?\s?which)?$", lead_up):
        is_cited = suits_only_a_case(match) and (
            "distinguish" not in match[0] or _FROM_THE_PRESENT.match(match.string, match.end())
        )
        return this.start() if is_cited and not _AS_A_PLACE.search(lead_up[: this.start()][-40:]) else None
    if _ITS_AUTHORITY.search(lead_up[-40:]):
        return place
    if _PRONOUN.search(lead_up[-12:]):
        return place if _means_the_case(match, lead_up, place) else None
    if place < 0:
        return None
    if _RELATIVE.fullmatch(gap):
        return place
    if _ITS_FACTS.match(gap) and len(gap) < 60:
        return place if cue.verdict == "distinguished" and re.search("diff|disting", match[0]) else None
    return None if _is_a_place(lead_up[:place]) or not _comes_back(match, gap, "," in verbs[:2]) else place


def _means_the_case(match: re.Match[str], lead_up: str, place: int) -> bool:
    """Whether "it" or "they", as a cue's subject, is the case that was last referred to."""
    if _IMPERSONAL.match(match.string, match.end()):
        return False
    if place < 0:
        return len(lead_up) <= 90 and suits_only_a_case(match) and not _NO_DECISION.search(lead_up)
    gap = lead_up[place + 1 :]
    if _is_a_place(lead_up[:place]) and len(gap) < 6:
        return False  # "In A v. B it was overruled" speaks of something else.
    if _ITS_PROPOSITION.search(gap):
        return False
    return (len(gap) < 60 and not _NEW_CLAUSE.search(gap[:-8])) or (
        suits_only_a_case(match) and "but" in gap[-35:]
    )


def _is_a_place(before: str) -> bool:
    """Whether a case is only where something was said, as after "in", and not as in "the decision in"."""
    before = before[-140:]
    if not _AS_A_PLACE.search(before[-40:]):
        return False
    decision = _AS_A_DECISION.search(_IN_THE_CASE_OF.sub(" ", before))
    return not decision or bool(_NO_DECISION.search(decision[0]) or _ONLY_A_SOURCE.search(before))


def _comes_back(match: re.Match[str], gap: str, is_closed: bool) -> bool:
    """Whether a case is still the subject after the words in `gap`, which a comma may have closed."""
    if not gap.strip(" ,"):
        return True
    if (is_closed or gap.endswith(")")) and (_AN_ASIDE.match(gap) or _AS_CITED.match(gap)):
        return True
    if len(gap) > 200 or _NEW_CLAUSE.search(gap):
        return False
    is_unclosed_aside = re.fullmatch(r"[\s,]{0,3}which\s?(?:is|was)[^,]{3,60}", gap) and suits_only_a_case(
        match
    )
    if (
        is_unclosed_aside
        or (_SAME_SUBJECT.search(gap) and suits_only_a_case(match))
        or (_AS_CITED.match(gap) and "," not in gap[2:])
    ):
        return True
    if "but" in gap:
        return False
    # A margin's words, or a phrase such as "when looked at", may stand between.
    return suits_only_a_case(match) and (is_closed or not _ANOTHER_SUBJECT.search(gap))
