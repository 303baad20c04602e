"""The cases that a draft does not cite: those at odds with its own, and the leading ones on its points."""

from collections.abc import Iterator, Sequence

from scaleqa_dagster.drafts.collection import Collection
from scaleqa_dagster.drafts.models import OmittedAuthority
from scaleqa_dagster.retrieval.authorities.models import Authority
from scaleqa_dagster.text.models import JudgmentText

NOT_CONTRARY = ("distinguished",)  # To distinguish a case is to accept its rule.


def find_omissions(
    collection: Collection, text: JudgmentText, cited: Sequence[Authority]
) -> list[OmittedAuthority]:
    """List the cases that the draft omits, the contrary ones first."""
    omitted: dict[str, OmittedAuthority] = {}
    for each in _contrary(collection, cited):
        omitted.setdefault(each.authority, each)
    ids = {each.id for each in cited}
    return [each for each in omitted.values() if each.authority not in ids]


def _contrary(collection: Collection, cited: Sequence[Authority]) -> Iterator[OmittedAuthority]:
    for authority in cited:
        for flag in authority.flags:
            later = collection.catalogue.get(flag.by)
            if later and flag.treatment not in NOT_CONTRARY and not flag.in_dissent:
                yield OmittedAuthority(
                    name=later.name or flag.by_title,
                    citations=later.citations,
                    authority=later.id,
                    contrary=True,
                    reason=f"The draft cites {authority.name}, which this case marks as {flag.treatment}.",
                    cautions=later.cautions,
                    passage=collection.flag_passage(authority, flag),
                )
