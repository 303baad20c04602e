"""The sections that an answer quotes. They are chosen apart from the judgments, and change none of those."""

from scaleqa_dagster.answering.models import Answer
from scaleqa_dagster.retrieval.query.filters import Filters
from scaleqa_dagster.retrieval.statute_book.finding import SectionFinder
from scaleqa_dagster.retrieval.statute_book.models import MAY_BE_OTHER_AMENDMENTS, SectionQuote

MOST_NAMED = 2
# A section must pass a higher mark to be quoted than to be listed beside results, and a higher one still to
# be the answer where no judgment is. They were chosen on the development questions of docs/results.md.
WORTH_QUOTING, ANSWERS = 12, 15
LEAST_COVERAGE = 0.9  # Of the question's other words, for a section that it names to answer it.
SECTION_MAY_BEAR = "No judgment here answers that. The section above may bear on it."
ONLY_THE_STATUTE = "No judgment here was found to answer this. Only the statute is quoted."


def sections_to_quote(
    finder: SectionFinder, question: str, filters: Filters | None
) -> tuple[list[SectionQuote], bool]:
    """Give the sections to quote, and whether they answer the question by themselves."""
    named, _ = finder.named(question)
    if named:
        return [each.quote for each in named[:MOST_NAMED]], named[0].coverage >= LEAST_COVERAGE
    best = [each for each in finder.bearing_on(question, filters)[:1] if each.score >= WORTH_QUOTING]
    return [each.quote for each in best], any(each.score >= ANSWERS for each in best)


def with_statutes(answer: Answer, quotes: list[SectionQuote], they_answer: bool) -> Answer:
    """Put the sections before the judgments' quotes, each with its edition, since the text gets copied."""
    if not (quotes and (they_answer or answer.answer)):
        return answer.model_copy(update={"statutes": quotes})
    parts = [_as_text(each, number) for number, each in enumerate(quotes, start=1)]
    text = " ".join(" ".join([*parts, MAY_BE_OTHER_AMENDMENTS, answer.answer or ""]).split())
    notes = answer.notes + [ONLY_THE_STATUTE] * (not answer.answer)
    return answer.model_copy(update={"answer": text, "statutes": quotes, "notes": notes})


def _as_text(quote: SectionQuote, number: int) -> str:
    amendments = [f"The amendment reads: “{each.words.text}”" for each in quote.amendments if each.words]
    return " ".join(
        [
            f"Statute: {quote.label} ({quote.edition.description}): “{quote.quote}” [S{number}]",
            *(f"({each})" for each in quote.cautions),
            *amendments,
        ]
    )
