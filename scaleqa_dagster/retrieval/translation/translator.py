"""One Sinhala or Tamil query, from its typed form to what is searched."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from scaleqa_dagster.casebase.prompts import Unanswered
from scaleqa_dagster.law.citations.case_numbers import find_case_numbers
from scaleqa_dagster.law.citations.law_reports import find_reports
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import words
from scaleqa_dagster.retrieval.query.named_cases import (
    MOST_WORDS_OF_A_LOOK_UP,
    MOST_WORDS_OF_A_QUESTION,
    VERSUS,
)
from scaleqa_dagster.retrieval.query.phrases import QUOTED, passages_with, quoted_phrases
from scaleqa_dagster.retrieval.query.reading import MOST_WORDS_BESIDE_A_PHRASE, Reading
from scaleqa_dagster.retrieval.translation.glossary import Glossary
from scaleqa_dagster.retrieval.translation.lexicon import Lexicon
from scaleqa_dagster.retrieval.translation.models import Translation
from scaleqa_dagster.retrieval.translation.pieces import NATIVE_WORD, Piece, Run, language_of, split_query
from scaleqa_dagster.retrieval.translation.sentence import checked_translation
from scaleqa_dagster.retrieval.translation.word_by_word import translate_words

MOST_WORDS = 120  # Each takes two passes of the encoder.
MOST_WORDS_NAMED = 8
# A passage with this share of a query's Sinhala or Tamil words is what the query quotes.
QUOTED_SHARE = 0.8
FEWEST_WORDS_OF_A_QUOTATION = 4
SPARE_WORDS = 5  # For exclusions, and for words that are kept as typed.


@dataclass(frozen=True)
class LanguageModelCall:
    """The language model that translates: its name, and a function from the prompt's data to its reply."""

    name: str
    reply: Callable[[Mapping[str, object]], str]


