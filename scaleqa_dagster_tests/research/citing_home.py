"""Makes a small home of fictional judgments that cite one another, by the assets' functions and no run."""

from unittest import mock

from scaleqa_dagster.assets.corpus.citation_graph import build_graph
from scaleqa_dagster.assets.listing.table import write_listing
from scaleqa_dagster.assets.rows import Judgment, Listed, StoredText
from scaleqa_dagster.assets.serving import authority_index
from scaleqa_dagster.assets.serving.authorities import build_authorities
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.home.tables import write_rows
from scaleqa_dagster.law.field_corrections import RecordFields
from scaleqa_dagster.law.models import CaseMention, CaseRecord
from scaleqa_dagster.law.treatments.mentions import read_mentions
from scaleqa_dagster.law.voices.attribution import read_voices
from scaleqa_dagster.law.voices.models import SentenceVoice
from scaleqa_dagster_tests.commands import Scaleqa
from scaleqa_dagster_tests.law.judgments import caption, read


def citing_home(root, judgments):
    """`judgments` has, by key, the appellant, the year and the paragraphs of each."""
    home, rows = Home(root), []
    root.mkdir(exist_ok=True)
    home.create()
    for serial, (key, (appellant, year, *paragraphs)) in enumerate(judgments.items(), start=1):
        head = caption(
            numbers=f"CA/HCC/{serial}/2010\n",
            parties=f"{appellant}\nAccused-Appellant\nVs.\nThe Attorney General\nRespondent\n",
            dates=f"Decided on: 04.11.{year}\n",
        )
        text, sentences, record = read("A. Samplesinghe, J.", *paragraphs, head=head)
        voices = read_voices(text, sentences, record)
        for name, model, made in [
            ("judgment_text", StoredText, [StoredText(**dict(text), corrected=False, sketch=[])]),
            ("case_records", CaseRecord, [record]),
            ("sentence_voices", SentenceVoice, voices),
            ("case_mentions", CaseMention, read_mentions(text, record, voices)),
        ]:
            write_rows(home.table(name, key), model, made, key=key)
        known = {"key": key, "file": f"{key}.txt", "numbers": [record.case_number], "split": "train"}
        rest = {"duplicate_of": None, "fictional": True, "as_read": RecordFields.model_validate(dict(record))}
        rows.append(Judgment.model_validate(dict(record) | known | rest))
    write_rows(home.table("distinct_judgments"), Judgment, rows)
    write_listing(
        home,
        [Listed(key=row.key, file=row.file, identity=row.file, locations=[], source="x") for row in rows],
    )
    scaleqa = Scaleqa(root)
    build_graph(scaleqa.project)
    build_authorities(scaleqa.project)
    # These texts have no run-together words, and finding that out would load a model's vocabulary.
    with mock.patch.object(authority_index, "corpus_segmentations", return_value={}):
        authority_index.build_authority_index(scaleqa.project)
    return scaleqa
