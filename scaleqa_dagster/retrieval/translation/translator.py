"""One Sinhala or Tamil query, from its typed form to what is searched."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import inf

import numpy as np

from scaleqa_dagster.casebase.prompts import Unanswered
from scaleqa_dagster.law.citations.case_numbers import find_case_numbers
from scaleqa_dagster.law.citations.law_reports import find_reports
from scaleqa_dagster.retrieval.exact.intent import closing_exclusions
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.lexical import words
from scaleqa_dagster.retrieval.query.named_cases import (
    MOST_WORDS_OF_A_LOOK_UP,
    MOST_WORDS_OF_A_QUESTION,
    VERSUS,
)
from scaleqa_dagster.retrieval.query.phrases import QUOTED, passages_with, quoted_phrases
from scaleqa_dagster.retrieval.query.reading import MOST_WORDS_BESIDE_A_PHRASE, Reading, read_query
from scaleqa_dagster.retrieval.translation.glossary import Glossary
from scaleqa_dagster.retrieval.translation.lexicon import Lexicon
from scaleqa_dagster.retrieval.translation.models import Language, Translation
from scaleqa_dagster.retrieval.translation.pieces import NATIVE_WORD, Piece, Run, language_of, split_query
from scaleqa_dagster.retrieval.translation.sentence import checked_translation
from scaleqa_dagster.retrieval.translation.word_by_word import (
    GLOSSARY_REPEATS,
    glossary_terms,
    translate_words,
)

MOST_WORDS = 120  # Each takes two passes of the encoder.
MOST_WORDS_NAMED = 8
# A passage with this share of a query's Sinhala or Tamil words is what the query quotes.
QUOTED_SHARE = 0.8
FEWEST_WORDS_OF_A_QUOTATION = 4
MOST_SHARE_IN_ENGLISH = 1 / 3  # Of Sinhala or Tamil words, in a query that counts as English.
SPARE_WORDS = 9  # For exclusions, and for words that are kept as typed.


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

    def translate(self, query: str, exact: bool | None) -> Translation | None:
        """Translate a query, or give None if it is English that quotes a judgment's Sinhala or Tamil."""
        reading = self._read(query, exact)
        if reading.is_exact:
            return self._explain_exact(query, reading)
        text, exclusions = reading.text, query[len(reading.text) :].replace("NOT ", "-")
        quoted = [phrase for phrase in reading.phrases if NATIVE_WORD.search(phrase)]
        held = [phrase for phrase in quoted if passages_with(self.index, phrase).any()]
        if quoted == held and not NATIVE_WORD.search(QUOTED.sub(" ", text) if held else text):
            return _as_typed(query)
        pieces = split_query(text, lambda phrase: " ".join(phrase.split()) in held)
        native = [word for piece in pieces if isinstance(piece, Run) for word in piece.words]
        as_typed = " ".join(native) if self._is_in_one_passage(native) else ""
        if as_typed and (len(native) >= FEWEST_WORDS_OF_A_QUOTATION or _is_mostly_english(text)):
            return _as_typed(query, "A judgment quotes these words, so they were searched as typed.")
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
        if as_typed and translation.searched:
            notes.append(
                f"A judgment quotes {as_typed}. Put a word in quotation marks to find only those that do."
            )
        # Repeated, so that the English does not outweigh it.
        repeated = [as_typed] * (1 + GLOSSARY_REPEATS * bool(translation.searched))
        searched = ", ".join(filter(None, [*repeated, translation.searched]))
        searched = f"{searched} {exclusions}".strip() if searched else ""
        return translation.model_copy(update={"searched": searched, "notes": notes + translation.notes})

    def _is_in_one_passage(self, native: Sequence[str]) -> bool:
        terms = set(words(" ".join(native)))
        held = np.sum([self.index.words.passage_terms.scores([term]) > 0 for term in terms], axis=0)
        return bool(terms) and np.max(held) >= QUOTED_SHARE * len(terms)

    def _has_every_word(self, query: str) -> bool:
        return all(self._is_in_one_passage([word]) for word in NATIVE_WORD.findall(query)[:MOST_WORDS])

    def _read(self, query: str, exact: bool | None) -> Reading:
        """Read a query as search does, but as plain if only a closing minus makes it exact in vain."""
        reading = read_query(query, exact)
        if exact is None and reading.is_exact and not self._has_every_word(query):
            start = closing_exclusions(query)
            if start and not (opening := read_query(query[:start])).is_exact:
                return opening._replace(condition=reading.condition)
        return reading

    def _explain_exact(self, query: str, reading: Reading) -> Translation | None:
        """Say that an exact query is not translated, unless it is only phrases whose words judgments have."""
        if not reading.condition and self._has_every_word(query):
            return _as_typed(query)
        language = language_of(query)
        note = (
            f"An exact query finds {language} words only where a judgment quotes them. To have them "
            "translated, leave out the operators and quotation marks."
        )
        return Translation(language=language, searched=query, notes=[note])

    def _by_language_model(self, model: LanguageModelCall, text: str, pieces: Sequence[Piece]) -> Translation:
        kept = [piece for piece in pieces if isinstance(piece, str)]
        known = glossary_terms(pieces, self.glossary)
        data = {"query": text, "keep": kept, "glossary": {term.written: term.english for term in known}}
        english = checked_translation(text, quoted_phrases(" ".join(kept)), model.reply(data))
        return Translation(language=language_of(text), searched=english, model=model.name)

    def _word_by_word(self, text: str, pieces: list[Piece], reading: Reading, is_held: bool) -> Translation:
        language, kept = language_of(text), [piece for piece in pieces if isinstance(piece, str)]
        if kept == pieces:  # Its only such words named a provision, or joined two parties.
            return Translation(language=language, searched=", ".join(kept))
        if not (lexicon := self.lexicon()):
            return self._untranslated(language, kept, is_held)
        shortened, notes = _first_words(pieces), []
        if shortened != pieces:
            notes.append(f"Only the first {MOST_WORDS} {language} words were translated.")
        found = translate_words(shortened, lexicon, self.glossary, _room_for_terms(text, kept, reading))
        searched = found.searched if found.terms or _means_something(kept) else ""
        if found.untranslated:
            named = ", ".join(found.untranslated[:MOST_WORDS_NAMED])
            more = " and others" * (len(found.untranslated) > MOST_WORDS_NAMED)
            notes.append(f"No English was found for {named}{more}.")
        elif not (searched or is_held):
            notes.append("The question has no word to search for.")
        return Translation(language=language, searched=searched, terms=found.terms, notes=notes)

    def _untranslated(self, language: Language, kept: list[str], is_held: bool) -> Translation:
        """Search what needs no lexicon, and say that the rest was not."""
        searched = ", ".join(kept) if _means_something(kept) else ""
        if is_held:
            note = f"{language} cannot be translated yet, so these words were searched as typed."
        elif searched:
            note = f"{language} cannot be translated yet, so only this was searched: {searched[:200]}."
        else:
            note = f"A question in {language} cannot be searched yet."
        return Translation(language=language, searched=searched, notes=[f"{note} {self.remedy}"])


