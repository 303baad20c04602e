"""The days from which a statute, or some of its sections, have effect."""

import re
from dataclasses import dataclass, field
from datetime import date

from scaleqa_dagster.law.dates import find_dates
from scaleqa_dagster.legislation.provisions import find_provisions

_SUBJECT = (
    r"This (?:Act|Law|Ordinance)|(?:The|All(?: the)?(?: other)?) (?:provisions|amendments?)|Sections? \d"
)
_DEEMED = r"(?:for all purposes,? )?(?:be deemed,? (?:for all purposes,? )?to have )?"
COMES_INTO_FORCE = re.compile(
    rf"(?m)(?:^|(?<=\. ))(?:\(\d\) ?)?(?P<subject>(?:{_SUBJECT}).{{0,400}}?)\bshall,? {_DEEMED}"
    r"(?:come in ?to (?:operation|force|effect)|taken? effect)(?P<when>.{0,300})"
)
ON_A_DAY = re.compile(
    r",? ?(?:for all purposes,? )?(?:on|from|with effect from|on and (?:from|after))(?: the)? "
)
WITH_EFFECT = re.compile(r"with effect from(?: the)? ")
EXCEPTS = re.compile(
    r"other than(?! this section)|except|unless|in so far|save|subject to|\bother (?:prov|sect)|\bPart\b"
)
IN_PART = re.compile(r"\b(?:sub-?section|paragraph)s?\b")


@dataclass
class Commencement:
    """What a statute says of its own coming into operation."""

    day: date | None = None  # Of the whole statute.
    by_section: dict[str, date | None] = field(default_factory=dict)
    targets: dict[str, frozenset[str]] = field(default_factory=dict)  # What each of those is said to change.
    note: str | None = None  # Its words, where one day does not tell all.

    def of(self, section: str, target: str | None) -> date | None:
        """Return the day that is stated for a section's change in the `target` section of another statute."""
        if self.targets.get(section) and target not in self.targets[section]:
            return None  # The Act's cross-references disagree.
        return self.by_section.get(section, self.day)


def read_commencement(own_words: dict[str, str]) -> Commencement:
    """Read the sentences in which a statute says when it, or some of its sections, come into operation."""
    found = Commencement()
    notes = []
    for number, words in own_words.items():
        for sentence in COMES_INTO_FORCE.finditer(words if "shall" in words else ""):
            subject, day = sentence["subject"], _day_after(ON_A_DAY, sentence["when"], anchored=True)
            if not re.search(r"[Tt]his (?:Act|Law|Ordinance|section)|amendment", subject):
                continue
            is_qualified = (
                EXCEPTS.search(subject) or EXCEPTS.search(sentence["when"]) or IN_PART.search(subject)
            )
            # "The amendment made to section 5 of the principal enactment by section 2 of this Act".
            changed, _, own = subject.rpartition(" by ")
            provisions = find_provisions(own)
            sections = [each.number for each in provisions]
            targets = frozenset(each.number for each in find_provisions(changed))
            if not sections and re.search(r"(?<!other than )this section|by sub-?section", subject):
                sections = [number]
            if is_qualified or sections or not day:
                notes.append(sentence[0])
            if sections:
                found.by_section |= dict.fromkeys(sections, None if is_qualified else day)
                found.by_section |= {each.number: None for each in provisions if each.in_part}
                found.targets |= dict.fromkeys(sections, targets)
            elif not is_qualified:
                found.day = found.day or day
    found.note = "\n".join(notes) or None
    return found


def stated_effect(words: str) -> date | None:
    """Return the day in "is repealed with effect from January 1, 2011"."""
    return _day_after(WITH_EFFECT, words, anchored=False)


def _day_after(cue: re.Pattern[str], words: str, anchored: bool) -> date | None:
    if not (found := cue.match(words) if anchored else cue.search(words)):
        return None
    days = find_dates(re.sub(r"^first\b", "1st", words[found.end() :][:40]))
    return days[0].value if days and days[0].start == 0 else None
