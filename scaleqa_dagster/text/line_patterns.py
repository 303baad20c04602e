"""Lines that mean something by their form: a judge's name, a signature, a list item."""

import re

NAME_WORD = r"(?:[A-Z][\w’'-]{0,30}|de|del|van)"
NAME = rf"{NAME_WORD}(?:[ .,]{{1,3}}{NAME_WORD}){{0,11}}"
RANK = r"PCJ|(?:A\.? ?)?(?:C\.? ?)?J|\(?(?:[Aa](?i:ct(?:ing|g)?)\.? ?)?P ?[/.]? ?C\.? ?A"
RANKED_NAME = rf"{NAME}[ .,(–-]{{1,4}}(?:{RANK})\b\.?(?:[ ,]{{0,3}}\([^()]{{1,45}}\))?"
JUDGE = re.compile(rf"(?:{RANKED_NAME}|(?:Hon\.? )?Justice {NAME})[ .,:;)–—-]{{0,5}}")
OFFICE = r"(?:(?:acting|actg\.?) )?(?:judge|president)(?: ?\(act\w*\.?\))?(?: of|,)? (?:the )?"
SIGNED = rf"{OFFICE}(?:supreme court|court of appeal)|(?:acting )?chief justice"
SIGNATURE = re.compile(rf"(?:{SIGNED}|(?:i|we) (?:also )?agree)[ .,]{{0,3}}", re.IGNORECASE)
TITLE = re.compile(
    r"(?:the |bail )?(?:j ?u ?d ?g ?e? ?m ?e ?n ?t|o ?r ?d ?e ?r)(?: of the court)?[ .:]{0,2}", re.IGNORECASE
)

CASE_NUMBER = re.compile(r"\d ?[/-] ?\d{2,4}\b")

NUMERAL = r"(?:\d{1,3}(?:\.\d{1,2}){0,2}|[a-z]|[ivx]{1,5}|[IVX]{1,5})"
LIST_MARK = rf"(?:\({NUMERAL}\)\.?|\([A-Z]\)|\[\d{{1,3}}\]|{NUMERAL}[.)]\)?|[•▪●➢])"
LIST_ITEM = re.compile(rf"[“\"]?(?!v\. [A-Z]|p\. \d|s\. \d){LIST_MARK}(?: |$|(?=[A-Z][a-z]))")
# Testimony is quoted as questions and answers, in English or Sinhala.
TESTIMONY = re.compile(r"[“\"]?(?:Q ?[:.]|A ?:|(?:ප්‍ර|ප්ර|උ) ?[:.;]|(?:m%|W) ?[(:])")


def is_judge(line: str) -> bool:
    """Tell whether a line is only a judge's name and rank."""
    return len(line) < 90 and bool(JUDGE.fullmatch(line))


def is_signature(line: str) -> bool:
    """Tell whether a line is the office under a signature, or "I agree"."""
    return line[:1].isupper() and bool(SIGNATURE.fullmatch(line))


def is_title(line: str) -> bool:
    """Tell whether a line is the word JUDGMENT or ORDER over the opinion."""
    return line[:1].isupper() and bool(TITLE.fullmatch(line))
