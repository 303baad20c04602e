"""The casebase and the test set as a Hugging Face dataset folder."""

from collections import defaultdict
from pathlib import Path
from typing import get_args

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from pydantic import BaseModel

from scaleqa_dagster.assets.casebase.test_set import caption_of
from scaleqa_dagster.assets.corpus.judgments import read_judgments
from scaleqa_dagster.assets.rows import Split
from scaleqa_dagster.casebase.models import Case
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.evaluation.hybrid import HybridTestSet
from scaleqa_dagster.home.files import write_text
from scaleqa_dagster.home.tables import write_rows
from scaleqa_dagster.research.exports import export_casebase
from scaleqa_dagster.research.made import new_folder, todays_test_set

CARD = "dataset_card.txt"


class DatasetCase(Case, frozen=True):
    """A case, with the file that it is from."""

    file: str


class DatasetQuestion(BaseModel, frozen=True):
    """A test question, with the ids of the cases that count as right."""

    id: str
    query: str
    answer: str | None
    sources: list[str]
    near_copies: list[list[str]]  # For each source.
    generator: str
    loose: bool
    reviewer: str | None


def write_dataset(project: Project, folder: Path) -> None:
    """Write Parquet files and a card into a new folder."""
    cases = defaultdict(list)
    for row in export_casebase(project):
        cases[row["split"]].append(DatasetCase(**row))
    files = {case.judgment: case.file for own in cases.values() for case in own}
    test_set, about = _test_set(project)
    tables: dict[str, dict[str, list]] = {"casebase": {split: cases[split] for split in get_args(Split)}}
    if test_set:
        tables["questions"] = {"test": _questions(test_set)}
        tables["ranked_cases"] = {
            "test": [DatasetCase(**dict(case), file=files[case.judgment]) for case in test_set.cases]
        }
    sizes = {name: {split: len(rows) for split, rows in own.items() if rows} for name, own in tables.items()}
    # The card is Markdown, which has no escaping: the caption goes on one line of a code block.
    cards = Environment(
        loader=FileSystemLoader(Path(__file__).parent), undefined=StrictUndefined, trim_blocks=True
    )
    card = cards.get_template(CARD).render(
        sizes=sizes,
        about=" ".join(about.split()),
        judgments=len(files),
        fictional=sum(row.fictional for row in read_judgments(project.home) if row.key in files),
    )
    with new_folder(folder) as temporary:
        for name, splits in sizes.items():
            for split in splits:
                rows = tables[name][split]
                write_rows(temporary / name / f"{split}.parquet", type(rows[0]), rows)
        write_text(temporary / "README.md", card + "\n")


def _test_set(project: Project) -> tuple[HybridTestSet | None, str]:
    """Give the test set with its caption, or why there is none."""
    try:
        test_set, left_out = todays_test_set(project)
    except UserError as error:
        return None, str(error)
    if not test_set.questions:
        return None, "The test judgments give no questions."
    return test_set, caption_of(project.home, test_set, left_out).text


def _questions(test_set: HybridTestSet) -> list[DatasetQuestion]:
    ids = [case.id for case in test_set.cases]
    return [
        DatasetQuestion(
            **question.model_dump(exclude={"sources"}),
            sources=[ids[place] for place in sources],
            near_copies=[[ids[copy] for copy in test_set.copies[place]] for place in sources],
        )
        for question, sources in zip(test_set.questions, test_set.sources, strict=True)
    ]
