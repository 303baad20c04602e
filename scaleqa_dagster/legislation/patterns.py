"""The forms of words that several parts of a statute's reading look for."""

import re

from scaleqa_dagster.text.lines import SUPERSCRIPTS

OPEN_QUOTE = "[“\"‘']"
# What numbers a subsection, a paragraph or an item.
LABEL = re.compile(
    rf"{OPEN_QUOTE}? ?(?:\( ?(?:\d{{1,3}} ?[A-Za-z]?|[A-Za-z]{{1,2}}|[ivxl]{{1,6}}) ?\)"
    r"|(?:\d{1,3} ?[A-Za-z]{0,5}|[a-z]|[ivx]{1,5})[.)](?!\d))"
)
OPENS_SECTION = re.compile(rf"{OPEN_QUOTE}? ?\d{{1,3}} ?[A-Z]{{0,5}} ?\.(?: ?[(A-Z“\"]| *$)")
# A consolidation's "[§ 2, 22 of 1995]". The section sign is often lost, or read as another.
_DIGIT = r"[\d⁰¹²³⁴⁵⁶⁷⁸⁹]"
TAG = re.compile(
    rf"(?:\[ ?)?\[[^\[\]a-z]{{0,30}}?{_DIGIT}{{1,3}} ?of ?{_DIGIT}{{4}}(?:[^\[\]]{{0,60}}?\]|\.?(?= \[|$))"
)
NEW_SECTIONS = re.compile(r"(?i)(?:following,?(?: \w+){0,2}|new) (?:section|Article|Chapter|Part)s?\b")
NUMBER_AND_YEAR = r"No[.,:]? ?(?P<number>\d{1,3}),? ?(?i:of) ?(?P<year>(?:1[89]|20)\d\d)"
SECTION_NUMBER = r"(?P<number>\d{1,3})(?P<letter> ?[A-Z]{1,5}(?= ?[.(*])|[A-Z]{1,2}\b|[a-z](?=\.))?"
_MARKS = r"[*†‡+⁰¹²³⁴⁵⁶⁷⁸⁹\[.·' ]{0,5}"  # Of a footnote or an amendment, or specks on a scan.
_UNIT = r"(?:(?:Section|Article|SECTION|ARTICLE) )?"
NUMBERED = re.compile(
    rf"{_MARKS}{_UNIT}{SECTION_NUMBER}[*†]? ?(?P<stop>\.(?!\d)|[,:;—–-](?!\d)|(?= ?[(A-Z†*])|$)[ .*]*"
)
VERB = re.compile(r"\b(?:shall|may|is|are|means|includes|denotes?|has|Whoever|[Rr]epealed)\b")
LEADING_NUMBER = re.compile(r"l?\d{1,3}[A-Z]{0,5}(?:(?P<stop>\.)(?!\d)| ?$| [A-Z])")
_CHANGED = r"[ .–-]{1,3}(?:Substituted|Inserted|Repealed|Omitted|Added)\b"
FOOTNOTE = re.compile(
    rf"(?P<mark>[*†‡+]+|[{SUPERSCRIPTS}]+|\d{{1,3}}(?={_CHANGED}))(?! ?\[? ?\d{{1,3}}[A-Z]?\.| ?[\[(])"
)
DIVISION = re.compile(
    r"(?P<kind>PART|CHAPTER|Part|Chapter) ?(?P<numeral>(?:[IVXLl]{1,7}|\d{1,2})(?:[A-Z]| [A-Z]$)?)\b"
)
