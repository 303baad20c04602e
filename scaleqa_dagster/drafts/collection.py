"""What a draft is checked against."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from scaleqa_dagster.drafts.models import Caution, ShownPassage
from scaleqa_dagster.drafts.passages import Passages
from scaleqa_dagster.law.citations.name_matching import party_tokens
from scaleqa_dagster.retrieval.authorities.catalogue import Catalogue
from scaleqa_dagster.retrieval.authorities.models import Authority, Citer
from scaleqa_dagster.retrieval.authorities.views import Leading
from scaleqa_dagster.retrieval.standing import Flag, flag_cautions, gravest_first

SHORTEST_RARE_WORD = 5
RARE_NAME = 12  # A word that so few names have.


@dataclass(frozen=True)
class Collection:
    """A home's authorities and judgments, as they stand during one check."""

    catalogue: Catalogue
    passages: Passages
    leading: Callable[[str, int], list[Leading]]  # So many of the leading authorities on a point.

    def sharing_a_rare_word(self, name: str) -> list[Authority]:
        """List the cases whose names have a word of this one that few names have."""
        table = self.catalogue.table
        words = [word for side in party_tokens(name) for word in side if len(word) >= SHORTEST_RARE_WORD]
        bearers = (table.names_with.get(word, []) for word in words)
        places = {
            place
            for keys in bearers
            if len(keys) <= RARE_NAME
            for key in keys
            for place in table.by_name[key]
        }
        return list(filter(None, map(self.catalogue.at, sorted(places))))

    def has_a_rare_word(self, name: str, most: int) -> bool:
        """Say whether a name has a word that some names have, but no more than so many."""
        names_with = self.catalogue.table.names_with
        return any(0 < len(names_with.get(word, [])) <= most for side in party_tokens(name) for word in side)

    def citing_passage(self, authority: Authority, reference: str | None) -> ShownPassage | None:
        """Give a passage that cites a case in this way, or else the opening of its own judgment."""
        citers = [each for each in authority.citers if not reference or reference in each.citations]
        shown = (self._shown(each, reference) for each in sorted(citers, key=lambda each: not each.names))
        if passage := next(filter(None, shown), None):
            return passage
        place = self.passages.place_of(authority.id)
        return None if place is None else self.passages.show(place, 0, 400)

    def cautions(self, authority: Authority) -> list[Caution]:
        """Give a case's cautions, each with the passage of the later judgment that shows it."""
        kinds = [
            list(alike)
            for _, alike in groupby(gravest_first(authority.flags), key=lambda flag: flag.treatment)
        ]
        return [Caution(text=flag_cautions(flags)[0], passage=self.flag_passage(flags[0])) for flags in kinds]

    def flag_passage(self, flag: Flag) -> ShownPassage | None:
        """Give the passage in which a later court treated a case adversely."""
        place = self.passages.place_of(flag.by)
        if place is None or flag.start is None or flag.end is None:
            return None
        return self.passages.show(place, flag.start, flag.end)

    def _shown(self, citer: Citer, reference: str | None) -> ShownPassage | None:
        place = self.passages.place_of(citer.edge.source)
        if place is None or not citer.passages:
            return None
        page = (reference or "").rpartition(" ")[2]
        passage = next((each for each in citer.passages if page in each.text), citer.passages[0])
        return self.passages.show(place, passage.start, passage.end)
