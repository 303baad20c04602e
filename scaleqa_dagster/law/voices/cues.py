"""The words by which one sentence, read alone, says who is speaking."""

import re
from itertools import islice
from typing import Literal, cast

from scaleqa_dagster.law.patterns import any_case, either, glued

Speaker = Literal["court", "party", "lower court", "witness"]
Role = Literal["counsel", "litigant", "judge", "witness"]

SUBMISSION = re.compile(
    r"(?i)\b(?:submit(?:s|ted)|contend(?:s|ed)|argue[sd]?|urge[sd]|pray(?:s|ed)|allege[sd]|invite[sd]|moved|"
    r"(?:submission|contention|argument|position)\s(?:of\s[^.]{0,60})?(?:is|was|that))\b"
)

LITIGANT = glued(
    "appellants?, respondents?, petitioners?, plaintiffs?, defendants?, applicants?, accused, claimants?",
    r"prosecution(?! witness), defen[cs]e(?! witness), (?-i:State|Crown)\b, employer, workman, suspect\b",
)
COUNSEL = glued(
    r"counsel, solicitor-? general, attorney-? general, proctor, \bS?[DA]\.?S\.?G\b, \bSSC\b",
    r"(?-i:\bMr\b\.? (?:de )?[A-Z])",
)
LOWER_COURT = glued(
    r"judges?\b, magistrate, (?:high|district|trial|lower) court, court below, court of appeal\b, tribunal",
    "commissioner of requests, learned (?:president(?!['’])|commissioner|quazi), appeals commission",
    r"board of (?:review|quazis?), arbitrator, \bL?HCJ\b, \bTAC\b",
)
WITNESS = glued(
    r"\b[PD]\.? W\W? \d, witness(?:es)?\b, prosecutrix, victim, complainant, doctor, \bJMO\b",
    "(?:medical|police) officer, sergeant, constable, analyst, surveyor, grama (?:sevaka|niladhari)",
)
_ROLE = any_case(
    f"(?P<counsel>{COUNSEL})|(?P<judge>{LOWER_COURT})|(?P<witness>{WITNESS})|(?P<litigant>{LITIGANT})",
    r"(?P<pronoun>\b(?:he|she|they)\b)",
)
_IS_AN_OBJECT = any_case(
    r"\b(?:of|for|by|to|with|from|against|on|in|before|upon)\s?(?:the|an?|this)?\s?(?:(?!the\s)[\w’'-]{1,12}[\s-]){0,2}$"
)
_REPORTING_VERB = re.compile(
    r"(?<!the\s)(?<!the)(?<!\bas\s)(?<!\bbe\s)(?<!\bto\s)(?<!\bnot\s)(?=[a-z])"
    + either(
        "(?P<argues>"
        + glued(r"contend(?:s|ed|ing)?, argue[sd]?(?! (?:before|on)\b), aver(?:s|red)?\b")
        + "|"
        + glued(
            "(?:took|take[ns]?) (?:up )?(?:the|a) (?:position|stand|stance|objection)",
            r"(?:took|take[ns]?) up the view",
            "(?:advanced|put forward) (?:the|an?) (?:argument|contention|submission)",
            r"ma(?:de|kes) (?:\w+ )?submissions? (?=that|to the effect|challeng|on the basis)",
            "f(?:ou|i)nds? fault",
            r"raise[sd] (?:the|an?) (?:preliminary )?objection(?=[^.;]*?that)",
        )
        + ")",
        "(?P<submits>"
        + glued(
            "submit(?:s|ted)?, urge[sd]?, allege[sd]?, plead(?:s|ed)?, pray(?:s|ed)?, concede[sd]?",
            "complains?, asserts?, maintains?",
            r"(?<!\bin\s)(?<!\ba\s)(?<!['’]s\s)(?<!s['’]\s)(?<!his\s)(?<!her\s)(?<!heir\s)claims?",
        )
        + r")\b",
        "(?P<testifies>"
        + glued(
            r"testifie[sd], depose[sd], narrate[sd], sw(?:ore|ears)\b, (?:gave|given) evidence (?:that|to)"
        )
        + ")",
        "(?P<says>"
        + glued(
            "state[sd]?, sa(?:ys?|id), claimed, maintained, asserted",
            "stresse[sd], emphasi[sz]e[sd], explain(?:s|ed)",
            "added, admit(?:s|ted), denie[sd], confirm(?:s|ed)",
            "reiterate[sd], mention(?:s|ed), insist(?:s|ed)",
            "opine[sd], (?:was|is) of (?:the )?(?:view|opinion), suggest(?:s|ed), describe[sd]",
        )
        + r")(?:\b|(?=that))",
        "(?P<relies>"
        + glued(
            "relie[sd], cite[sd], dr(?:ew|aws|awn) (?:our|my|the) attention, invite[sd], point(?:s|ed)? out",
            "highlight(?:s|ed)?, brought to (?:our|the) notice, pressed (?:up)?on",
        )
        + ")",
        "(?P<finds>"
        + glued(
            "held, holds, holding, f(?:ou|i)nds?, conclude[sd]",
            "observe[sd], decide[sd], determined, reasoned, ruled",
            "noted, th(?:ought|inks), remarked, commented, (?:took|taken) the view, (?:was|is) satisfied",
            r"(?:c[ao]me|arrived) (?:to|at) (?:the|a) \w* (?:conclusion|finding)",
            r"on the (?:basis|grounds?|footing)",
        )
        + r")(?:\b|(?=that))",
    )
)
_CLAUSE_FOLLOWS = re.compile(
    r"[^.;“\"]{0,60}?that|\s?[:;“\"—]|,\s?[a-z“\"]|\s?(?:as\s?follows|thus|inter\salia)"
)
_TO_THE_COURT = any_case(r"\s(?:to\s)?(?:(?:this|the)\scourt\s|us\s)?to\s(?:consider|hold|grant|allow|set)")
_IMPERSONAL = any_case(r"\bit\s?(?:is|was|has\s?been)\s?(?:\w{2,14}\s){0,2}$|^\W?further\W{0,2}$")
_SUPPOSED = re.compile(
    r"\b(?:which|if|when)\s(?:\w+\s){0,3}$|\b(?:should|ought\s?to|could|would|might)\s?(?:not\s)?have\s?$"
    r"|\bnot\s\w+ly\s$|\b(?:[Ii]f|[Ww]here|[Uu]nless)\s(?:the|a)\s(?:\w+\s){1,3}is\s[^,;]*$"
)
_IN_EVIDENCE = any_case(
    glued(
        r"(?:in|during) (?:his|her|their) (?:\w+ )?(?:evidence|testimony|dock statement|examination)",
        r"(?:in|under|during) (?:the |his |her )?(?:cross|re)\W? examination, giving evidence, from the dock",
    )
)
_CASE_PUT = glued("contentions?, submissions?, arguments?, position, stance, grievance")
_WITHOUT_A_VERB: dict[Speaker, re.Pattern[str]] = {
    "witness": any_case(
        glued("according to, as per")
        + either(rf"[^.;,]{{0,35}}{WITNESS}", r"\s?(?:\w+\s){1,2}(?:evidence|testimony|dock)"),
        r"(?:evidence|testimony|version)(?:\s?of[^.;,]{0,40})?\s(?:is|was)\s?that",
        r"\bit\s(?:is|was)\s(?:\w+\s)?(?:his|her)\s(?:evidence|testimony)\sthat",
        r"(?:evidence|testimony)\sof[^.;,]{0,30}\s(?:it\s(?:is|was)\s)?revealed\sthat",
        r"(?<!that\s)(?<!if\s)\b[PD]\.?W\W?\d{1,2}\s(?:ha[sd]\s)?(?:also\s)?(?:saw|seen|heard|noticed|described)\b",
        rf"{WITNESS}['’]s\s\w+\s(?:is|was)\sthat",
    ),
    "lower court": any_case(
        rf"{glued('according to, in the (?:view|opinion) of')}[^.;,]{{0,25}}{LOWER_COURT}",
        rf"(?:view|finding|conclusion|reasoning)\s?of[^.;,]{{0,25}}{LOWER_COURT}[^.;,]{{0,25}}(?:is|was)\s?that",
    ),
    "party": any_case(
        r"\bit\s?(?:is|was|ha[sd]\sbeen)\s?(?:\w+\s)?"
        + either(
            rf"(?:his|her|their|the[^.;,]{{0,40}}['’]s?)\s?(?:\w+\s)?(?:{_CASE_PUT}|view|case)",
            rf"the\s{LITIGANT}\s{_CASE_PUT}",
            rf"the\s?(?:\w+\s)?{_CASE_PUT}\s?(?:of|taken|advanced|that)",
            rf"the\s(?:view|case)\sof[^.;,]{{0,40}}?(?:{LITIGANT}|{COUNSEL})",
        ),
        r"(?:contention|submission|argument|objection|grounds?\s?(?:of\s?appeal|urged|raised|taken))s?"
        r"(?:(?!that)[^;]){0,110}?\b(?:is|was|are|were)\s?,?\s?that",
        r"ground\sof\sappeal\son\sthe\sbasis\sthat",
        rf"(?:['’]s?|\bhis|\btheir)\s(?:\w+\s)?(?:{_CASE_PUT}|case|complaint)\s?(?:is|was),?\s?that",
        rf"(?:position|case|complaint)\s(?:of|for|taken)[^.;,]{{0,40}}?(?:{LITIGANT}|{COUNSEL})"
        r"[^.;,]{0,30}?(?:is|was),?\s?that",
        rf"according(?:\s?to\s?|\s(?=the\s))(?:the\s?)?(?:[\w’']+\s){{0,2}}(?:{LITIGANT}|{COUNSEL})",
        glued(
            r"^\W? (?:submitting|contending|arguing) that, your (?:lordship|ladyship|honour), be pleased to"
        ),
    ),
}
# Most sentences have none of the words that a pattern above needs, which is far quicker to see.
_NEEDED: dict[Speaker, re.Pattern[str]] = {
    "witness": re.compile(r"according|as\s*per|evidence|testimony|version|[pd]\.?w|['’]s\s\w+\s(?:is|was)"),
    "lower court": re.compile("according|view|opinion|finding|conclusion|reasoning"),
    "party": re.compile(
        f"{_CASE_PUT}|view|case|objection|ground|complaint|according|ing\\s*that|your|pleased"
    ),
}
_FIRST_PERSON = re.compile(
    r"(?<![\w(])(?<!(?:art|ter|ule|ary|und)\s)"
    r"(?:I\s?(?:a[mg]|do|ha[dv]|c[ao]|th|w[aio]|sh|m[au]|ho|fi|se|re|en|al)|I\s[a-z]{3}|[Ww]e\s[a-z]{2})|"
    + glued(r"(?:[Ii]n|is|[Tt]o) (?:my|our) (?:\w+ )?(?:view|opinion|judgment|mind)")
    + "|"
    + glued("(?:seems|appears) to (?:me|us)")
)
_ANSWERS_IT = re.compile(r"(?:[,;]|\bbut|\band)\s$")
_REJECTS = any_case(
    glued(
        "no (?:merit|substance), (?:without|devoid of|devoid) (?:any )?(?:merit|substance), untenable",
        "misconceived, unsustainable, cannot be (?:accepted|sustained|upheld)",
        "must (?:necessarily )?fail, not tenable",
    )
)
_CONCEDES = any_case(
    r"\W{0,3}(?:\w+,\s)?"
    + glued("although, though, even though, even if, even after, despite, if, whether, since")
    + r"\b"
)
_REASONS = any_case(
    r"\bit\sis\s(?:\w+\s){0,2}"
    + glued("clear, evident, apparent, obvious, manifest, settled, trite, pertinent, noted, observed"),
    r"\b"
    + glued(
        "it (?:is to|must|should|has to) be (?:noted|observed|remembered|considered|seen)",
        r"a (?:\w+ )?(?:reading|perusal) of, it is noticeable",
        "before (?:examining|considering|dealing)",
        "it is (?:important|relevant|necessary) to, it (?:would )?(?:appears?|seems?)",
        "this court (?:is of|does not|has to consider|sees|finds|holds|notes|observes)",
        "this court (?:cannot|is not|is unable|has held|held)",
        "the court (?:observes|notes), (?:case|matter) (?:at|in) hand, (?:when|having) consider(?:ing|ed)",
        "in the (?:instant|present) (?:case|appeal|matter|application), (?:up)?on (?:a )?(?:careful )?perus",
        r"(?:this|that|the said|the above|such an?) (?:\w+ )?"
        r"(?:argument|contention|submission|objection|ground)",
        r"for the (?:\w+ )?reasons, no doubt, be that as it may",
    ),
    r"^(?:this|that|it)\s(?:is|could\sbe|may\sbe)\s(?:not\s|in)?(?:correct|true|so)\b",
)
_ADOPTED = any_case(
    r"\bas\s(?:\w{2,14}\s){0,2}" + glued("submitted, pointed, contended, argued, held, observed") + r"\b",
    r"\b(?:correctly|rightly)\s(?:held|observed|concluded|found|decided|pointed|submitted|come)\b",
)
# The Attorney General of "A v. Attorney General" is no speaker.
_NAMED_IN_A_CITATION = re.compile(
    r"\b[vV]s?\.?\s?(?:[Tt]he\s)?(?:Hon\.?\s)?(?:(?:Attorney|Solicitor)\W{0,2}General|State|Crown)"
    r"|(?:(?:Attorney|Solicitor)\W{0,2}General|State|Crown)\s[vV]s?\b\.?"
)
_LONGEST_READ = 700


