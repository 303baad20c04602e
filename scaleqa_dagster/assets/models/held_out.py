"""The sentences that validate a model, and that no model is trained on."""

from collections import defaultdict
from collections.abc import Iterable

from scaleqa_dagster.assets.corpus.judgments import DISTINCT, JUDGMENTS
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query

SENTENCES_A_JUDGMENT = 5
HELD_OUT = f"""
SELECT key, chunk, text FROM sentences JOIN {DISTINCT} USING (key)
WHERE split = 'validation' AND prose AND len(string_split(text, ' ')) BETWEEN 15 AND 50
QUALIFY row_number() OVER (PARTITION BY key ORDER BY md5(text)) <= least(
    {SENTENCES_A_JUDGMENT}, count(*) OVER (PARTITION BY key) // 2
)
ORDER BY key, number"""


def held_out_sentences(home: Home) -> dict[str, list[str]]:
    """Choose a few sentences of each validation judgment. The token vectors see all of it but these."""
    sentences = defaultdict(list)
    for row in query(home, HELD_OUT, "sentences", JUDGMENTS):
        sentences[row["key"]].append(row["text"])
    return sentences


def remove_sentences(text: str, sentences: Iterable[str]) -> str:
    """Take the sentences out of the text."""
    for sentence in sentences:
        text = text.replace(sentence, "")
    return text
