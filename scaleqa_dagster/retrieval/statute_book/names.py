"""Which held law a title, a number and a date mean. Like-named Acts of different years are told apart."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from math import inf

from scaleqa_dagster.law.statutes.references import ActNumber
from scaleqa_dagster.law.statutes.titles import known_number, title_key
from scaleqa_dagster.retrieval.statute_book.models import Law


class LawNames:
    """The laws by name, by title and by number."""

    def __init__(self, laws: Iterable[Law] = ()) -> None:
        self.by_name: dict[str, Law] = {}
        self._by_title: defaultdict[str, list[Law]] = defaultdict(list)
        self._by_number: defaultdict[object, list[Law]] = defaultdict(list)
        self._succeeded: dict[str, float] = {}  # By name, the year of a later namesake that is not held.
        for law in laws:
            self.add(law)

    def add(self, law: Law) -> None:
        """Make one more law known."""
        self.by_name[law.name] = law
        self._by_title[title_key(law.title)].append(law)
        self._by_number[law.number, law.year].append(law)

    def titled(self, title: str) -> list[Law]:
        """Give the laws with a title, the latest first."""
        return sorted(self._by_title.get(title_key(title), []), key=lambda law: -(law.year or 0))

    def numbered(self, number: ActNumber) -> Law | None:
        """Give the one law with a number and year."""
        laws = self._by_number.get(number, [])
        return laws[0] if len(laws) == 1 else None

    def meant(self, title: str, numbers: Collection[ActNumber], year: int | None) -> Law | None:
        """Give the law that a text of some year means by a title, to which it gives these numbers."""
        laws = self.titled(title)
        if exact := [law for law in laws if (law.number, law.year) in numbers]:
            return exact[0]
        existing = [law for law in laws if not (year and law.year and law.year > year)]
        if numbers:
            return next((law for law in existing if any(_may_be(law, each) for each in numbers)), None)
        # Two namesakes may both be in force, and then the title alone means the well-known one.
        usual = (law for law in existing if is_the_usual(law) and not law.is_repealed_by(year))
        law = next(usual, existing[0] if existing else None)
        return None if law and year and year >= self._succeeded.get(law.name, inf) else law

    def learn_successors(self, cited: Counter[tuple[str, ActNumber]]) -> None:
        """Learn of later namesakes that are not held, from how many judgments give a title each number."""
        for (title, number), count in cited.items():
            for law in self.titled(title):
                own = cited[title, (law.number or 0, law.year or 0)]
                is_later = number[1] > (law.year or 0) and not _may_be(law, number)
                if is_later and count > max(own, 1) and not (is_the_usual(law) or self.numbered(number)):
                    self._succeeded[law.name] = min(self._succeeded.get(law.name, inf), number[1])


def is_the_usual(law: Law) -> bool:
    """Say whether a law is the one that the list of well-known statutes gives for its title."""
    return known_number(law.title) == (law.number, law.year)


def name_by_number(number: ActNumber) -> str:
    """Name a law of which only the number is known. From 1972 to 1978 there were both Acts and Laws."""
    kind = (
        "Ordinance" if number[1] < 1947 else "enactment" if number[1] in (1947, *range(1972, 1979)) else "Act"
    )
    return f"{kind} No. {written_number(number)}"


def written_number(number: ActNumber) -> str:
    """Write a number and year as "22 of 1995"."""
    return f"{number[0]} of {number[1]}"


def _may_be(law: Law, cited: ActNumber) -> bool:
    """Whether a number that is not a law's own is a slip for it, or is that of an amendment."""
    if not (law.number and law.year) or written_number(cited) in law.amending_numbers:
        return True
    # No Ordinance or Code is enacted any more, so a later number on one is an amending Act's.
    is_old_kind = law.title.endswith(("Ordinance", "Code")) and cited[1] > max(law.year, 1947)
    return is_old_kind or cited[1] == law.year or (cited[0] == law.number and _is_a_slip(cited[1], law.year))


def _is_a_slip(written: int, year: int) -> bool:
    differing = sum(one != other for one, other in zip(str(written), str(year), strict=False))
    return differing == 1 or sorted(str(written)) == sorted(str(year))
