"""One typed model of every setting. docs/settings.md describes them."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Annotated, Literal, Self
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

MIRROR = "https://raw.githubusercontent.com/nuuuwan/{0}/data/data/{0}/"
ONE_AND_THE_PRIMES = (1, 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37)

Share = Annotated[float, Field(gt=0, lt=1)]
Name = Annotated[str, Field(min_length=1)]
Cron = Annotated[str, Field(pattern=r"^(\S+ +){4}\S+$")]


def _known_zone(name: str) -> str:
    if name not in available_timezones():
        raise ValueError("use a time zone's name, such as Asia/Colombo")
    return name


def _three_weights(weights: tuple[float, ...]) -> tuple[float, ...]:
    if len(weights) != 3 or not any(weights):
        raise ValueError("each set has three weights that are not all 0, as in [[0, 1, 0], [0.3, 0.4, 0.3]]")
    return weights


Weights = Annotated[tuple[NonNegativeFloat, ...], AfterValidator(_three_weights)]


class Section(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """A group of settings, which refuses unknown keys."""

    pass


class Sources(Section, frozen=True):
    """Where the sites are, and how politely they are asked."""

    mirror_court: Literal["supreme", "appeal"] = "supreme"
    mirror_url: str | None = None  # None: the public mirror of mirror_court. Empty: off.
    acts_url: str = "https://raw.githubusercontent.com/nuuuwan/lk_legal_docs/data_lk_acts/data/lk_acts/"
    court_url: str = "https://supremecourt.lk/judgements/"
    archive_url: str = "https://web.archive.org/"
    requests_per_second: PositiveFloat = 2
    timeout_seconds: PositiveFloat = 120
    retries: NonNegativeInt = 3
    backoff_seconds: PositiveFloat = 1
    recheck_files: NonNegativeInt = 250
    stale_days: PositiveInt = 60


class Limits(Section, frozen=True):
    """The most that one file may hold or take."""

    file_megabytes: PositiveFloat = 200
    pages: PositiveInt = 2000
    characters: PositiveInt = 10_000_000
    page_seconds: PositiveFloat = 60
    document_seconds: PositiveFloat = 3600


class Chunks(Section, frozen=True):
    """How texts are cut into passages."""

    tokens: Annotated[int, Field(ge=16)] = 240
    tokenizer: str = ""  # Empty: the base model's own.


class Splits(Section, frozen=True):
    """The shares of the judgments that are held out."""

    validation: Share = 0.1
    test: Share = 0.2

    @model_validator(mode="after")
    def leave_some_to_train_on(self) -> Self:
        """Refuse shares that leave no train split."""
        if self.validation + self.test >= 1:
            raise ValueError("validation and test must add up to less than 1")
        return self


class Models(Section, frozen=True):
    """The base encoder."""

    base: Name = "sentence-transformers/all-MiniLM-L6-v2"
    pooling: Literal["published", "cls_mean"] = "published"
    max_tokens: Annotated[int, Field(ge=16)] = 256
    query_prefix: str | None = None  # None: the model's own.
    passage_prefix: str | None = None


class Training(Section, frozen=True):
    """How the transformers are tuned."""

    recipe: Literal["passages", "triplets"] = "passages"
    epochs: PositiveInt = 1
    batch_size: Annotated[int, Field(ge=2)] = 32
    learning_rate: PositiveFloat = 1e-4
    layers: NonNegativeInt = 4  # How many of the top layers learn. 0: all, and the embeddings.
    dropout: bool = False
    max_tokens: Annotated[int, Field(ge=16)] = 80
    max_steps: NonNegativeInt = 0  # 0: no bound.
    cpu_steps: NonNegativeInt = 300  # A further bound, on a CPU only.
    cosine_weight: NonNegativeFloat = 1
    in_batch_weight: PositiveFloat = 1
    angle_weight: NonNegativeFloat = 1
    cosine_tau: PositiveFloat = 20
    in_batch_tau: PositiveFloat = 20
    angle_tau: PositiveFloat = 1
    base_share: Annotated[float, Field(ge=0, lt=1)] = 0.5  # Of the final weights, in the recipe `passages`.
    seed: NonNegativeInt = 0  # Apart from the test set's, so that one test set measures several trainings.
    intra: bool = False  # Whether intra_model is trained, as in the paper.
    citations: bool = False  # Whether citation_model is trained. Only LeBSE's measures use it.


class Static(Section, frozen=True):
    """How the token vectors are tuned."""

    steps: PositiveInt = 400
    batch_size: Annotated[int, Field(ge=2)] = 512
    learning_rate: PositiveFloat = 0.002


class Evaluation(Section, frozen=True):
    """The test set, and what is measured on it."""

    own_questions: str = ""  # A file of questions with their sources. A relative path starts at the home.
    questions: PositiveInt = 1000
    reviewed_only: bool = False
    cases: NonNegativeInt = 3000  # About how many cases of the test judgments are ranked. 0: all.
    baselines: list[Name] = []  # Untuned models to measure beside the base model.
    # On the question, the snippet and the entities. These are CBR-RAG's.
    weights: Annotated[list[Weights], Field(min_length=1, max_length=50, validate_default=True)] = [
        *((1, 0, 0), (0, 1, 0), (0, 0, 1)),
        *((0.2, 0.4, 0.4), (0.3, 0.4, 0.3), (0.25, 0.4, 0.35)),
    ]
    k: Annotated[list[PositiveInt], Field(min_length=1, max_length=50)] = [*ONE_AND_THE_PRIMES]


class Serving(Section, frozen=True):
    """What decides which models search uses."""

    validation_queries: str = ""  # A file of labelled queries. A relative path starts at the home.
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"  # Empty: none.


class Translating(Section, frozen=True):
    """How Sinhala and Tamil questions are put into English."""

    model: str = "sentence-transformers/LaBSE"  # Empty: no lexicon is made.
    glossary: str = ""  # A CSV file of terms. A relative path starts at the home.


class Llm(Section, frozen=True):
    """The language model, if there is one."""

    model: str = ""  # Empty: no text leaves the machine.
    embedding_model: str = ""
    base_url: Annotated[str, Field(pattern=r"^(https?://[^@\s]+)?$")] = ""
    key_variable: Annotated[str, Field(pattern=r"^[A-Z_][A-Z0-9_]*$")] = "OPENAI_API_KEY"
    context_tokens: PositiveInt = 8192
    reply_tokens: PositiveInt = 2000
    budget_tokens: NonNegativeInt = 1_000_000
    concurrency: Annotated[int, Field(ge=1, le=64)] = 4
    retries: NonNegativeInt = 4
    timeout_seconds: PositiveFloat = 300
    answer_seconds: PositiveFloat = 60
    entailment_model: Name = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"

    @model_validator(mode="after")
    def leave_room_for_the_text(self) -> Self:
        """Refuse a context that the reply would nearly fill."""
        if self.context_tokens < self.reply_tokens + 1500:
            raise ValueError("context_tokens must be at least 1,500 more than reply_tokens")
        return self


class Compute(Section, frozen=True):
    """The device and precision that models run at."""

    device: Literal["auto", "cuda", "mps", "cpu"] = "auto"
    precision: Literal["auto", "bf16", "fp16", "fp32"] = "auto"


class Workers(Section, frozen=True):
    """The processes or the cluster that read documents."""

    processes: NonNegativeInt = 0  # 0: one a core, up to eight.
    scheduler: str = ""  # A Dask scheduler's address. Empty: this machine does the work.


class Schedules(Section, frozen=True):
    """When Dagster refreshes and retrains."""

    refresh: Cron = "0 2 * * *"
    retrain: Cron = "0 4 1 * *"
    timezone: Annotated[str, AfterValidator(_known_zone)] = "Asia/Colombo"


class Settings(Section, frozen=True):
    """All the settings."""

    preset: str = "default"
    source: str = ""  # Empty: every source that the home has used, or else the mirror.
    acts: str = ""  # Empty: every source of Acts that the home has used.
    seed: NonNegativeInt = 0
    sources: Sources = Sources()
    limits: Limits = Limits()
    chunks: Chunks = Chunks()
    splits: Splits = Splits()
    models: Models = Models()
    training: Training = Training()
    static: Static = Static()
    evaluation: Evaluation = Evaluation()
    serving: Serving = Serving()
    translation: Translating = Translating()
    llm: Llm = Llm()
    compute: Compute = Compute()
    workers: Workers = Workers()
    schedules: Schedules = Schedules()

    @property
    def tokenizer(self) -> str:
        """The name of the tokenizer that chunks are measured with."""
        return self.chunks.tokenizer or self.models.base

    def pick(self, names: Sequence[str]) -> list[object]:
        """Look up settings, or whole sections, by their dotted names."""
        return [attrgetter(name)(self) for name in names]


_AS_PUBLISHED = {
    "training.learning_rate": 2e-5,
    "training.layers": 0,
    "training.dropout": True,
    "training.cpu_steps": 0,
}
PRESETS: dict[str, dict[str, object]] = {
    "default": {},
    "paper": {
        **_AS_PUBLISHED,
        "chunks.tokens": 384,
        "chunks.tokenizer": "cl100k_base",
        "models.base": "SeanLee97/angle-bert-base-uncased-nli-en-v1",
        "models.pooling": "cls_mean",
        "models.max_tokens": 512,
        "training.recipe": "triplets",
        "training.intra": True,
        "training.epochs": 10,
        "training.max_tokens": 512,
        "evaluation.cases": 0,
        "evaluation.baselines": ["google-bert/bert-base-uncased"],
    },
    "lebse": {
        **_AS_PUBLISHED,
        "models.base": "sentence-transformers/LaBSE",
        "training.citations": True,
        "training.epochs": 2,
        "training.batch_size": 96,
        "training.max_tokens": 128,
    },
}
