"""Grows a sentence into a quote that can be read alone: with its lead-in, its list and its "However"."""

import re
from collections.abc import Mapping, Sequence

from scaleqa_dagster.answering.sentences import Spoken
from scaleqa_dagster.law.voices.lead_ins import is_lead_in

MOST_NEEDED_WORDS = 220  # What a quote cannot do without may take it this far.
MOST_WORDS_TO_A_LEAD_IN = 60  # A lead-in that lies further back is shown apart.
_MARK = r"\W{0,3}(?:\w{1,4}[.)\]]\s)?"
_QUALIFIES = re.compile(
    rf"(?i){_MARK}(?:however|but|nevertheless|nonetheless|yet|provided|except|unless|on\s?the\s?other\s?hand"
    r"|(?:this|that|it|the\s(?:\w+\s){1,2})\s?(?:is\s|does\s)?(?:,\s?however|not\s(?:to\ssay|mean|apply)|subject\sto))\b"
)
_LEANS_BACK = re.compile(
    rf"(?i){_MARK}(?:however|but|nevertheless|therefore|hence|thus|accordingly|consequently|as\ssuch|provided"
    r"|this(?!\s(?:court|is\san?\sapp))|these|such|that\s(?:is|being)|it\sfollows|in\s(?:such|that|other\swords)|he|she|they)\b"
)


def grow(sentences: Sequence[Spoken], seed: int, words: int, odds: Mapping[int, float]) -> range:
    """Give the run of sentences to quote for the one at `seed`.

    It takes what the sentence needs, and then the likeliest neighbours of its paragraph, by the odds at
    their offsets, up to about so many words.
    """
    run = _completed(sentences, range(seed, seed + 1))
    if _LEANS_BACK.match(sentences[seed].text) and _shares_its_voice(sentences, run.start - 1, run.start):
        run = _completed(sentences, range(run.start - 1, run.stop))
    while True:
        options = [
            (odds.get(sentences[at].voice.start, 0), wider)
            for at, beside in ((run.stop, run.stop - 1), (run.start - 1, run.start))
            if _shares_its_voice(sentences, at, beside) and _belongs(sentences, at, beside, odds)
            for wider in [_completed(sentences, range(min(at, run.start), max(at + 1, run.stop)))]
            if _length(sentences, wider) <= words and not is_lead_in(sentences[wider[-1]].text)
        ]
        if not options:
            return run
        run = max(options, key=lambda option: option[0])[1]


def _completed(sentences: Sequence[Spoken], run: range) -> range:
    """Add the lead-in before a run, and after it what it announces or what qualifies it."""
    start, stop = run.start, run.stop
    while lead_in := sentences[start].voice.lead_in:
        at = next((at for at in range(start) if sentences[at].voice.start == lead_in.start), None)
        if at is None or _length(sentences, range(at + 1, run.start)) > MOST_WORDS_TO_A_LEAD_IN:
            break
        if not _may_join(sentences, at) or not all(_may_join(sentences, each) for each in range(at, start)):
            break
        start = at
    while _may_join(sentences, stop) and _length(sentences, range(start, stop + 1)) <= MOST_NEEDED_WORDS:
        last, following = sentences[stop - 1], sentences[stop]
        is_owed = is_lead_in(last.text) or last.text.endswith((" and", " or"))
        if not (is_owed or _QUALIFIES.match(following.text)):
            break
        stop += 1
    return range(start, stop)


def _may_join(sentences: Sequence[Spoken], at: int) -> bool:
    return 0 <= at < len(sentences) and sentences[at].voice.is_authority


def _shares_its_voice(sentences: Sequence[Spoken], at: int, beside: int) -> bool:
    return _may_join(sentences, at) and sentences[at].voice.voice == sentences[beside].voice.voice


def _belongs(sentences: Sequence[Spoken], at: int, beside: int, odds: Mapping[int, float]) -> bool:
    """A sentence belongs if it is likely in its own right, or states law in the same paragraph."""
    earlier, later = (sentences[place].voice for place in sorted((at, beside)))
    voice = sentences[at].voice
    return voice.start in odds or (later.start - earlier.end <= 1 and voice.holding > 0)


def _length(sentences: Sequence[Spoken], run: range) -> int:
    return sum(len(sentences[at].text.split()) for at in run)
