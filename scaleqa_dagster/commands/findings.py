"""Results, answers, judgments and citations as text for a terminal."""

import shutil
import textwrap
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, TypeVar

from scaleqa_dagster.commands.display import FICTIONAL, show_json, show_text
from scaleqa_dagster.commands.translations import translation_lines
from scaleqa_dagster.retrieval.page_ranges import page_range

if TYPE_CHECKING:
    from scaleqa_dagster.answering.models import Answer, Claim, Retained, Source
    from scaleqa_dagster.research.judgment import Judgment, Link
    from scaleqa_dagster.retrieval.search import Found, Result
    from scaleqa_dagster.retrieval.statute_book.models import Change, Edition, SectionQuote
    from scaleqa_dagster.retrieval.within import Hit

Entry = dict[str, Any]
Item = TypeVar("Item")


def show_found(found: "Found", heading: str | None, skip: int = 0) -> None:
    """Print a search's notes, total, counts and results."""
    lines = [f"# {heading}", ""] if heading else []
    lines += translation_lines(found.translation) + [line for note in found.notes for line in (note, "")]
    if found.sections:
        lines += [line for each in found.sections for line in _section_lines(each, "")]
        lines += [_may_be_other_amendments(), "", "Judgments", ""]
    if found.total is not None:
        matching = f"{found.total:,} judgment{' matches' if found.total == 1 else 's match'}"
        nearest = " These come nearest." * bool(found.results and not found.total)
        lines += [f"{matching}: {found.read_as}" if found.read_as else f"{matching}.{nearest}", ""]
    if found.counts and found.counts.among:
        lines.append("Among the matches" if found.total else f"Among the best {found.counts.among}")
        for name, values in found.counts.model_dump(exclude={"among"}).items():
            counted = "; ".join(f"{value} ({number})" for value, number in values.items())
            lines += [wrapped(f"{name.replace('_', ' ')}: {counted}", "   ", "      ")] if values else []
        lines.append("")
    was_searched = not found.translation or bool(found.translation.searched)
    none = [f"No {'further ' * bool(skip)}judgment matches."] * (was_searched and found.total != 0)
    show_text("\n".join(lines + (result_lines(found.results, skip) or none)))


def hit_lines(hit: "Hit") -> list[str]:
    """Describe one hit within a judgment."""
    where = page_range(hit.page, hit.last_page) or f"character {hit.start}"
    return [
        where,
        *(f"   ! {each}" for each in hit.cautions),
        wrapped(f"{hit.before}»{hit.text}«{hit.after}"),
    ]


def show_answer(parts: Iterable["SectionQuote | Claim | Answer"], heading: str | None) -> None:
    """Print each section and each claim as it comes, and then the answer's notes."""
    from scaleqa_dagster.answering.models import Answer, Claim

    if heading:
        show_text(f"# {heading}\n")
    claims, sections = count(1), count(1)
    for part in parts:
        if isinstance(part, Claim):
            number = next(claims)
            is_quote = part.text.split() == part.source.quote.split()
            claim = [] if is_quote else [wrapped(f"{part.text} [{number}]", "")]
            show_text("\n".join([*claim, *_source_lines(part.source, number), ""]))
        elif isinstance(part, Answer):
            show_text("\n".join(_closing_lines(part)))
        else:
            show_text("\n".join(_section_lines(part, f"[S{next(sections)}] ")))
    show_no_proof()


