"""The words by which a court treats a case, as patterns for a sentence's outline."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from scaleqa_dagster.law.first_letters import with_first_letters
from scaleqa_dagster.law.models import Verdict
from scaleqa_dagster.law.treatments.outlines import loose

# The case is the cue's subject or its object; or the cue leaves it unnamed; or it is named further on.
Role = Literal["subject", "object", "unnamed", "ahead"]


@dataclass(frozen=True)
class Cue:
    """Words that give a verdict on a case."""

    verdict: Verdict
    role: Role
    alternatives: tuple[str, ...]
    is_denied_ahead: bool = False  # It gives its verdict only after "I do not think that".

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """The words as one pattern. These are slow to compile, and most commands match none."""
        return re.compile(with_first_letters(loose(*self.alternatives)))


def _cue(verdict: Verdict, role: Role, *patterns: str) -> Cue:
    return Cue(verdict, role, patterns)


def _denied_ahead(verdict: Verdict, *patterns: str) -> Cue:
    return Cue(verdict, "subject", patterns, is_denied_ahead=True)


ADVERB = loose(
    r"[a-z]{2,12}ly|hereby|also|since|now|later|thus|therefore|however|quite|very|altogether|somewhat|then",
    r"at all|in effect|in fact|in terms|of course|no doubt|(?:i|we) (?:think|believe)|too|still|itself|all",
    r"in (?:my|our) (?:\w{4,12} )?(?:view|opinion|judgment)|to (?:my mind|me|us)|both|long|often|again",
    r"with (?:\w{3,8} ){0,3}respect|it seems to (?:me|us)|(?:for )?(?:my|our)sel(?:f|ves)|more than once",
)
_A = rf"(?:,? {ADVERB},?){{0,3}} "  # Any adverbs, between two words.
_WORD = r"(?:\w{2,12}\s)"
_NOT = rf"(?:can ?not|not|hardly|scarcely|in no way){_A}"
_SEEM = "(?:(?:seems?|appears?) (?:to (?:me|us) )?to )?"
_LAW = r"(?:(?:an? |good |sound |binding |the |correct )+(?:law|authority|precedent)|law\b)"
_RECKONED = "(?:to )?(?:be )?(?:(?:regarded|considered|treated|accepted|taken|looked upon) (?:as |to be )?)?"
_MINDED = (
    "(?:prepared|inclined|bound|disposed|able|possible|propose|persuaded|in a position|see (?:my|our) way)"
)
_WILL_NOT = loose(
    "(?:declin(?:e[sd]?|ing)|refus(?:e[sd]?|ing)|unable|inability|impossible|difficult"
    rf"|not{_A}{_MINDED}){_A}to",
    rf"(?:reluctant|hesitate|disinclined|ought not|difficulty){_A}(?:to|in)",
    "(?:can|could|do|did|would|will|shall|need|should) not",
)
_ASSENT = "(?:agree(?:ment|ing)? with|concur (?:in|with)|subscribe to|assent to|accede to)"
_ADOPT = rf"(?:follow(?:ing)?|adopt|accept(?:ing)?|endorse|{_ASSENT})"
_RELEVANCE = "(?:application|applicability|bearing|relevanc[ey]|assistance|help|analogy|avail)"
_UNLIKE = "(?:different|dissimilar|distinct|distinguishable)"
_FACTS = "(?:facts|circumstances)"
PRESENT = loose(
    r"%|this|(?:the )?(?:present|instant|current)|the (?:case|matter|one) (?:at|in|now|before|under)",
    r"ours?\b|the facts|here\b",
)
_MODAL = loose(
    "would|will|shall|must|should|do|can|may|am|are|is|have|feel|ought|propose|prefer|wish|venture|desire",
    "like|content|inclined|prepared|disposed|bound|think|to|but|only|it right|no hesitation in",
)
_I_WOULD = rf"(?:\bi|\bwe|this court)(?:{_A}{_MODAL}){{0,6}}{_A}"
_ENDS = r"(?=\W*$|[,;.:]| and )"

_DENIED_AHEAD = [
    _denied_ahead(
        "distinguished",
        rf"(?:ha(?:s|ve)|(?:as )?of) (?:any|much) {_WORD}?{_RELEVANCE}|appl(?:ies|y|icable|ied)|in point",
        "(?:as )?(?:in any way )?(?:an|any) authority|"
        r"(?:supports?|assists?|helps?|advances?|governs?|covers?)\b",
        "go(?:es)? (?:so far|as far|(?:to )?(?:the|that) length)|on all fours|relevant",
    ),
    _denied_ahead(
        "not followed",
        "(?:rightly|correctly) decided|(?:good|sound) law|followed|supported|(?:correct|right|sound)" + _ENDS,
    ),
    _denied_ahead("followed", "distinguish(?:ed|able)"),
]
_OVERRULED = [
    _cue("per incuriam", "subject", r"(?:(?:decided|given|made|rendered|an? \w{5,9}) ){0,2}per incuri[au]m"),
    _cue("overruled", "subject", r"over ruled(?! (?:the|an?\b|that|this|§|it\b))", "superseded"),
    _cue("overruled", "object", "over rul(?:e[sd]?|ing)", "supersed(?:es?|ing)"),
    _cue(
        "set aside",
        "subject",
        rf"(?:reversed|set aside|overturned){_A}(?:(?:on|in) appeal )?by the (?:privy|judicial|house of)",
        rf"(?:reversed|overturned){_A}(?:(?:on|in) appeal|by the (?:supreme court|court of appeal))",
    ),
]
# These hold a denial or a word of the adverse cues, so they are tried before those.
_NOT_DISTINGUISHED = [
    _cue(
        "followed",
        "subject",
        rf"{_NOT}(?:be )?distinguish(?:ed|able)|indistinguishable",
        rf"(?:should|must|ought to|has to|is to){_A}be{_A}(?:followed|preferred|adopted|applied)",
    ),
    _cue(
        "followed",
        "object",
        rf"{_WILL_NOT}{_A}(?:distinguish|differentiate)(?: (?:%|this case|the present case) from)?",
        rf"(?:not{_A}(?:be )?distinguish(?:ed|able)|indistinguishable)(?: in principle)? from",
        rf"no {_WORD}?(?:reason|ground)s? {_WORD}{{0,3}}(?:differ|depart|dissent|deviate)(?:ing)? from",
        rf"no {_WORD}?(?:reason|ground)s? "
        "(?:to (?:doubt|disagree with|question)|why (?:i|we) should not follow)",
        rf"no {_WORD}?reason why(?=[^;]{{0,200}}should not{_A}(?:be )?(?:followed|adopted|appl))",
    ),
]
_REJECTED = [
    _cue(
        "not followed",
        "subject",
        rf"(?:{_NOT}|never{_A}|no longer )(?:to be |be |been )?{_A}followed",
        "dissented from|disapproved|departed from|(?:wrongly|incorrectly|erroneously) decided",
        rf"{_NOT}(?:been )?(?:rightly|correctly) decided|ceased to be {_LAW}",
        rf"no longer {_RECKONED}(?:{_LAW}|binding|holds? good|stands?|valid|authoritative)",
        rf"{_NOT}{_RECKONED}(?:any longer (?:as )?{_LAW}|(?:good|sound|correct) law)",
        rf"{_NOT}(?:represent|state|lay down|express|reflect|set out){_A}(?:the )?{_WORD}?"
        "(?:law|legal position)",
        rf"{_NOT}be{_A}(?:supported|sustained|upheld|justified|accepted as (?:correct|sound|good))",
        rf"(?:wrong|erroneous|incorrect|unsound|untenable|bad (?:in )?law|in error|mistaken)(?:{_ENDS}| in )",
        rf"{_NOT}(?:correct|sound|right)(?:{_ENDS}| in law)|(?:went|goes|gone|go) too far",
        rf"{_NOT}be reconciled with the {_WORD}{{0,2}}(?:statut|provision|word|language|terms|section)",
    ),
    _cue(
        "not followed",
        "object",
        rf"{_WILL_NOT}{_A}{_ADOPT}|not (?:in )?{_ASSENT}|not following",
        r"(?:dissent(?:ed|ing|s)?|depart(?:ed|ing)?) from|disagree[sd]? with|disapprov(?:e[sd]?|ing)(?: of)?",
        rf"{_I_WOULD}differ from|(?:constrained|compelled|obliged) to differ from",
    ),
    _cue(
        "doubted",
        "subject",
        rf"{_NOT}convincing|doubted|questioned|critici[sz]ed|adversely commented|commented adversely|shaken",
        rf"open to {_WORD}?(?:doubt|question|criticism)|(?:of )?doubtful(?:{_ENDS}| authority)",
        rf"(?:requires?|needs?|deserves?|calls? for) {_WORD}?(?:re consideration|to be re considered)",
        rf"(?:(?:an?|mere|only) ){{0,2}}obiter|{_NOT}(?:an? )?{_A}(?:strong|satisfactory|safe) "
        "(?:authority|guide)",
    ),
    _cue(
        "doubted",
        "object",
        rf"(?:doubt(?:s|ed)?|question(?:ed)?) {_WORD}{{0,3}}the (?:correctness|soundness|authority) of",
        rf"{_I_WOULD}doubt{_A}(?:whether|if)(?=[^;]{{0,150}}"
        "(?:accepted|followed|correct|right|sound|good law))",
    ),
]
_DISTINGUISHED = [
    _cue(
        "distinguished",
        "subject",
        r"distinguish(?:ed|able)(?! (?:judge|§|between))|in applicable|irrelevant",
        r"(?:out of|beside the) (?:context|point)",
        rf"(?:ha(?:s|ve)|finds?|of){_A}(?:no|little) {_WORD}?{_RELEVANCE}",
        rf"{_NOT}{_SEEM}(?:have |has |be )?(?:of )?(?:any|much) {_WORD}?{_RELEVANCE}",
        rf"{_NOT}{_SEEM}(?:be{_A})?(?:appl(?:y|ied|icable)|in point|relevant|on all fours)",
        rf"{_NOT}{_SEEM}(?:be{_A})?(?:analogous|parallel|helpful|apposite|similar)",
        rf"{_NOT}{_SEEM}(?:assist|help|avail|govern|cover|touch|support(?= \w)|bear (?:on|upon|out)"
        rf"|affect {PRESENT})",
        rf"(?:no|{_NOT}(?:be )?(?:such )?(?:an?|any)?) (?:binding )?authorit(?:y|ies)"
        rf"(?:{_ENDS}| (?:for|on|in|to|here))",
        rf"ha(?:s|ve){_A}no authority",
        rf"(?:affords?|gives?|lends?|throws?){_A}(?:no|little) (?:assistance|help|support|guidance|light)",
        rf"{_NOT}(?:decide|deal with|concerned with|answer|settle) (?:{PRESENT}|the (?:point|question))",
        rf"{_NOT}(?:advance|carry) (?:the|his|their)|can ?not{_A}be{_A}"
        "(?:relied (?:up)?on|adopted|invoked|extended)",
        rf"(?:an? )?{_A}{_UNLIKE}(?:{_ENDS}|(?= (?:from|to|in|on|as|because|case|one|for|since)))",
        rf"differs?{_A}from",
        rf"(?:on|upon|with|to|under|concern(?:s|ed)|involve[sd]) (?:an? )?{_WORD}?different "
        "(?:footing|facts|set of|state of|circumst|question|point|situation|context|provision"
        "|ordinance|statute)",
        rf"(?:turn(?:s|ed)?|depend(?:s|ed)?|decided|proceed(?:s|ed)?|rest(?:s|ed)?) {_WORD}?(?:up)?on "
        "(?:the|its|their) (?:special|particular|peculiar|own)",
    ),
    _cue(
        "distinguished",
        "object",
        r"(?:distinguish(?:ed|able|es)?|different(?:iate[sd]?)?|differs?|dissimilar)"
        rf"(?:{_A}| {PRESENT}(?: case)? | (?:on|in) {_WORD}{{1,3}})from",
        rf"(?:{_I_WOULD}|, and )distinguish(?!ed|ing)(?: {PRESENT}(?: case)? from)?",
        "distinguishes|unlike(?: in)?",
        rf"{_NOT}(?:be )?(?:on all fours with|(?:covered|governed|affected) by|(?:come |fall )?within)",
        rf"{_NOT}(?:analogous|similar|parallel) to|{_WILL_NOT}{_A}apply",
        rf"(?:distinction|difference) between {PRESENT}(?: case)? and|far removed from",
        rf"(?:{_NOT}{_WORD}{{0,3}}|nor {_WORD}{{1,4}}|unable to )(?:derive|gain|get|obtain|receive)s? "
        r"(?:any|much)(?:thing| (?:assistance|support|help|benefit)) from",
    ),
]
_FOLLOWED = [
    _cue(
        "followed",
        "subject",
        r"binding|binds|(?:rightly|correctly) decided|(?:good|sound) law|in point|on all fours",
        rf"appl(?:ies|y|icable)(?:{_ENDS}|{_A}"
        rf"(?:here|(?:to|in) {PRESENT}|with (?:equal|double|greater)|equally))",
        rf"(?:governs?|covers?|concludes?|disposes? of|settles?) (?:{PRESENT}|the (?:point|question|matter))",
        "conclusive|decisive|identical|apposite|(?:an? )?(?:clear |direct |ample |sufficient )?authority for",
        "correctly (?:states?|lays? down|sets? out)|supports? (?:this|that|my|our) "
        "(?:view|conclusion|opinion)",
    ),
    _cue(
        "followed",
        "object",
        rf"{_I_WOULD}(?:{_ADOPT}|apply(?:ing)?|adopting|prefer(?! to)|adhere to|approve(?: of)?|rely "
        "(?:up)?on)",
        rf"{_I_WOULD}in {_WORD}{{0,2}}(?:agreement|accord) with",
        rf"(?:bound|guided|fortified|governed|covered|concluded) (?:in {_WORD}{{1,3}})?by|reminded of",
        r"(?:bound|content|prefer|ought|have|opted) to follow",
        r"(?:^\W*|[,;] |\b(?:and|but|so|therefore|hence|thus|accordingly) )"
        "(?:following|applying|adopting|relying (?:up)?on)",
        r"(?:up)?on the (?:authority|strength) of|on all fours with",
        "in (?:view|(?:the )?light) of|in (?:accordance|line|conformity|keeping) with|"
        "(?:comes?|falls?) within",
        rf"(?:view|conclusion|opinion|position) (?:is|finds|receives|may be) {_WORD}{{0,2}}support"
        "(?:ed)? (?:by|in|from)",
        "with the guidance of",
        r"\bas (?:it )?(?:was |has been |is |(?!the (?:learned|app|res|pet))[\w.,]{1,14}\s"
        rf"(?:[\w.,]{{1,14}}\s){{0,4}})?{_A}"
        "(?:held|laid down|decided|pointed out|observed|stated|said|explained|enunciated"
        "|emphasi[sz]ed)(?= (?:in|by))",
    ),
]
_UNNAMED = [
    _cue(
        "followed",
        "unnamed",
        rf"(?<=§,)\s?(?:(?:by|with) )?which {_I_WOULD}(?:follow|adopt|agree|bound|apply)",
    ),
    _cue(
        "not followed",
        "unnamed",
        r"with (?:\w{3,8} ){0,3}(?:respect|deference)(?! to the "
        "(?:argument|learned (?:counsel|dis|mag|hig|tri)))"
        r"[^;]{0,110}?(?:\bi|\bwe)\s[^;]{0,40}?"
        rf"(?:disagree|differ\b|too far|{_WILL_NOT}{_A}(?:agree|{_ADOPT}))",
        rf"{_I_WOULD}respect\w{{0,6}} (?:disagree|differ|dissent){_ENDS}",
    ),
    _cue(
        "distinguished",
        "unnamed",
        rf"(?<!only)(?<!only\s)(?:difference|distinction) between § and {PRESENT}",
        rf"{_FACTS} (?:of|in) §[^;§]{{0,80}}(?:is|are|were){_A}{_UNLIKE} from "
        rf"(?:the facts (?:of|in) )?{PRESENT}",
        r"(?:difference|distinction)[^;]{0,40}between (?:the facts of )?(?:the|these) two cases",
        rf"{_FACTS} (?:of |in )?(?:there|{PRESENT}(?: case| matter| appeal)?){_A}"
        rf"(?:are|were){_A}{_UNLIKE}{_ENDS}",
        rf"{_FACTS} {_WORD}{{0,5}}?(?:are|were){_A}(?:{_UNLIKE}|not the same) (?:from|to|as) "
        rf"(?:those |that |the facts )?(?:of |in )?{PRESENT}",
        rf"{_FACTS} (?:(?:of|in) {PRESENT}(?: case)? )?(?:are|were){_A}not{_A}"
        rf"(?:similar|the same|analogous){_ENDS}",
        rf"(?<=§)[^§]{{0,200}}?(?:that|such|this|which) is not (?:so|the (?:case|position|situation)) "
        rf"(?:here|in {PRESENT})",
        rf"(?:%|the (?:present|instant) case){_A}(?:is|stands){_A}"
        rf"(?:on an? {_A})?{_UNLIKE}(?![^;]{{0,30}}from)",
    ),
    _cue(
        "followed",
        "ahead",
        r"it is (?:now )?(?:a )?(?:well )?(?:settled|trite|established)|aptly|succinctly|need only refer",
        r"(?:pertinent|relevant|appropriate|useful|apt|important|worth\w{0,6}) to "
        "(?:refer|quote|cite|reproduce)",
        rf"{_I_WOULD}(?:need to )?(?:quote|cite|reproduce|reiterate|draw "
        "(?:strength|support|(?:my|our) attention))",
    ),
]
# The first cue to claim some words keeps them.
CUES = [*_DENIED_AHEAD, *_OVERRULED, *_NOT_DISTINGUISHED, *_REJECTED, *_DISTINGUISHED, *_FOLLOWED, *_UNNAMED]