def _as_typed(query: str, *notes: str) -> Translation | None:
    if _is_mostly_english(query):
        return None
    return Translation(language=language_of(query), searched=query, notes=list(notes))


def _is_mostly_english(query: str) -> bool:
    return len(NATIVE_WORD.findall(query)) < MOST_SHARE_IN_ENGLISH * len(words(query))


def _first_words(pieces: Sequence[Piece]) -> list[Piece]:
    left, shortened = MOST_WORDS, []
    for piece in pieces:
        if isinstance(piece, Run):
            piece = Run(piece.words[:left])
            left -= len(piece.words)
        shortened.append(piece)
    return shortened


def _room_for_terms(text: str, kept_pieces: list[str], reading: Reading) -> float:
    """Count the English words that may be added before search would take the query for a pasted text.

    It would then let go of its phrases and exclusions, and not look up the cases that it names.
    """
    kept, room = " ".join(kept_pieces), inf
    if (quoted_phrases(kept) and reading.phrases) or reading.condition:
        room = MOST_WORDS_BESIDE_A_PHRASE - len(words(QUOTED.sub(" ", kept))) - SPARE_WORDS
    if _names_a_case(kept):
        limits = (MOST_WORDS_OF_A_LOOK_UP, MOST_WORDS_OF_A_QUESTION)
        room = min([room, *(most - len(words(kept)) for most in limits if len(words(text)) <= most)])
    return room


def _names_a_case(text: str) -> bool:
    return any(find_reports(text)) or any(find_case_numbers(text)) or bool(VERSUS.search(text))


def _means_something(kept: list[str]) -> bool:
    """Say whether what is left of a question without its Sinhala or Tamil is more than stray numbers."""
    return any(character.isalpha() or character == "/" for piece in kept for character in piece)
