"""The statute book as a query reads it. Rows become models only when they are asked for."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import accumulate, groupby, pairwise

import pyarrow as pa
import pyarrow.compute as pc

from scaleqa_dagster.retrieval.judgments import IndexedJudgment
from scaleqa_dagster.retrieval.statute_book.mentions import Mention, SectionResolver
from scaleqa_dagster.retrieval.statute_book.models import DONE, HeldSection, LaterAmendment, Law, SectionLink
from scaleqa_dagster.retrieval.statute_book.names import LawNames

PREDATES = "Decided before"
FEWEST_MENTIONS = 3  # Of a section that a judgment turns on, though it does not construe it.
LEAD_IN = 600  # Characters before a passage, within which the section that it quotes or discusses is named.
ROWS_KEPT = 4096
MOST_NAMED = 3  # Sections in one caution.


@dataclass(frozen=True)
class StatuteBook:
    """The laws held, their sections, and the places at which judgments name them."""

    laws: list[Law]
    sections: pa.Table  # Of HeldSection.
    mentions: pa.Table  # Of Mention.

    @cached_property
    def names(self) -> LawNames:
        """The laws by name, title and number."""
        return LawNames(self.laws)

    @cached_property
    def resolver(self) -> SectionResolver:
        """What ties a text's sections to these laws."""
        amended = self.sections.filter(pc.greater(pc.list_value_length(self.sections["amendments"]), 0))
        return SectionResolver(self.laws, list(map(HeldSection.model_validate, amended.to_pylist())))

    def section(self, law: str, number: str) -> HeldSection | None:
        """Give one section, by its law's name and its number without any subsection."""
        row = self._rows.get((law, number.upper()))
        return None if row is None else self._section_at(row)

    def sections_of(self, law: str) -> list[HeldSection]:
        """Give a law's sections in order."""
        return list(map(HeldSection.model_validate, _where(self.sections, law=law).to_pylist()))

    def neighbours(self, law: str, number: str) -> tuple[str | None, str | None]:
        """Give the numbers of the sections before and after one."""
        numbers = [
            None,
            *_where(self.sections.select(["law", "number"]), law=law)["number"].to_pylist(),
            None,
        ]
        at = numbers.index(number) if number in numbers else None
        return (numbers[at - 1], numbers[at + 1]) if at else (None, None)

    def mentions_where(self, **values: str | bool) -> list[Mention]:
        """Give the mentions whose fields have these values."""
        return list(map(Mention.model_validate, _where(self.mentions, **values).to_pylist()))

    @cached_property
    def mentions_in(self) -> Callable[[str], list[Mention]]:
        """Gives the mentions in a judgment, by its key, and remembers those asked for lately."""
        in_order = self.mentions.sort_by("judgment")
        keys, counts = (each.to_pylist() for each in pc.value_counts(in_order["judgment"]).flatten())
        spans = dict(zip(keys, pairwise(accumulate(counts, initial=0)), strict=True))
        mentions = in_order.to_struct_array()

        @lru_cache(ROWS_KEPT)
        def read(key: str) -> list[Mention]:
            own = mentions[slice(*spans[key])].to_pylist() if key in spans else []
            return list(map(Mention.model_validate, own))

        return read

    def sections_named(self, law: str) -> set[tuple[str, str]]:
        """Give each judgment's key with each section of a law that it names."""
        named = _where(self.mentions, law=law, is_implied=False)
        return set(zip(named["judgment"].to_pylist(), named["section"].to_pylist(), strict=True))

    def count_judgments(self, law: str, section: str, hidden: Collection[str]) -> int:
        """Count the judgments that name a section."""
        return len(
            set(_where(self.mentions, law=law, section=section, is_implied=False)["judgment"].to_pylist())
            - set(hidden)
        )

    def laws_meant(self, judgment: IndexedJudgment) -> dict[str, str | None]:
        """Give, for each title that a judgment shares with a law here, the law that it means or else None."""
        if judgment.is_just_added:  # Its mentions are not tied to laws yet.
            return {}
        tied = dict.fromkeys(each.law for each in self.mentions_in(judgment.key))
        titled = {
            each.title: {law.name for law in self.names.titled(each.title)} for each in judgment.statutes
        }
        return {
            title: next((name for name in tied if name in own), None) for title, own in titled.items() if own
        }

    def links(self, judgment: str, start: int, end: int) -> list[SectionLink]:
        """Give the places in a span of a judgment that name a section, in order and apart."""
        links: list[SectionLink] = []
        for each in self.mentions_in(judgment):
            law = None if each.is_implied else self.names.by_name.get(each.law)
            if law and max(start, links[-1].end if links else 0) <= each.start < each.end <= end:
                place = each.model_dump(include={"law", "section", "start", "end"})
                links.append(SectionLink(**place, label=law.label(each.cited)))
        return links

    def telling_amendments(
        self, judgment: IndexedJudgment, start: int | None, end: int | None
    ) -> list[LaterAmendment]:
        """Give the later amendments of the sections on which a judgment, or a span of it, turns.

        A section that is only named in passing, as in the charge, counts only if it was replaced or repealed.
        """
        if not judgment.decided:
            return []
        mentions, known = self.mentions_in(judgment.key), (judgment.key, judgment.decided)
        if known not in self._later_by_judgment:
            self._later_by_judgment[known] = self.amended_since(judgment, mentions)
        if not (later := self._later_by_judgment[known]):
            return []
        counts = Counter((each.law, each.section) for each in mentions)
        central = {
            (each.law, each.section)
            for each in mentions
            if each.passage
            or counts[each.law, each.section] >= FEWEST_MENTIONS
            or (start or 0) - LEAD_IN <= each.start < (end or 0)
        }
        return [
            each for each in later if each.change.action != "amends" or (each.law, each.section) in central
        ]

    def amended_since(self, judgment: IndexedJudgment, mentions: Sequence[Mention]) -> list[LaterAmendment]:
        """Give every amendment, made after a judgment, of the sections that these of its mentions name."""
        later: dict[object, LaterAmendment] = {}
        for mention in mentions if (day := judgment.decided) else []:
            if not (law := self.names.by_name.get(mention.law)) or law.is_amending:
                continue
            section = (
                self.section(law.name, mention.section)
                if (law.name, mention.section) in self._amended
                else None
            )
            subsection = mention.cited.partition("(")[2].partition(")")[0].upper()
            changes = [(mention.section, each) for each in section.amendments] if section else []
            for number, change in [("", law.repeal)] if law.repeal and mention.section else changes:
                if (
                    day
                    and change.is_after(day)
                    and change.touches(subsection if subsection[:1].isdigit() else None)
                ):
                    words = change.words and change.words.model_copy(update={"text": ""})
                    later.setdefault(
                        (law.name, number, change.act),
                        LaterAmendment(
                            law=law.name,
                            section=number,
                            label=law.label(number) if number else law.name,
                            change=change.model_copy(update={"words": words, "new_text": None}),
                            start=mention.start,
                            end=mention.end,
                        ),
                    )
        return list(later.values())

    @cached_property
    def _section_at(self) -> Callable[[int], HeldSection]:
        table = self.sections
        return lru_cache(ROWS_KEPT)(
            lambda row: HeldSection.model_validate(table.slice(row, 1).to_pylist()[0])
        )

    @cached_property
    def _later_by_judgment(self) -> dict[object, list[LaterAmendment]]:
        return {}

    @cached_property
    def _rows(self) -> dict[tuple[str, str], int]:
        keys = zip(self.sections["law"].to_pylist(), self.sections["number"].to_pylist(), strict=True)
        return {key: row for row, key in enumerate(keys)}

    @cached_property
    def _amended(self) -> set[tuple[str, str]]:
        counts = pc.list_value_length(self.sections["amendments"]).to_pylist()
        return {key for key, row in self._rows.items() if counts[row]}


