"""Sinhala and Tamil queries on one home. Only such a query imports this module."""

import json
from collections import deque
from collections.abc import Collection, Mapping
from functools import lru_cache, partial
from pathlib import Path

from scaleqa_dagster.answering.answer import NEAREST
from scaleqa_dagster.answering.models import Answer
from scaleqa_dagster.casebase.prompts import Unanswered
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.research.writing import open_writer
from scaleqa_dagster.retrieval.index import Index
from scaleqa_dagster.retrieval.modes import Mode
from scaleqa_dagster.retrieval.query.filters import Filters
from scaleqa_dagster.retrieval.search import check_query, rank, top_results
from scaleqa_dagster.retrieval.translation.glossary import Glossary, read_glossary
from scaleqa_dagster.retrieval.translation.lexicon import LEXICON, Lexicon, LexiconRecord, read_lexicon_record
from scaleqa_dagster.retrieval.translation.models import Translation
from scaleqa_dagster.retrieval.translation.sentence import TRANSLATE, TranslationReply
from scaleqa_dagster.retrieval.translation.translator import LanguageModelCall, Translator
from scaleqa_dagster.settings import Llm, Settings

NOT_A_SENTENCE = (
    "Search terms do not say who did what, or what is denied, so no passage is offered as the answer. "
    "Ask in English, or read the nearest cases."
)


def translate_query(
    project: Project, index: Index, query: str, exact: bool | None = None, language_model: bool = True
) -> Translation | None:
    """Put a query that has Sinhala or Tamil into English, or give None if it is to be searched as typed.

    With `language_model` off, none is asked even if one is set.
    """
    check_query(query)
    home, llm = project.home, project.settings.llm
    call = LanguageModelCall(llm.model, partial(_ask, home, llm)) if language_model and llm.model else None
    translator = Translator(index, partial(_lexicon, home), open_glossary(project), call, _remedy(project))
    return translator.translate(query, exact)


def nearest_without_answer(
    index: Index, translation: Translation, filters: Filters | None, hidden: Collection[str]
) -> Answer:
    """Decline a question that was translated word by word, and give the judgments that its terms find."""
    if not translation.searched:
        return Answer(answer=None)
    ranking = rank(index, translation.searched, Mode.hybrid, filters, hidden)
    found = top_results(index, ranking, NEAREST)
    return Answer(answer=None, nearest=found.results, notes=[*found.notes, NOT_A_SENTENCE])


def open_glossary(project: Project) -> Glossary | None:
    """Read the user's glossary if the settings name one, or raise UserError. An edit takes effect at once."""
    if not (name := project.settings.translation.glossary):
        return None
    path = project.home.root / Path(name).expanduser()
    if not path.is_file():
        raise UserError(f"There is no glossary at {path} (translation.glossary names it).")
    return _read_glossary(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _read_glossary(path: Path, _modified: int) -> Glossary:
    return read_glossary(path)


def _lexicon(home: Home) -> Lexicon | None:
    record = read_lexicon_record(home)
    try:
        return _open_lexicon(home, record) if record else None
    except FileNotFoundError:
        if read_lexicon_record(home) == record:
            raise
        return _lexicon(home)  # A new one took its place while it was being opened.


@lru_cache(maxsize=1)
def _open_lexicon(home: Home, record: LexiconRecord) -> Lexicon:
    return Lexicon(home, record)


def _remedy(project: Project) -> str:
    """Say what would make the lexicon."""
    command = f"`scaleqa run --until {LEXICON}`"
    if not project.settings.translation.model:
        return (
            f"Ask in English. {command} makes it possible, unless it too sets translation.model to nothing."
        )
    record = project.ledger.unpartitioned_record(LEXICON)
    if record and record.warnings:
        return "Ask in English. The multilingual model could not be loaded, and `scaleqa status` says why."
    return f"Ask in English, or wait for the end of a run. {command} makes just what is needed."


def _ask(home: Home, llm: Llm, data: Mapping[str, object]) -> str:
    return _reply(home, llm, json.dumps(data))


# In memory only, since it holds a lawyer's question. The next page of results then has the same English.
@lru_cache(maxsize=200)
def _reply(home: Home, llm: Llm, data: str) -> str:
    writer = open_writer(Project(home, Settings(llm=llm)))
    assert writer
    replies = writer._replace(task=TRANSLATE, shape=TranslationReply).reply(json.loads(data), lambda: None)
    try:
        return "".join(deque(replies, maxlen=1))
    except UserError as error:
        raise Unanswered(str(error).rstrip(".")) from error
