"""Tells a sentence that states the law from one that recites the facts or puts a question."""

from scaleqa_dagster.law.patterns import any_case, either, phrases

_THE_COURT_DECIDES = any_case(
    r"\b"
    + either(
        r"(?:I|we)\s(?:\w+\s){0,2}"
        + phrases("hold, find, conclude, think, consider, answer, agree, accept, reject, cannot, see no"),
        r"(?:my|our)\s(?:\w+\s)?(?:view|opinion|judgment)",
        r"(?:am|are)\s(?:\w+\s){0,3}(?:view|opinion|unable|satisfied|inclined)",
        phrases(
            "no merit, (?:without|devoid of) (?:any )?merit, untenable, cannot be (?:accepted|sustained)"
        ),
    )
    + r"\b"
)
_INFERS = any_case(
    r"\b"
    + phrases(r"therefore, accordingly, hence, thus, it follows, it is (?:\w+ )?(?:clear|evident|apparent)")
    + r"\b"
)
_STATES_THE_LAW = any_case(
    r"\b"
    + phrases(r"trite, settled, established (?:law|principle), principle that, held(?: that|\W), the law is")
)
# A rule speaks of anyone, where the facts speak of "the appellant".
_OF_ANYONE = any_case(
    r"\b(?:an?|any|every|no)\s(?:\w+\s)?"
    + phrases(
        "accused, person, party, witness, court, judge, petitioner, applicant, plaintiff, defendant, owner",
        "employer, tenant, child, conviction, writ, appeal, action, trial",
    )
    + r"\b"
)
_LIMITS = any_case(r"\b(?:not|no(?!\.)|cannot|only|unless|never|merely?|alone)\b")
# It says where the law is to be found, or that it must be looked at, and not what it is.
_POINTS_ELSEWHERE = any_case(
    r"\b(?:been|was|is|were)\s(?:\w+\s)?(?:discussed|considered|dealt\swith|explained|elaborated)\s(?:at\slength\s)?(?:in|by)\b(?!.*that)",
    r"\bit\sis\s(?:\w+\s){1,2}to\s(?:consider|examine|discuss|refer|look|reproduce|quote)\b",
)
_THIS_CASE = any_case(
    r"\b(?:learned|PW\W?\d|\d\d[.-]\d\d[.-]\d{4}|(?:this|instant|present)\scase)",
    r"\bthe\s(?:appellant|petitioner|respondent|suspect)",
)
# "The suspect is a father of two", where nothing in the sentence judges or obliges.
_DESCRIBES_A_PERSON = any_case(
    r"^(?!.{0,600}\b(?:must|shall|should|cannot|can|entitled|failed|only|I|we)\b)\W{0,3}(?:\w{1,3}\W{1,2})?"
    r"(?:he|she|the\s(?:\d\w\w\s)?(?:appellant|petitioner|respondent|suspect|accused|deceased))\s(?:is|has|was|had)\b"
)
_ORDERS = any_case(
    r"\b(?:is|are|stands?|hereby|I|we)\s(?:\w+\s)?(?:set\saside|dismiss|affirm|allowed|refuse)",
    r"\bappropriate\s(?:case|time)|\b(?:is|are)\s(?:hereby\s)?(?:directed|ordered|warned)\s(?:not\s)?to\b|\bfrom\stoday",
    r"\bin\sdefault,?\s(?:he|she)|\bthereby\scommitt",
)
# The weights are log-odds, chosen on the development questions of docs/results.md.
_CUES = [
    (_THE_COURT_DECIDES, 0.7),
    (_INFERS, 0.3),
    (_STATES_THE_LAW, 0.5),
    (_OF_ANYONE, 0.25),
    (_LIMITS, 0.45),
    (_POINTS_ELSEWHERE, -1.5),
    (
        any_case(
            r"\b(?:must|shall|should|cannot|can|may|ought|would)\b",
            r"\b(?:duty|entitled|necessary|required|only|unless)\b",
        ),
        0.45,
    ),
    (any_case(r"\b(?:is|are|has|does|lies)\b"), 0.6),
    (any_case(r"\b(?:was|were|had)\b"), -0.7),
    (_THIS_CASE, -0.5),
    (_ORDERS, -0.8),
    (_DESCRIBES_A_PERSON, -1),
]
_ASKS = any_case(
    r"\?\W{0,3}$|^\W{0,3}\w{0,4}\W{0,3}Whether\b",
    r"\b(?:questions?|issues?|points?|matter)\b[^.;]{0,120}?\b(?:is|was|are|be|arises?)\W{1,3}(?:as\sto\s)?(?:whether|what|how)\b",
    r"\b(?:I|we|me|us|court)\s(?:\w+\s){0,4}(?:consider|examine|decide|determine|see|turn)\s(?:\w+\s){0,4}whether\b",
    r"\b(?:I|we)\s(?:will|shall|now|would\snow)\s(?:\w+\s){0,3}(?:consider|examine|deal|turn|proceed|discuss)\b",
)


def is_question(sentence: str) -> bool:
    """Say whether the sentence asks a question or states an issue."""
    return bool(_ASKS.search(sentence))


def holding_log_odds(sentence: str) -> float:
    """Give the log-odds that the sentence states law, by its cue words.

    Rules are in the present tense, and facts in the past.
    """
    return round(sum(weight for cue, weight in _CUES if cue.search(sentence)), 2)