def speaker_of(sentence: str, antecedent: Role | None = None) -> Speaker | None:
    """Say to whom a sentence's own words attribute it, or None if they do not.

    `antecedent` is whom "he" would mean. Of several speakers the first wins, since that one reports the rest.
    """
    words = _ADOPTED.sub("I agree", _NAMED_IN_A_CITATION.sub("v. Another", sentence[:_LONGEST_READ]))
    lowered = words.lower()
    reports = [
        (found.end(), who)
        for who, cue in _WITHOUT_A_VERB.items()
        if _NEEDED[who].search(lowered) and (found := cue.search(words))
    ]
    for verb in _REPORTING_VERB.finditer(words):
        if who := _reporter(words, verb, antecedent):
            reports.append((verb.end(), who))
            break
    personal = _FIRST_PERSON.search(words)
    if not reports:
        return "court" if personal or _REJECTS.search(words) or _REASONS.search(words) else None
    end, who = min(reports)
    before = words[: personal.start()] if personal else ""
    is_own = personal and not re.search('[“"]', before)
    if is_own and (len(before) < end or _ANSWERS_IT.search(before[-5:])):
        return "court"
    return "court" if _CONCEDES.match(words) and "," in words[end:] else who


def subject_of(words: str, antecedent: Role | None = None, last: bool = False) -> Role | None:
    """Give the role of the first or last person who is named other than after a preposition."""
    people = (
        cast(Role | Literal["pronoun"], found.lastgroup)
        for found in _ROLE.finditer(words[:_LONGEST_READ])
        if found["pronoun"] or not _IS_AN_OBJECT.search(words, max(found.start() - 40, 0), found.start())
    )
    if not (roles := list(people if last else islice(people, 1))):
        return None
    named = [role for role in roles if role != "pronoun"]
    if roles[-1] == "pronoun":
        return named[0] if named else antecedent
    return "counsel" if "counsel" in named else named[-1]


