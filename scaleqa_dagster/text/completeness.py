"""Warnings that a text is not the whole judgment."""

import re

from scaleqa_dagster.text.models import JudgmentText

BEFORE_JUDGMENT = "stops before its judgment"
BEFORE_ORDER = "stops before its order"
BEFORE_OPINION = "stops before its last opinion"
SHORTEST_OPINION = 120  # Characters.
ENDING_CHARACTERS = 600

BENCH_LABEL = re.compile(r"(?im)^(?:before|coram|counsel|decided on)\b")
SIGNED = re.compile(r"(?i)judge,? ?(?:of|,) |president,? (?:of )?(?:the )?court|chief justice|\bagree\b")
ORDER = re.compile(
    r"(?i)dismiss|allowed|affirm|set ?aside|costs|refused|granted|quash|acquitted|discharged|terminated"
    r"|agree[d.]"
)
RESERVED = re.compile(r"\b[CGO]ur\W{1,3}adv\W{1,3}v\w{2,4}\b")  # As OCR spells it, too.
OPINION_OPENS = re.compile(r"(?m)^[^\n\[]{3,60}J\.? ?[—–]")


def illegible_pages(pages: list[int]) -> list[str]:
    """Return the warning for pages that could not be read, if there are any."""
    return [f"could not be read on {name_pages(pages)}"] if pages else []


def name_pages(pages: list[int]) -> str:
    """Name one page or more, as in "pages 2, 3 and 7". A long list is cut short."""
    if len(pages) == 1:
        return f"page {pages[0]}"
    named = ", ".join(map(str, pages[:-1][:5]))
    return f"pages {named} and {pages[-1] if len(pages) < 7 else f'{len(pages) - 5} more'}"


def check_ending(text: JudgmentText) -> list[str]:
    """Return a warning if a text ends before the court has spoken, or before it has made its order."""
    caption, body = text.text[: text.body.start], text.text[text.body.start : text.body.end]
    if BENCH_LABEL.search(caption):  # The court's own copy closes with an order and a signature.
        ending = text.text[max(text.body.start, text.body.end - ENDING_CHARACTERS) :]
        if ORDER.search(ending) or SIGNED.search(ending):
            return []
        return [BEFORE_JUDGMENT if len(body) < SHORTEST_OPINION else BEFORE_ORDER]
    # A law report gives counsel's arguments, "Cur. adv. vult.", and then the judge's name and a dash.
    openings = [match.end() for pattern in (RESERVED, OPINION_OPENS) for match in pattern.finditer(body)]
    if openings and len(rest := body[min(openings) :]) < SHORTEST_OPINION and not ORDER.search(rest):
        has_spoken = ORDER.search(body[-ENDING_CHARACTERS:]) and not RESERVED.search(body)
        return [BEFORE_OPINION if has_spoken else BEFORE_JUDGMENT]
    return [BEFORE_OPINION] if len(body) in openings else []
