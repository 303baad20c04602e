"""What is stored of whose words a sentence gives."""

from typing import Any, Literal

from scaleqa_dagster.text.models import Span

Voice = Literal["court", "party", "lower court", "witness", "quoted"]
TextKind = Literal["case", "statute", "commentary", "other"]
Basis = Literal["cue", "lead-in", "quotation marks", "runs on", "counsel's speech", "issue", "default"]


class SentenceVoice(Span, frozen=True):
    """One sentence's voice, and what shows it."""

    voice: Voice
    basis: Basis
    quoted_kind: TextKind | None = None  # These two are of a quotation, where its lead-in tells.
    quoted_from: str | None = None
    lead_in: Span | None = None  # The sentence that a list item completes, or that brings in a quotation.
    asks: bool = False  # It puts a question or an issue, and does not answer it.
    holding: float = 0  # The log-odds, by its wording, that it states law and not the facts.

    @property
    def is_authority(self) -> bool:
        """True if it may stand for the law: the court says it, or quotes it from a source of law."""
        return speaks_for_the_law(self.voice, self.quoted_kind) and not self.asks


def speaks_for_the_law(voice: Any, quoted_kind: Any) -> Any:
    """Say whether a voice is the court's or a source of law's, or say it of each in two arrays."""
    return (voice == "court") | ((voice == "quoted") & (quoted_kind != "other"))


def describe_voice(sentence: SentenceVoice) -> str:
    """Say whose words these are, as a label for a reader."""
    kind, name = sentence.quoted_kind, sentence.quoted_from
    if sentence.basis == "runs on" and sentence.voice in _DOUBTFUL_LABELS:
        return _DOUBTFUL_LABELS[sentence.voice]
    if sentence.voice != "quoted":
        return "A ground or question" if sentence.basis == "issue" else _LABELS[sentence.voice]
    return f"Quoted from {name or _KINDS[kind]}" if name or kind else "A quotation"


_LABELS = {
    "court": "The court's words",
    "party": "A party's case",
    "lower court": "The lower court's view",
    "witness": "Evidence",
}
# A court often passes from an argument to its answer with no word to mark it.
_DOUBTFUL_LABELS = {
    "party": "A party's case, or the court's reply",
    "lower court": "The lower court's view, or this court's",
}
_KINDS = {
    "case": "another case",
    "statute": "a statute",
    "commentary": "a commentary",
    "other": "a document or speech",
    None: "",
}
