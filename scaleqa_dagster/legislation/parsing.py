"""From a statute's words to its title, sections and amendments."""

import re

from scaleqa_dagster.errors import DocumentError
from scaleqa_dagster.law.dates import find_dates
from scaleqa_dagster.legislation.models import Amendment, Enactment, Section, StatuteText

TITLE = re.compile(r"may be cited as the (.{3,200}?)(?:, No\. ?(\d+) of (\d{4}))?\.")
SECTION = re.compile(r"(?m)^(\d{1,3}[A-Z]?)\. ")
CERTIFIED = re.compile(r"Certified on .{8,40}")
AMENDS = re.compile(r"Section (\d+[A-Z]?) of the (.{3,100}?)(?:, No\.| \(| is hereby)")


def parse_statute(text: StatuteText) -> Enactment:
    """Find a statute's title, sections and amendments, or raise DocumentError if it is no statute."""
    words = "\n".join(piece.text for piece in text.pieces)
    if not (title := TITLE.search(words.replace("\n", " "))):
        raise DocumentError("it does not read as a statute: it has no short title")
    parts = SECTION.split(words)[1:]
    sections = [Section(number=n, text=t.strip()) for n, t in zip(parts[::2], parts[1::2], strict=True)]
    dates = find_dates(line[0]) if (line := CERTIFIED.search(words)) else []
    certified = dates[0].value if dates else None
    return Enactment(
        title=title[1],
        cited_as=title[1],
        number=int(title[2]) if title[2] else None,
        year=int(title[3]) if title[3] else None,
        certified=certified,
        edition="as enacted" if certified else None,
        sections=sections,
        amendments=[
            Amendment(
                section=section.number,
                action="amends",
                statute=found[2],
                target=found[1],
                passage=found[0],
                certified=certified,
            )
            for section in sections
            if (found := AMENDS.match(section.text))
        ],
        warnings=text.warnings,
    )