def predating_cautions(names: LawNames, later: Sequence[LaterAmendment]) -> list[str]:
    """Give one sentence for each law, which names its gravest later change and counts the other Acts."""
    cautions = []
    for name, group in groupby(sorted(later, key=lambda each: each.law), key=lambda each: each.law):
        own, law = list(group), names.by_name[name]
        first = min(own, key=lambda each: (each.change.action == "amends", each.change.year or 0)).change
        alike = [
            each.section for each in own if (each.change.act, each.change.action) == (first.act, first.action)
        ]
        numbers = ", ".join(alike[:MOST_NAMED]) + " and others" * (len(alike) > MOST_NAMED)
        what = f"{law.unit}{'s' * (len(alike) > 1)} {numbers} of the {name}" if numbers else f"the {name}"
        others = len({each.change.act for each in own}) - 1
        act = f"the {first.act}" if first.words else first.act
        cautions.append(
            f"{PREDATES} {what} {'were' if len(alike) > 1 else 'was'} {DONE[first.action]} by {act}."
            + f" {others} more amendment{'s' * (others > 1)} came after it too." * bool(others)
        )
    return cautions


def _where(table: pa.Table, **values: str | bool) -> pa.Table:
    for name, value in values.items():
        table = table.filter(pc.equal(table[name], value))
    return table
