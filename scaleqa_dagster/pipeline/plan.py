"""The order of work, and what of it is due. The command line and the sensor both follow it."""

from scaleqa_dagster.devices import pick_device
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.pipeline.building import is_current
from scaleqa_dagster.pipeline.documents import stale_inputs
from scaleqa_dagster.pipeline.listing import LISTING, read_listing
from scaleqa_dagster.pipeline.project import Project
from scaleqa_dagster.pipeline.sources import is_folder, list_source, source_name
from scaleqa_dagster.pipeline.stages import STAGES
from scaleqa_dagster.pipeline.steps import STEPS
from scaleqa_dagster.pipeline.validation import own_queries_file
from scaleqa_dagster.retrieval.query.files import LabelledQuery, read_queries
from scaleqa_dagster.settings import Settings


def _in_groups(*groups: str) -> list[str]:
    return [step.name for step in STEPS.values() if step.group in groups]


# Each job is one run. Dagster skips whatever lies below a skipped asset in the same run, so
# the assets that can do without their upstream start a job of their own.
JOBS = {
    "refresh": [LISTING],
    "documents": [stage.name for stage in STAGES],
    "corpus": _in_groups("corpus"),
    "cases": ["casebase"],
    "questions": ["hybrid_qa_candidates", "hybrid_qa_test_set"],
    "serving": _in_groups("serving"),
    "static": ["static_model"],
    "models": ["intra_model", "inter_model", "citation_model", *_in_groups("evaluation")[:-1]],
    "report": ["evaluation_report"],
}
ASSETS = [name for names in JOBS.values() for name in names]


def job_order(settings: Settings) -> list[str]:
    """The corpus is searchable before anything slow starts: training, or a language model's work."""
    middle = ["static", "serving", "cases"] if settings.llm.model else ["cases", "static", "serving"]
    return ["refresh", "documents", "corpus", *middle, "questions", "models", "report", "serving"]


def check_request(project: Project, source: str, until: str | None) -> None:
    """Refuse at once what would else fail after Dagster has started, or after hours of reading."""
    if until is not None and until not in ASSETS:
        raise UserError(f"There is no asset '{until}'. The assets are: {', '.join(ASSETS)}.")
    if source and is_folder(source):
        list_source(project, source_name(source))
    if file := own_queries_file(project):
        read_queries(file, LabelledQuery)
    if project.settings.compute.device not in ("auto", "cpu"):
        pick_device(project.settings.compute)


def due_assets(project: Project, job: str, until: str | None = None) -> list[str]:
    """The job's assets, up to `until`, that are out of date or made from one that is."""
    names = JOBS[job][: JOBS[job].index(until) + 1] if until in JOBS[job] else JOBS[job]
    if job == "refresh":
        return names
    if job == "documents":
        # All or none: Dagster cannot start a run with no partition in the middle of a partitioned chain.
        stages = [stage for stage in STAGES if stage.name in names]
        rows = read_listing(project.home)
        return names if any(stale_inputs(project, stage, rows) for stage in stages) else []
    due: list[str] = []
    for step in map(STEPS.__getitem__, names):
        if set(step.follows) & set(due) or not is_current(project, step):
            due.append(step.name)
    return due
