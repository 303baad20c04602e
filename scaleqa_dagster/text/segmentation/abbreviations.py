"""Whether a stop in legal prose ends a sentence, or only an abbreviation."""

import re

from scaleqa_dagster.text.line_patterns import LIST_ITEM, LIST_MARK
from scaleqa_dagster.text.lines import SUPERSCRIPTS

# Abbreviations that never end a sentence.
NON_FINAL = (
    "v|vs|mr|mrs|ms|messrs|dr|hon|honb?le|rev|ven|prof|st|rs|viz|cf|i\\.e|e\\.g|ie|eg|nos|pp|pg|paras?|secs?|ss|vol"
    "|arts?|cap|sgt|lt|col|capt|maj|insp|w\\.e\\.f|m/s|u/s|sub-sec|mt"
)
# Abbreviations that may also end a sentence.
POSSIBLY_FINAL = (
    "no|ltd|co|pvt|pte|inc|corp|bros|plc|etc|al|anr|ors|jj|cj|lj|pc|qc|kc|jr|jnr|sr|snr|esq|ed|edn|ibid|id|op|cit"
    "|supp|suppl|rep|app|cas|cr|cri|crl|crim|ch|cal|mad|bom|ker|raj|pat|cey|sri|ap|ex|exh|div|dept|govt|ord|reg|gen|misc"
    "|jan|feb|mar|apr|aug|sep|sept|oct|nov|dec|hrs|mg|kg|gms?|cm|ft|approx|ref|rd|mw|actg|addl|asst|cts|tit|bk|lib"
    "|sc|ca|hc|dc|mc|fr|spl|la|pw|dw|ip|si|ps|nlr|slr|lr|er|air|scc|wlr"
)
OPENERS = (
    "The|This|That|These|Those|There|Thereafter|Therefore|Thus|Then|It|Its|In|On|At|As|An|If|He|She|His|Her|They"
    "|Their|We|When|Where|While|Whether|What|However|Hence|Accordingly|According|After|Although|Further|Furthermore"
    "|Moreover|But|For|From|By|Being|Having|Since|Such|Upon|Under|With|Learned|Counsel|Even|Both|Here|Now|Subsequently"
)
WORD_START = r"(?<![A-Za-z’'])"
RUN_TOGETHER = r"[a-z](?:Mrs?|Dr|Rs|No)"  # OCR text loses the space at a line's end.
ENDS_NON_FINAL = re.compile(rf"(?:{WORD_START}(?i:{NON_FINAL})|{RUN_TOGETHER})\.$")
ENDS_POSSIBLY_FINAL = re.compile(rf"(?:{WORD_START}(?:[A-Za-z]|(?i:{POSSIBLY_FINAL}))\.|\.\.|…| \.)[)\]]?$")
OPENS_SENTENCE = re.compile(rf"[“\"‘]?(?:(?:{OPENERS})\b|[AI] [a-z])")
ONLY_A_MARK = re.compile(rf"[“\"]?(?:{LIST_MARK} ?){{1,3}}")
ASIDE = re.compile(r"[.?!][”\"’]? ?\([^()]*\)$")
STOPPED = re.compile(r"[.?!…][\"'”’)\]]{0,3}$")


def ends_sentence(before: str, after: str) -> bool:
    """Tell whether a sentence ends at a space.

    `before` is the sentence so far, or its last words, and `after` is what follows the space.
    """
    first = after.lstrip("“\"‘'[.… ")[:1]
    if not first or first.islower() or ONLY_A_MARK.fullmatch(before):
        return False
    end = before[-20:].rstrip(SUPERSCRIPTS)
    if not STOPPED.search(end):
        return bool(ASIDE.search(before) and OPENS_SENTENCE.match(after))
    last_word = max(end.rfind(" "), 0)
    if ENDS_NON_FINAL.search(end, last_word):
        return False
    if ENDS_POSSIBLY_FINAL.search(end, last_word):
        return bool(OPENS_SENTENCE.match(after))
    if first.isdigit():
        return after[0] != "[" and (end[-4:-1].isalpha() or end[-1] != ".")
    # A reference in brackets stays with the sentence that it supports.
    return first.isalpha() or bool(LIST_ITEM.match(after))
