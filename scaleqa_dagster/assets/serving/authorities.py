"""authorities: each decision that the collection holds or cites, with all that is said of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from scaleqa_dagster.assets.corpus.judgments import judgments_with_duplicates, other_keys
from scaleqa_dagster.assets.corpus.standing import dissents_of, read_flags
from scaleqa_dagster.assets.rows import Judgment, StoredText
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.files import file_hash
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import query, read_rows, write_rows
from scaleqa_dagster.law.citations.propositions import read_proposition, sentence_at
from scaleqa_dagster.law.citations.variants import Spellings
from scaleqa_dagster.law.models import CaseMention, CaseRecord, Edge
from scaleqa_dagster.law.voices.models import SentenceVoice
from scaleqa_dagster.retrieval.authorities.catalogue import name_key_of, reference_members
from scaleqa_dagster.retrieval.authorities.models import Authority, Citer, CitingPassage, Held
from scaleqa_dagster.retrieval.authorities.points import group_propositions
from scaleqa_dagster.retrieval.standing import Standing

AUTHORITIES = "authorities"


def build_authorities(project: Project) -> Built:
    """Write a row for each authority."""
    authorities, file = gather_authorities(project.home), project.home.table(AUTHORITIES)
    write_rows(file, Authority, authorities)
    cited = [each for each in authorities if each.cited_by]
    metadata = {
        "authorities cited": len(cited),
        "of which held": sum(each.held is not None for each in cited),
        "with a proposition": sum(
            any(passage.proposition for citer in each.citers for passage in citer.passages) for each in cited
        ),
        "most cited": [{"name": each.name, "judgments": each.cited_by} for each in cited[:10]],
    }
    return Built(file_hash(file), metadata, [file])


def gather_authorities(home: Home) -> list[Authority]:
    """Gather each authority's names, citations, flags and citing passages, the most cited first."""
    judgments, flags = judgments_with_duplicates(home), read_flags(home)
    copies = other_keys(judgments.values())
    held = {key: _held(row, copies.get(key, [])) for key, row in judgments.items() if not row.duplicate_of}
    edges_from = defaultdict(list)
    for edge in read_rows(home.table("citation_graph"), Edge):
        if edge.source in held and (edge.target in held or not edge.resolved):
            edges_from[edge.source].append(edge)
    citers: dict[str, list[Citer]] = {key: [] for key in held}
    for source, edges in edges_from.items():
        for citer in _citers(home, source, edges):
            citers.setdefault(citer.edge.target, []).append(citer)
    spellings = Spellings(name for group in citers.values() for citer in group for name in citer.names)
    authorities = []
    for id, group in citers.items():
        names = spellings.best_first(Counter(name for citer in group for name in citer.names))
        references = [reference for citer in group for reference in citer.citations]
        known_as = list(names)
        if id in held:
            fields = judgments[id].fields
            references += fields.reported_as + judgments[id].numbers
            known_as += filter(None, [fields.title])
        authorities.append(
            Authority(
                id=id,
                held=held.get(id),
                names=names,
                name_keys=sorted(set(map(name_key_of, known_as))),
                references=sorted({member for each in references for member in reference_members(each)}),
                flags=flags.get(id, []),
                citers=group_propositions(group),
            )
        )
    return sorted(authorities, key=lambda each: (-len(each.citers), each.held is None, each.id))


def read_learnt_citations(home: Home) -> dict[str, list[str]]:
    """Read, for each held judgment, the report citations that those who cite it agree on."""
    cited = query(home, f"FROM {AUTHORITIES} WHERE held NOT NULL AND len(citers) > 0", AUTHORITIES)
    return {
        authority.id: [each for each in authority.citations if "/" not in each]
        for authority in map(Authority.model_validate, cited)
    }


def _held(judgment: Judgment, copies: list[str]) -> Held:
    return Held.model_validate(dict(judgment) | {"other_keys": copies})


def _citers(home: Home, source: str, edges: Sequence[Edge]) -> Iterator[Citer]:
    records = read_rows(home.table("case_records", source), CaseRecord)
    texts = read_rows(home.table("judgment_text", source), StoredText)
    if not (records and texts):
        return
    (record,), (text,) = records, texts
    voices = read_rows(home.table("sentence_voices", source), SentenceVoice)
    mentions = read_rows(home.table("case_mentions", source), CaseMention) or _as_first_read(record, voices)
    by_case, cases_at = defaultdict(list), defaultdict(set)
    for mention in mentions:
        by_case[mention.case].append(mention)
        cases_at[sentence_at(voices, mention.start)].add(mention.case)
    for edge in edges:
        cases = [record.cases_cited[at] for at in edge.cases if at < len(record.cases_cited)]
        passages: dict[int, CitingPassage] = {}
        for mention in sorted((each for at in edge.cases for each in by_case[at]), key=lambda each: each.end):
            others = cases_at[sentence_at(voices, mention.start)].difference(edge.cases)
            passages[mention.start] = _passage(text, voices, mention, len(others))
        names = [case.name for case in cases]
        citations = [reference for case in cases for reference in case.reports + case.case_numbers]
        if not cases:  # An appeal, or an edge of a graph that is older than `Edge.cases`.
            passages = _passage_of(edge)
            is_its_only_trace = edge.kind == "cites" or not (edge.resolved or edge.name)
            names, citations = ([edge.name], [edge.citation or ""]) if is_its_only_trace else ([], [])
        yield Citer(
            edge=edge,
            author=record.author,
            names=list(dict.fromkeys(filter(None, names))),
            citations=list(dict.fromkeys(filter(None, citations))),
            passages=[passages[start] for start in sorted(passages)],
        )


def _as_first_read(record: CaseRecord, voices: Sequence[SentenceVoice]) -> list[CaseMention]:
    """Give the record's own mentions, for a home that an earlier release made."""
    standing = Standing(dissents=dissents_of(record))
    return [
        CaseMention(
            **mention.model_dump(exclude={"treatment"}),
            case=position,
            voice="court" if (at := sentence_at(voices, mention.start)) is None else voices[at].voice,
            in_dissent=standing.in_dissent(mention.start, mention.end),
            verdict=None,
            is_reported=False,
            reported_of=None,
        )
        for position, case in enumerate(record.cases_cited)
        for mention in case.mentions
    ]


def _passage(
    text: StoredText, voices: Sequence[SentenceVoice], mention: CaseMention, other_cases: int
) -> CitingPassage:
    proposition = (
        None if mention.in_dissent else read_proposition(text.text, voices, mention.start, other_cases)
    )
    page = text.page_at(proposition.start) if proposition else None
    return CitingPassage.model_validate(
        dict(mention) | {"proposition": proposition, "proposition_page": page}
    )


def _passage_of(edge: Edge) -> dict[int, CitingPassage]:
    if edge.start is None or edge.end is None or not edge.passage:
        return {}
    passage = CitingPassage(
        start=edge.start, end=edge.end, page=edge.page, text=edge.passage, voice="court", in_dissent=False
    )
    return {edge.start: passage}
