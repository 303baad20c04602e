"""The corpus-wide assets: what each is made from, and how."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from scaleqa_dagster.pipeline import (
    cases,
    corpus,
    judgments,
    measurement,
    questions,
    report,
    search_index,
    serving,
    static_model,
    trials,
    tuning,
)
from scaleqa_dagster.pipeline.project import Built, Project


@dataclass(frozen=True)
class Step:
    name: str
    group: str
    description: str
    build: Callable[[Project], Built]
    needs: tuple[str, ...]
    consults: tuple[str, ...] = ()  # Upstream assets that it can do without.
    ignores_changes_in: tuple[str, ...] = ()
    code: tuple[str, ...] = ()
    keyed_by: Callable[[Project], object] = lambda _: None  # Its inputs besides assets and code.
    uses_model: bool = False

    @property
    def upstream(self) -> tuple[str, ...]:
        return self.needs + self.consults

    @property
    def follows(self) -> list[str]:
        return [name for name in self.upstream if name not in self.ignores_changes_in]


def _model(name: str, purpose: str, needs: tuple[str, ...], consults: tuple[str, ...] = ()) -> Step:
    """Training is slow, so new judgments and new code do not cause it. New settings do, and --retrain."""
    return Step(
        name,
        "models",
        f"The base encoder, tuned on the train judgments to match {purpose}.",
        partial(tuning.build_model, asset=name),
        needs,
        consults,
        ignores_changes_in=needs + consults,
        keyed_by=lambda project: tuning.training_settings(project.settings),
        uses_model=True,
    )


_TEXTS = ("bm25_triplets", "sentences", "distinct_judgments")
_MEASURED = ("hybrid_qa_test_set", "intra_model", "inter_model")
_MEASURING_CODE = ("evaluation/*.py", "pipeline/measurement.py", "retrieval/lexical.py")

_STEPS = [
    Step(
        "distinct_judgments",
        "corpus",
        "Each judgment once, however many names it has, and its split: train, validation or test.",
        judgments.build_judgments,
        needs=("judgment_listing", "judgment_text", "bm25_triplets", "case_records"),
        code=("pipeline/judgments.py", "casebase/duplicates.py", "law/**/*.py"),
        keyed_by=lambda project: project.settings.splits,
    ),
    Step(
        "corpus_statistics",
        "corpus",
        "Sentences in a judgment and words in a sentence, with their figure.",
        corpus.build_statistics,
        needs=("distinct_judgments", "sentences"),
        code=("pipeline/corpus.py", "evaluation/figures.py"),
    ),
    Step(
        "citation_graph",
        "corpus",
        "Who cites whom, in which passage and with what treatment, and which decision each appeal is from.",
        corpus.build_graph,
        needs=("distinct_judgments", "case_records"),
        code=("pipeline/corpus.py", "law/**/*.py"),
    ),
    Step(
        "casebase",
        "casebase",
        "Each chunk of a judgment's body as a case: question, snippet, entities and answer.",
        cases.build_casebase,
        needs=("distinct_judgments", "chunks", "sentences", "case_records"),
        code=("pipeline/cases.py", "casebase/*.py", "law/**/*.py"),
        keyed_by=lambda project: project.settings.llm.identity,
    ),
    Step(
        "hybrid_qa_candidates",
        "casebase",
        "Questions that need two cases, from two held-out judgments that share a law.",
        questions.build_candidates,
        needs=("casebase", "sentences"),
        code=("pipeline/questions.py", "casebase/*.py"),
        keyed_by=lambda project: questions.question_settings(project.settings),
        uses_model=True,
    ),
    Step(
        "hybrid_qa_test_set",
        "casebase",
        "The accepted questions, then unreviewed ones up to the wanted size. They only report.",
        trials.build_test_set,
        needs=("hybrid_qa_candidates",),
        code=("pipeline/trials.py", "casebase/*.py"),
        keyed_by=lambda project: (project.settings.evaluation, trials.reviews_version(project)),
    ),
    Step(
        "static_model",
        "models",
        "Token vectors distilled from the base encoder and tuned on the whole corpus, in about a minute.",
        static_model.build_static,
        needs=("chunks", "sentences", "distinct_judgments"),
        ignores_changes_in=("chunks", "sentences", "distinct_judgments"),
        keyed_by=lambda project: static_model.static_settings(project.settings),
    ),
    _model("intra_model", "like with like: a question with a question", _TEXTS, ("casebase",)),
    _model("inter_model", "a question with passages and entities", _TEXTS, ("casebase",)),
    _model("citation_model", "passages that cite one authority", ("citation_graph",)),
    Step(
        "retrieval_metrics",
        "evaluation",
        "Recall@K and F1@K with 95% intervals, by model and weights, beside BM25, on test judgments.",
        measurement.build_metrics,
        needs=_MEASURED,
        code=_MEASURING_CODE,
        keyed_by=lambda project: project.settings.evaluation.baselines,
        uses_model=True,
    ),
    Step(
        "retrieval_heatmaps",
        "evaluation",
        "Heat maps of Recall@K and F1@K.",
        measurement.build_heat_maps,
        needs=("retrieval_metrics",),
        code=_MEASURING_CODE,
    ),
    Step(
        "similarity_distributions",
        "evaluation",
        "How close each model puts a case's question to its own snippet, and to another.",
        measurement.build_similarities,
        needs=("retrieval_metrics", *_MEASURED),
        code=_MEASURING_CODE,
        uses_model=True,
    ),
    Step(
        "evaluation_report",
        "evaluation",
        "One HTML page: the heat maps, nDCG and MRR with intervals, similarities and LeBSE's measures.",
        report.build_report,
        needs=("citation_graph",),
        consults=(*report.TRAINED, "retrieval_metrics", *report.FIGURES),
        code=(
            "evaluation/*.py",
            "evaluation/templates/*",
            "pipeline/report.py",
            "pipeline/citing.py",
            "training/citation_pairs.py",
        ),
        keyed_by=lambda project: (project.settings.models, project.settings.seed),
        uses_model=True,
    ),
    Step(
        "serving_models",
        "serving",
        "The models that search uses. A tuned one serves only if it beats its base on validation.",
        serving.choose_models,
        needs=("distinct_judgments",),
        consults=("static_model", "inter_model", "intra_model", "hybrid_qa_candidates"),
        # Another choice means embedding the corpus again, which one new judgment should never cause.
        ignores_changes_in=("distinct_judgments", "hybrid_qa_candidates"),
        code=("pipeline/serving.py",),
        keyed_by=serving.serving_inputs,
        uses_model=True,
    ),
    Step(
        "search_index",
        "serving",
        "BM25 over judgments and passages, and the passages' vectors. A build serves only once it is whole.",
        search_index.build_search_index,
        needs=("serving_models", "distinct_judgments", "chunks", "sentences", "case_records"),
        consults=("citation_graph", "casebase"),
        code=("pipeline/search_index.py", "pipeline/standing.py", "retrieval/**/*.py", "law/**/*.py"),
        uses_model=True,
    ),
]
STEPS = {step.name: step for step in _STEPS}