def _reporter(words: str, verb: re.Match[str], antecedent: Role | None) -> Speaker | None:
    """Say whose words a verb reports, by its kind and its subject."""
    before, kind = words[: verb.start()], verb.lastgroup
    has_clause = bool(_CLAUSE_FOLLOWS.match(words, verb.end()))
    if kind == "testifies" or (kind in ("says", "relies") and _IN_EVIDENCE.search(words[: verb.end() + 30])):
        return "witness"
    if kind in ("argues", "submits") and _IMPERSONAL.search(before[-45:]):
        return "party" if verb[0] != "alleged" else None
    is_addressed = kind == "submits" and _TO_THE_COURT.match(words, verb.end())
    if not (has_clause or is_addressed or kind in ("argues", "relies")):
        return None
    if _SUPPOSED.search(before[-120:]):
        return None
    subject = subject_of(before, antecedent, last=True)
    if kind in ("argues", "submits"):
        is_someone = subject or re.search(r"(?i)\b(?:he|she|they)\b", before)
        return "witness" if subject == "witness" else "party" if is_someone and subject != "judge" else None
    if subject == "counsel":
        return "party" if kind != "finds" else None
    if subject == "judge":
        return "lower court" if has_clause else None
    if subject == "witness":
        return "witness" if kind == "says" else None
    if subject == "litigant" and has_clause and kind != "finds":
        return "witness" if verb[0] in ("said", "admitted", "denied", "explained") else "party"
    return None
