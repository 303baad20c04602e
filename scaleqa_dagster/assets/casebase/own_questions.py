"""A user's own hybrid questions, tied to the cases that hold their quotes."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from scaleqa_dagster.assets.casebase.candidates import draw_pool
from scaleqa_dagster.assets.corpus.judgments import keys_by_name
from scaleqa_dagster.casebase.models import Case, HybridQuestion, Source
from scaleqa_dagster.casebase.quotes import place_quote
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.evaluation.hybrid import HybridTestSet
from scaleqa_dagster.home.files import file_hash
from scaleqa_dagster.home.people import removed_keys
from scaleqa_dagster.home.tables import views
from scaleqa_dagster.retrieval.query.files import Query, read_queries

QUOTE_SHOWN = 60

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class QuotedSource(BaseModel, frozen=True):
    """A passage that a question needs: its judgment's file or key, and some of its words."""

    file: Text
    quote: Text


class OwnQuestion(Query, frozen=True):
    """One entry of the file that `evaluation.own_questions` names."""

    id: str | int | None = None
    sources: Annotated[list[QuotedSource], Field(min_length=1)]


class Unplaced(Exception):
    """A source names no judgment of the home, or no words of it."""


def own_questions_file(project: Project) -> Path | None:
    """Name the file of the user's questions, if the settings do."""
    name = project.settings.evaluation.own_questions
    return project.home.root / Path(name).expanduser() if name else None


def own_questions_hash(project: Project) -> str | None:
    """Hash the user's questions, if there are any."""
    file = own_questions_file(project)
    return file_hash(file) if file and file.is_file() else None


def read_own_questions(file: Path) -> dict[str, OwnQuestion]:
    """Read and check the file. An id loses its spaces, for TREC files, and a missing one is a number."""
    entries = read_queries(file, OwnQuestion, exact=False)
    ids = [
        "_".join(("" if entry.id is None else str(entry.id)).split()) or str(number)
        for number, entry in enumerate(entries, start=1)
    ]
    if repeated := [id for id, count in Counter(ids).items() if count > 1]:
        raise UserError(f"{file}: Several questions have the id '{repeated[0]}'. Give each its own.")
    return dict(zip(ids, entries, strict=True))


def place_own_questions(project: Project, file: Path) -> tuple[HybridTestSet, list[str]]:
    """Make a test set of the user's questions, and say why each that is left out could not be placed.

    They are ranked over the whole snippets of the test judgments, and of any other that a source is in.
    """
    home, entries = project.home, read_own_questions(file)
    removed, names = removed_keys(home), keys_by_name(home)
    keys = {
        source.file: names[source.file.replace("\\", "/").casefold()] - removed
        for entry in entries.values()
        for source in entry.sources
    }
    cases = defaultdict(list)
    with views(home, "casebase") as database:
        sql = "FROM casebase WHERE judgment IN (SELECT unnest(?::TEXT[])) ORDER BY judgment, start"
        for row in database.sql(sql, params=[list(set().union(*keys.values()))]).to_arrow_table().to_pylist():
            cases[row["judgment"]].append(Case(**row))
    questions, left_out = [], []
    for id, entry in entries.items():
        try:
            sources = {case.id: case for case in (_place(each, keys, cases) for each in entry.sources)}
        except Unplaced as reason:
            left_out.append(f"{file.name}: Question {id} is left out, as {reason}")
            continue
        questions.append(
            HybridQuestion(
                id=id,
                split="test",
                query=entry.query,
                answer=None,
                sources=[Source(**dict(case)) for case in sources.values()],
                shared_laws=sorted(set.intersection(*(set(case.laws) for case in sources.values()))),
                question_cosine=None,
                generator=f"from {file.name}",
            )
        )
    needed = sorted({source.judgment for question in questions for source in question.sources})
    pool = [*draw_pool(project, "test"), *(case for key in needed for case in cases[key])]
    ranked = {case.id: case for case in pool if case.judgment not in removed}
    return HybridTestSet(questions, list(ranked.values()), project.settings.seed), left_out


def _place(source: QuotedSource, keys: Mapping[str, set[str]], cases: Mapping[str, Sequence[Case]]) -> Case:
    meant = sorted(keys[source.file])
    if not meant:
        raise Unplaced(f"'{source.file}' is not among the judgments")
    found = [case for key in meant if (case := place_quote(source.quote, cases.get(key, [])))]
    if len(found) > 1:
        raise Unplaced(f"'{source.file}' fits several judgments; name one by its key: {', '.join(meant)}")
    if not found:
        shown = source.quote[:QUOTE_SHOWN] + "…" * (len(source.quote) > QUOTE_SHOWN)
        raise Unplaced(f"the running text of '{source.file}' does not have “{' '.join(shown.split())}”")
    return found[0]
