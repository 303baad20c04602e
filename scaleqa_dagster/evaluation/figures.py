"""The figures, as PNG files. Importing Matplotlib is slow, so this is imported late."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from scaleqa_dagster.evaluation.scores import Score
from scaleqa_dagster.home.files import atomic_path

BLUE, GREY, ORANGE = "#2a6f97", "#adb5bd", "#d9730d"
NOTE_WIDTH = 150  # In characters.


def draw_heat_map(path: Path, scores: Sequence[Score], measure: str, note: str) -> None:
    """Draw one measure, "recall" or "f1", for each system at each K, with any spread over seeds."""
    rows = list({score.label: score.model for score in scores}.items())
    cut_offs = sorted({score.k for score in scores})
    cells = {(score.label, score.k): score for score in scores}
    grid = np.array([[getattr(cells[label, k], measure) for k in cut_offs] for label, _ in rows])
    margin = max(getattr(s, f"{measure}_high") - getattr(s, f"{measure}_low") for s in scores) / 2
    note += f" The widest 95% interval is ±{margin:.2f}. The best at each K is in bold."
    if has_seeds := any(score.recall_sd is not None for score in scores):
        note += " A cell with ± has the mean over training seeds, and their standard deviation."

    size = max(10, 4 + 0.45 * len(cut_offs)), 1.5 + _note_height(note) + (0.3 + 0.06 * has_seeds) * len(rows)
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(grid, cmap="Blues", vmin=0, vmax=max(grid.max(), 0.01), aspect="auto")
    for (row, column), value in np.ndenumerate(grid):
        spread = getattr(cells[rows[row][0], cut_offs[column]], f"{measure}_sd")
        axes.text(
            column,
            row,
            f"{value:.2f}" if spread is None else f"{value:.2f}\n±{spread:.2f}",
            ha="center",
            va="center",
            color="white" if value > 0.6 * grid.max() else "black",
            fontsize=8 if spread is None else 7,
            fontweight="bold" if value == grid[:, column].max() else "normal",
        )
    weighted = any(score.weights for score in scores)
    for row, ((_, above), (_, below)) in enumerate(pairwise(rows)):
        if above != below and weighted:
            axes.axhline(row + 0.5, color="black", linewidth=1.2)
    axes.set_xticks(range(len(cut_offs)), map(str, cut_offs))
    axes.set_yticks(range(len(rows)), [label for label, _ in rows], fontsize=9, parse_math=False)
    axes.set(xlabel="K", ylabel="Model [question, snippet, entities]" if weighted else "")
    axes.set_title(f"{measure.capitalize()}@K")
    figure.colorbar(image, aspect=max(20, 2 * len(rows)))
    _save(figure, path, note)


def draw_similarities(path: Path, cosines: Mapping[str, tuple[np.ndarray, np.ndarray]], note: str) -> None:
    """Draw each model's histograms of a question's cosine with its own snippet and another."""
    figure = Figure(figsize=(10, 1.3 + 1.8 * len(cosines)), layout="constrained")
    panels = figure.subplots(len(cosines), sharex=True, squeeze=False)[:, 0]
    bins = np.linspace(min(0, *(np.min(pair) for pair in cosines.values())), 1.001, 51).tolist()
    for axes, (model, (own, other)) in zip(panels, cosines.items(), strict=True):
        axes.hist(other, bins, color=GREY, label=f"another snippet, mean {other.mean():.2f}")
        axes.hist(own, bins, color=BLUE, alpha=0.8, label=f"its own snippet, mean {own.mean():.2f}")
        axes.set_title(model, loc="left", fontsize=10, parse_math=False)
        axes.set_ylabel("Cases")
        axes.legend(fontsize=8)
    panels[-1].set_xlabel("Cosine of a case's question with a snippet")
    _save(figure, path, note)


def draw_corpus(path: Path, sentences_per_judgment: np.ndarray, words_per_sentence: np.ndarray) -> None:
    """Draw histograms of the lengths of judgments and of sentences."""
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    panels = [
        (sentences_per_judgment, "Sentences in a judgment", "Judgments"),
        (words_per_sentence, "Words in a sentence", "Sentences"),
    ]
    for axes, (values, x_label, y_label) in zip(figure.subplots(1, 2), panels, strict=True):
        top = int(np.percentile(values, 99.5, method="higher"))
        width = top // 50 + 1
        axes.hist(np.minimum(values, top), range(0, top + width + 1, width), color=BLUE)
        axes.set(xlabel=x_label, ylabel=y_label, title=f"Median {np.median(values):g}, most {values.max()}")
    _save(figure, path, "Sentences of the body's running text. The last bar also holds the longest 0.5%.")


def draw_losses(path: Path, losses: Sequence[float], note: str, validation: Mapping[int, float] = {}) -> None:
    """Draw the loss of each training step with its moving average, and the validation loss by steps done."""
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    axes = figure.subplots()
    steps, window = np.arange(1, len(losses) + 1), len(losses) // 20 + 1
    axes.plot(steps, losses, color=GREY, marker=".", markersize=3, linewidth=0.7)
    averages = (np.convolve(each, np.ones(window) / window, "valid") for each in (steps, losses))
    axes.plot(*averages, color=BLUE, label="training")
    if validation:
        axes.plot(list(validation), list(validation.values()), color=ORANGE, marker="o", label="validation")
        axes.legend(fontsize=8)
    axes.set(xlabel="Step", ylabel="Loss")
    _save(figure, path, note)


def _note_height(note: str) -> float:
    return 0.14 * len(textwrap.wrap(note, NOTE_WIDTH))


def _save(figure: Figure, path: Path, note: str) -> None:
    figure.supxlabel(textwrap.fill(note, NOTE_WIDTH), fontsize=8, color="#495057", parse_math=False)
    with atomic_path(path) as temporary:
        figure.savefig(temporary, format="png", dpi=100)