def show_judgment(judgment: "Judgment") -> None:
    """Print a judgment's record, citations and similar cases."""
    from scaleqa_dagster.retrieval.standing import gravest_first
    from scaleqa_dagster.retrieval.statute_book.models import DONE

    record = judgment.record
    facts = {
        "Type": record.case_type,
        "Bench": "; ".join(record.judges),
        "Author": record.author,
        "Dissent": "; ".join(
            o.author or "author not read" for o in record.opinions if o.kind == "dissenting"
        ),
        "Below": "; ".join(record.lower_court_numbers),
        "Corrected": "; ".join(
            f"{each.field} by {each.by or 'a person'}" for each in judgment.corrected_fields
        ),
        "Order": record.order,
        "Summary": record.summary,
    }
    lists = {
        "Flags": [
            " ".join(
                filter(
                    None,
                    [
                        flag.caution,
                        f"At page {flag.page}:" if flag.page else None,
                        flag.passage and f"“{flag.passage}”",
                    ],
                )
            )
            for flag in gravest_first(judgment.flags)
        ],
        "Parties": [", ".join(filter(None, [party.name, party.role])) for party in record.parties],
        "Questions of law": record.questions_of_law,
        "Statutes": [f"{statute.title} {', '.join(statute.sections)}" for statute in record.statutes],
        "Amended since this judgment": [
            f"{each.label}: {DONE[each.change.action]} by {each.change.source}"
            for each in judgment.amended_since
        ],
        "The decision below": list(map(_link, judgment.below)),
        "Appealed in": list(map(_link, judgment.appeals)),
        "Cites": list(map(_link, judgment.cites)),
        "Cited by": [
            " ".join([f"{_link(each)}:", *each.cautions, each.passage or ""]) for each in judgment.cited_by
        ],
        "Similar cases": [" ".join([other.citation, *other.cautions]) for other in judgment.similar],
    }
    lines = [FICTIONAL, ""] * judgment.fictional + [judgment.citation, *place_lines(dict(judgment)), ""]
    lines += [wrapped(f"{name}: {value}", "", "   ") for name, value in facts.items() if value]
    for name, items in lists.items():
        lines += ["", name, *(wrapped(item, " - ") for item in items)] if items else []
    show_text("\n".join([*lines, ""]))
    show_no_proof()


def show_page(judgment: "Judgment", page: int) -> None:
    """Print one page of a judgment, under its cautions."""
    text = judgment.text_of_page(page)
    start = judgment.page_starts[page - 1]
    show_text("\n".join([*(f"! {each}" for each in judgment.cautions_at(start, start + len(text))), text]))


def show_no_proof() -> None:
    """Print the reminder that the lack of a flag proves nothing."""
    from scaleqa_dagster.retrieval.standing import NO_FLAG_IS_NO_PROOF

    show_text(NO_FLAG_IS_NO_PROOF)


def show_entries(entries: Sequence[Item], lines: Callable[[Item], list[str]], as_json: bool) -> None:
    """Print a list, as JSON Lines or as the lines that a function gives for each entry."""
    for entry in entries:
        if as_json:
            show_json(entry)
        else:
            show_text("\n".join([*filter(None, lines(entry)), ""]))
    if not entries and not as_json:
        show_text("None found.")


def statute_lines(entry: Entry) -> list[str]:
    """Describe a judgment under a statute."""
    named = f"   {entry['statute']} {', '.join(entry['sections'])}"
    before = [wrapped(f"Decided before {'; '.join(entry['predates'])}.", "   ! ")] * bool(entry["predates"])
    return [entry["title"], *place_lines(entry), named, *before]


def retained_lines(kept: "Retained") -> list[str]:
    """Describe a kept answer."""
    lines = [f"Kept by {kept.author} on {kept.kept_at:%Y-%m-%d} ({kept.id}), for: {kept.question}"]
    lines += [f"   ! Since {kept.state}."] * (kept.state != "kept")
    lines += [wrapped(kept.answer)]
    lines += [
        line for number, each in enumerate(kept.sources, start=1) for line in _source_lines(each, number)
    ]
    return lines + [f"   ! Of its quotes, {kept.lost} can no longer be found."] * bool(kept.lost)


def wording_lines(text: str, edition: "Edition", page: int | None) -> list[str]:
    """Give a section's words with a paragraph a line, under their edition."""
    from scaleqa_dagster.retrieval.statute_book.extracts import depth_of

    facts = [
        edition.description,
        edition.file,
        page_range(page, None),
        edition.fictional and "fictional sample",
    ]
    paragraphs = [
        wrapped(line, "   | " + "  " * depth_of(line), "   | " + "  " * depth_of(line))
        for line in text.split("\n")
    ]
    return [wrapped(" · ".join(each for each in facts if each)), *paragraphs]


def change_lines(change: "Change", with_words: bool) -> list[str]:
    """Describe an amendment, and perhaps give its own words."""
    from scaleqa_dagster.retrieval.statute_book.models import DONE

    where = " The edition has this change." if change.in_edition else ""
    words = change.words if with_words and not change.in_edition else None
    return [
        wrapped(f"{DONE[change.action].capitalize()} by {change.source}.{where}", " - "),
        *(wording_lines(words.text, words.edition, words.page) if words else []),
    ]