@dataclass(frozen=True)
class Translator:
    """Puts queries into English with whatever a home has: a language model, the lexicon, a glossary."""

    index: Index
    lexicon: Callable[[], Lexicon | None]  # It is opened only if it is needed.
    glossary: Glossary | None
    language_model: LanguageModelCall | None
    remedy: str  # What would make the lexicon, if there is none.

    def translate(self, query: str, reading: Reading) -> Translation | None:
        """Translate a query, or give None if it is to be searched as it stands."""
        if reading.is_exact:
            return self._explain_exact(query)
        text, exclusions = reading.text, query[len(reading.text) :].replace("NOT ", "-")
        quoted = [phrase for phrase in reading.phrases if NATIVE_WORD.search(phrase)]
        held = [phrase for phrase in quoted if passages_with(self.index, phrase).any()]
        if quoted == held and not NATIVE_WORD.search(QUOTED.sub(" ", text) if held else text):
            return None
        pieces = split_query(text, lambda phrase: " ".join(phrase.split()) in held)
        native = [word for piece in pieces if isinstance(piece, Run) for word in piece.words]
        as_typed = " ".join(native) if self._is_in_one_passage(native) else ""
        is_mostly_english = len(words(text)) > 3 * len(native)
        if as_typed and (len(native) >= FEWEST_WORDS_OF_A_QUOTATION or is_mostly_english):
            return None
        notes = [
            f"No judgment has “{phrase}” word for word, so it was translated."
            for phrase in quoted
            if phrase not in held
        ]
        translation = None
        if self.language_model and len(native) <= MOST_WORDS:
            try:
                translation = self._by_language_model(self.language_model, text, pieces)
            except Unanswered as reason:
                notes.append(f"{self.language_model.name} did not translate the question: {reason}.")
        translation = translation or self._word_by_word(text, pieces, reading, bool(as_typed))
        searched = ", ".join(filter(None, [as_typed, translation.searched]))
        searched = f"{searched} {exclusions}".strip() if searched else ""
        return translation.model_copy(update={"searched": searched, "notes": notes + translation.notes})

    def _is_in_one_passage(self, native: Sequence[str]) -> bool:
        terms = set(words(" ".join(native)))
        held = np.sum([self.index.words.passage_terms.scores([term]) > 0 for term in terms], axis=0)
        return bool(terms) and np.max(held) >= QUOTED_SHARE * len(terms)

    def _explain_exact(self, query: str) -> Translation | None:
        """Say why an exact query cannot find its Sinhala or Tamil words, if no judgment has one of them."""
        native = list(dict.fromkeys(NATIVE_WORD.findall(query)))[:MOST_WORDS]
        if all(self._is_in_one_passage([word]) for word in native):
            return None
        language = language_of(query)
        note = (
            f"An exact query finds {language} words only where a judgment quotes them. To have them "
            "translated, leave out the operators and quotation marks."
        )
        return Translation(language=language, searched=query, notes=[note])

    def _by_language_model(self, model: LanguageModelCall, text: str, pieces: Sequence[Piece]) -> Translation:
        kept = [piece for piece in pieces if isinstance(piece, str)]
        known = translate_words(pieces, None, self.glossary).terms
        data = {"query": text, "keep": kept, "glossary": {term.written: term.english for term in known}}
        english = checked_translation(text, quoted_phrases(" ".join(kept)), model.reply(data))
        return Translation(language=language_of(text), searched=english, model=model.name)

    def _word_by_word(self, text: str, pieces: list[Piece], reading: Reading, is_held: bool) -> Translation:
        language, lexicon, notes = language_of(text), self.lexicon(), []
        shortened = _first_words(pieces)
        if shortened != pieces:
            notes.append(f"Only the first {MOST_WORDS} {language} words were translated.")
        found = translate_words(shortened, lexicon, self.glossary, _room_for_terms(text, pieces, reading))
        kept = " ".join(piece for piece in pieces if isinstance(piece, str))
        searched = found.searched if found.terms or _means_something(kept) else ""
        if not lexicon and any(isinstance(piece, Run) for piece in pieces):
            if searched or is_held:
                parts = ["its English words"] * bool(kept) + ["its glossary terms"] * bool(found.terms)
                parts += ["its words as typed"] * is_held
                notes.append(
                    f"A question in {language} cannot be translated yet, so only {' and '.join(parts)} were "
                    f"searched. {self.remedy}"
                )
            else:
                notes.append(f"A question in {language} cannot be searched yet. {self.remedy}")
        elif found.untranslated:
            named = ", ".join(found.untranslated[:MOST_WORDS_NAMED])
            more = " and others" * (len(found.untranslated) > MOST_WORDS_NAMED)
            notes.append(f"No English was found for {named}{more}.")
        elif not (searched or is_held):
            notes.append("The question has no word to search for.")
        return Translation(language=language, searched=searched, terms=found.terms, notes=notes)


def _first_words(pieces: Sequence[Piece]) -> list[Piece]:
    left, shortened = MOST_WORDS, []
    for piece in pieces:
        if isinstance(piece, Run):
            piece = Run(piece.words[:left])
            left -= len(piece.words)
        shortened.append(piece)
    return shortened


def _room_for_terms(text: str, pieces: Sequence[Piece], reading: Reading) -> float:
    """Count the English words that may be added before search would take the query for a pasted text.

    It would then let go of its phrases and exclusions, and not look up the cases that it names.
    """
    kept = " ".join(piece for piece in pieces if isinstance(piece, str))
    room = inf
    if (quoted_phrases(kept) and reading.phrases) or reading.condition:
        room = MOST_WORDS_BESIDE_A_PHRASE - len(words(QUOTED.sub(" ", kept))) - SPARE_WORDS
    if _names_a_case(kept):
        limits = (MOST_WORDS_OF_A_LOOK_UP, MOST_WORDS_OF_A_QUESTION)
        room = min([room, *(most - len(words(kept)) for most in limits if len(words(text)) <= most)])
    return room


def _names_a_case(text: str) -> bool:
    return any(find_reports(text)) or any(find_case_numbers(text)) or bool(VERSUS.search(text))


def _means_something(kept: str) -> bool:
    """Say whether what is left of a question without its Sinhala or Tamil is more than stray numbers."""
    return any(map(str.isalpha, kept)) or "/" in kept
