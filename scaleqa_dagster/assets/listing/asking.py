"""The first half of a refresh: choosing the sources of each kind, and asking them what they hold."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from scaleqa_dagster.assets.listing.sources import (
    SAMPLE,
    is_folder,
    known_sources,
    list_source,
    read_source_history,
    source_name,
    write_source_history,
)
from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.home.kinds import JUDGMENT, KINDS, STATUTE, DocumentKind
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.sources.models import SourceListing

WHERE_TO_START = (
    "To start from other judgments, give `scaleqa run` a --source, or the job `refresh` a `source`."
)

Given = str | Path | Sequence[str | Path] | None
Named = Mapping[DocumentKind, Sequence[str]]  # The sources that a person gave for this refresh.
Answers = dict[str, SourceListing | UserError]  # By source.


def named_sources(source: Given, acts: Given) -> Named:
    """Sort what was given as `source` and `acts` by kind. Each is one source, several or none."""
    given = {JUDGMENT: source, STATUTE: acts}
    lists = {kind: [each] if isinstance(each, str | Path) else each or [] for kind, each in given.items()}
    return {kind: [str(name) for name in names if name] for kind, names in lists.items()}


def ask_sources(project: Project, named: Named) -> dict[DocumentKind, Answers]:
    """List the named sources, or else every source of the home, or else the judgments' mirror.

    It is an error if a named source does not answer, or if none does.
    """
    home, names = project.home, _choose_sources(project, named)
    # Only a new home turns to the mirror, and not one whose sources were all forgotten.
    is_fallback = not any(names.values()) and not home.sources(JUDGMENT).exists()
    if is_fallback:
        names[JUDGMENT] = ["mirror"]
    answers = {kind: {name: _answer(project, kind, name, names) for name in names[kind]} for kind in KINDS}
    every = [(kind, answer) for kind in KINDS for answer in answers[kind].values()]
    errors = [(kind, str(answer)) for kind, answer in every if isinstance(answer, UserError)]
    if errors and (len(errors) == len(every) or any(named.get(kind) for kind, _ in errors)):
        for kind in KINDS:
            _record_errors(home, kind, answers[kind])
        raise UserError(" ".join([error for _, error in errors] + [WHERE_TO_START] * is_fallback))
    return answers


def check_folders(project: Project, named: Named) -> None:
    """Raise the error that a refresh would give for a named folder, but contact no site."""
    names = _choose_sources(project, named)
    for kind in filter(named.get, KINDS):
        for folder in (name for name in names[kind] if is_folder(name, kind)):
            if isinstance(answer := _answer(project, kind, folder, names), UserError):
                raise answer


def has_real_rows(home: Home, kind: DocumentKind) -> bool:
    """Tell whether the listing holds anything but the fictional sample."""
    return any(row.source != SAMPLE for row in read_listing(home, kind).values())


def _choose_sources(project: Project, named: Named) -> dict[DocumentKind, list[str]]:
    """Name the sources that a refresh lists, and refuse to mix the fictional sample with real documents."""
    home, names = project.home, {}
    for kind in KINDS:
        given = list(dict.fromkeys(source_name(each, kind) for each in named.get(kind, ())))
        names[kind] = given or known_sources(project, kind)
        if any(named.values()) and not given:
            # The other kind's sources wait for a whole refresh, but for a new one in the settings.
            listed = {scrape.source for scrape in read_source_history(home, kind).scrapes}
            names[kind] = [name for name in names[kind] if name not in listed]
    real = {kind: has_real_rows(home, kind) or bool(set(names[kind]) - {SAMPLE}) for kind in KINDS}
    if any(SAMPLE in each and len(set(each)) > 1 for each in named.values()):
        raise UserError("The fictional sample cannot be given together with a real source.")
    if SAMPLE in names[JUDGMENT] and real[JUDGMENT]:
        raise UserError(f"{home.root} holds real judgments, so give the fictional sample another --home.")
    if not any(real.values()):
        names[STATUTE] = [SAMPLE] if SAMPLE in names[JUDGMENT] else names[STATUTE]
    elif SAMPLE in named.get(STATUTE, ()):
        raise UserError(f"{home.root} is for real law, so give the fictional Acts another --home.")
    else:
        names[STATUTE] = [name for name in names[STATUTE] if name != SAMPLE]
    return names


def _answer(
    project: Project, kind: DocumentKind, source: str, names: Mapping[DocumentKind, list[str]]
) -> SourceListing | UserError:
    other = STATUTE if kind == JUDGMENT else JUDGMENT
    apart = {*names[other], *(each.source for each in read_source_history(project.home, other).scrapes)}
    if source != SAMPLE and source in apart and is_folder(source, kind):
        return UserError(
            f"{source} cannot be a source of both judgments and statutes. Keep the Acts in a folder of their "
            "own, which may lie inside it. `scaleqa forget` undoes a source that was given by mistake."
        )
    try:
        return list_source(project, source, kind, apart)
    except UserError as error:
        return error


def _record_errors(home: Home, kind: DocumentKind, answers: Answers) -> None:
    """Let `status` and the checks show that a known source no longer answers."""
    history = read_source_history(home, kind)
    scrapes = [
        scrape.model_copy(update={"error": str(error)})
        if isinstance(error := answers.get(scrape.source), UserError)
        else scrape
        for scrape in history.scrapes
    ]
    if scrapes:
        write_source_history(home, history.model_copy(update={"scrapes": scrapes}), kind)
