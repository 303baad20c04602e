"""What the commands print. Text from a judgment or a file's name never reaches the terminal as a command."""

import re
import sys
import textwrap
from collections import Counter
from collections.abc import Container, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from pydantic_core import to_json

if TYPE_CHECKING:
    from pathlib import Path

    from scaleqa_dagster.assets.listing.sources import Scrape
    from scaleqa_dagster.evaluation.comparison import SystemMetrics
    from scaleqa_dagster.home.store import Home
    from scaleqa_dagster.research.status import Status

CONTROL = re.compile(r"[\x00-\x08\x0b\x0d-\x1f\x7f-\x9f]")
MOST_LINES_AFTER_A_RUN = 10
FICTIONAL = "These are the fictional sample judgments, not law."


def show_text(text: str) -> None:
    """Print text as UTF-8, with control characters replaced."""
    sys.stdout.buffer.write(CONTROL.sub("\ufffd", text).encode(errors="replace") + b"\n")
    sys.stdout.flush()


def show_json(value: object) -> None:
    """Print a value as one line of JSON."""
    sys.stdout.buffer.write(to_json(value, ensure_ascii=True) + b"\n")


def show_csv(sheet: str, notes: Sequence[str]) -> None:
    """Print CSV, and on standard error the notes that it has no place for."""
    show_text(sheet.replace("\r\n", "\n").removesuffix("\n"))
    for note in notes:
        show_aside(note)


def show_aside(message: str) -> None:
    """Print a message on one line of standard error, where it stays out of piped output."""
    print(CONTROL.sub("\ufffd", " ".join(message.split())), file=sys.stderr)


def show_error(message: str) -> None:
    """Print an error on one line of standard error."""
    show_aside(f"Error: {message}")


def show_measures(rows: Sequence["SystemMetrics"], as_json: bool) -> None:
    """Print each system's ranking metrics, as a table or as JSON Lines."""
    if as_json:
        for row in rows:
            show_json(row)
        return
    width = max(12, *(len(row.system) for row in rows)) + 2
    lines = [
        f"{f'{rows[0].queries} queries':{width}}nDCG@10  MRR@10  Recall@10  nDCG over BM25 (95% interval)"
    ]
    for row in rows:
        figures = f"{row.ndcg_at_10:<9.3f}{row.mrr_at_10:<8.3f}{row.recall_at_10:<11.3f}"
        gain = f"{row.gain:+.3f} ({row.gain_low:+.3f} to {row.gain_high:+.3f})"
        lead = (
            row.rival and f"  {row.lead:+.3f} ({row.lead_low:+.3f} to {row.lead_high:+.3f}) over {row.rival}"
        )
        lines.append(f"{row.system:{width}}{figures}{gain}{lead or ''}")
    show_text("\n".join(lines))


def show_run(status: "Status", home: "Home", out_of_date: Container["Path"]) -> None:
    """Print what a run came to, and where its outputs lie."""

    def listed(kind: str, file: "Path") -> str:
        return f"Out of date: {file}" if file in out_of_date else f"{kind}: {file}"

    lines = ["", *_totals(status), *_problems(status, MOST_LINES_AFTER_A_RUN), "", f"Home: {home.root}"]
    lines += [listed("Figure", figure) for figure in sorted(home.figures.glob("*.png"))]
    models = (folder for folder in home.models.glob("*_model-*") if not folder.name.startswith("untuned"))
    lines += [f"Model: {folder}" for folder in sorted(models)]
    lines += [listed("Report", home.report)] * home.report.exists()
    show_text("\n".join(lines))


def show_status(status: "Status") -> None:
    """Print a home's totals, sources, coverage and problems."""
    lines = [f"Home: {status.home}", *_totals(status)]
    if status.restorable:
        lines.append(f"`scaleqa restore` would bring back: {', '.join(status.restorable)}")
    if status.options:
        lines.append(f"Options of the last run, which the UI and schedules keep: {' '.join(status.options)}")
    for title, scrapes in {"Sources": status.sources, "Sources of Acts": status.statutes.sources}.items():
        lines += ["", title, *map(_source_line, scrapes)] if scrapes else []
    lines += ["", "Coverage"] if status.listed else []
    for court, years in groupby(status.coverage, key=lambda row: row.court):
        counts = {str(row.year or "undated"): row.judgments for row in years}
        lines.append(_by_year(f"{court or 'Court not read'} ({sum(counts.values())})", counts))
    if status.missing_by_year:
        lines.append(_by_year("Listed but not read", status.missing_by_year))
    show_text("\n".join(lines + _problems(status, None)))


def _source_line(scrape: "Scrape") -> str:
    when = f" on {scrape.at:%Y-%m-%d %H:%M} UTC" if scrape.at else ""
    return f"  {scrape.source}: {scrape.listed} listed{when}"


def _by_year(label: str, counts: dict[str, int]) -> str:
    years = ", ".join(f"{year}:\xa0{count}" for year, count in counts.items())
    return textwrap.fill(f"{label}  {years}", 100, initial_indent="  ", subsequent_indent="    ").replace(
        "\xa0", " "
    )


def _totals(status: "Status") -> list[str]:
    failed, statutes = Counter(failure.kind for failure in status.failed), status.statutes
    others = {
        "failed": failed["judgment"],
        "waiting": status.waiting,
        "duplicate": status.duplicates,
        "superseded": status.superseded,
        "corrected": status.corrected,
        "removed": status.removed,
    }
    lines = [_counts("Judgments", status.judgments, status.listed, others)]
    if statutes.listed and not status.listed:
        lines = ["Judgments: none. `scaleqa run --source` adds them, and search needs at least one."]
    if statutes.listed or statutes.removed:
        others = {"failed": failed["statute"], "waiting": statutes.waiting, "removed": statutes.removed}
        label = "Fictional statutes" if statutes.fictional else "Statutes"
        lines.append(_counts(label, statutes.read, statutes.listed, others))
    if status.model:
        lines.append(f"Search: {status.searchable} judgments, by {status.model}.")
        lines.append(f"Choice of token vectors: {status.static_reason}.")
        lines.append(f"Choice of transformer: {status.model_reason}.")
    return [*lines, FICTIONAL] if status.fictional else lines


def _counts(label: str, read: int, listed: int, others: dict[str, int]) -> str:
    details = "".join(f", {count} {what}" for what, count in others.items() if count)
    return f"{label}: {read} read of {listed} listed{details}."


def _problems(status: "Status", most: int | None) -> list[str]:
    skipped: dict[str, list[str]] = {}
    for asset in status.assets:
        if asset.skipped and (status.listed or not status.statutes.listed):
            skipped.setdefault(asset.skipped, []).append(asset.name)
    sources = [*status.sources, *status.statutes.sources]
    sections = {
        "Failed": [f"{failure.file}: {failure.reason}" for failure in status.failed],
        "Passed over": [f"{each.path} is {each.reason}" for s in sources for each in s.passed_over],
        "Skipped": [f"{', '.join(names)}: {reason}" for reason, names in skipped.items()],
        "Warnings": status.warnings,
    }
    lines = []
    for title, items in sections.items():
        if items:
            lines += ["", title, *(f"  {item}" for item in items[:most])]
        if most and len(items) > most:
            lines.append(f"  and {len(items) - most} more: see `scaleqa status`")
    return lines