def _section_lines(quote: "SectionQuote", mark: str) -> list[str]:
    """An answer, which has marks, also gives the amendments' words."""
    return [
        wrapped(f"{mark}Statute: {quote.label}" + (f": {quote.heading}" if quote.heading else ""), "", "   "),
        *(wrapped(each, "   ! ") for each in quote.cautions),
        *wording_lines(quote.quote, quote.edition, quote.page),
        *(line for each in quote.amendments if mark for line in change_lines(each, True)),
        "",
    ]


def _may_be_other_amendments() -> str:
    from scaleqa_dagster.retrieval.statute_book.models import MAY_BE_OTHER_AMENDMENTS

    return MAY_BE_OTHER_AMENDMENTS


def _closing_lines(answer: "Answer") -> list[str]:
    from scaleqa_dagster.answering.statute_quotes import SECTION_MAY_BEAR

    lines = [line for kept in answer.retained for line in [*retained_lines(kept), ""]]
    lines += (
        translation_lines(answer.translation)
        + answer.notes
        + [_may_be_other_amendments()] * bool(answer.statutes)
    )
    if not answer.answer:
        nearest = ["The nearest cases:", "", *result_lines(answer.nearest)] if answer.nearest else []
        is_unread = answer.translation and not answer.translation.model
        declined = SECTION_MAY_BEAR if answer.statutes else "This collection does not answer that."
        return [*lines, "No answer is given." if is_unread else declined, *nearest]
    if answer.sources and not answer.author:
        quoted = answer.generator == "extractive"
        lines.append("Quoted from the judgments." if quoted else f"Chosen and written by {answer.generator}.")
    return lines + [FICTIONAL] * any(source.fictional for source in answer.sources)


def result_lines(results: Sequence["Result"], skip: int = 0) -> list[str]:
    """Describe a search's results, numbered from after those that were skipped."""
    lines = [FICTIONAL, ""] * any(result.fictional for result in results)
    for rank, result in enumerate(results, start=skip + 1):
        place, *cautions = place_lines(dict(result))
        bench = [f"Before {', '.join(result.judges)}"] * bool(result.judges)
        bench += [f"cited by {result.times_cited} here"] * bool(result.times_cited)
        lines += [f"{rank}. {result.title}", place, *[wrapped(" · ".join(bench))] * bool(bench), *cautions]
        lines += ["", *_voiced_lines(result), ""]
    return lines


def _source_lines(source: "Source", number: int) -> list[str]:
    quote = " … ".join(filter(None, [source.lead_in, source.quote]))
    whose = f"{source.whose_words}: " if source.whose_words else ""
    return [f"[{number}] {source.title}", *place_lines(dict(source)), wrapped(f"{whose}“{quote}”")]


def _voiced_lines(result: "Result") -> list[str]:
    """Give a passage with a label before each change of voice."""
    cuts = [0, *(each.start for each in result.voices[1:]), len(result.text)]
    parts = [
        f"[{v.whose_words}] {result.text[a:b]}"
        for v, a, b in zip(result.voices, cuts, cuts[1:], strict=False)
    ]
    return list(map(wrapped, parts or [result.text]))


def _link(link: "Link") -> str:
    return link.name + "".join(f" [{each if link.is_reported else each.upper()}]" for each in link.verdicts)


def place_lines(entry: Entry) -> list[str]:
    """Say where a judgment or a passage is from, with its cautions."""
    parts = [entry.get(name) for name in ("case_number", "court", "decided", "outcome", "file")]
    line = " · ".join(map(str, filter(None, [*parts, page_range(entry.get("page"), entry.get("last_page"))])))
    return [f"   {line}", *(f"   ! {caution}" for caution in entry["cautions"])]


def wrapped(text: str | None, first: str = "   ", rest: str | None = None) -> str:
    """Wrap text to the terminal's width, with an indent for its first line and for the rest."""
    width = min(shutil.get_terminal_size().columns, 110)
    later = " " * len(first) if rest is None else rest
    return textwrap.fill(" ".join((text or "").split()), width, initial_indent=first, subsequent_indent=later)
