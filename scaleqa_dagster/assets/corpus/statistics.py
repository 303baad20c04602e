"""corpus_statistics: how long the judgments and their sentences are."""

from collections import Counter

from pydantic import BaseModel

from scaleqa_dagster.assets.corpus.judgments import DISTINCT, JUDGMENTS, read_judgments
from scaleqa_dagster.engine.corpus_cache import Built
from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import TooLittleData
from scaleqa_dagster.home.tables import views, write_rows


class Size(BaseModel, frozen=True):
    """One judgment's running text, counted."""

    key: str
    sentences: int
    words: int


def build_statistics(project: Project) -> Built:
    """Count each judgment's sentences and words, and draw their distributions."""
    from scaleqa_dagster.evaluation.figures import draw_corpus

    home = project.home
    with views(home, "sentences", JUDGMENTS) as database:
        database.execute(
            "CREATE TABLE lengths AS SELECT key, len(string_split(text, ' ')) AS words "
            f"FROM sentences JOIN {DISTINCT} USING (key) WHERE prose"
        )
        words = database.execute("SELECT words FROM lengths").fetchnumpy()["words"]
        sizes = database.sql(
            "SELECT key, count(*) AS sentences, sum(words) AS words FROM lengths GROUP BY key ORDER BY key"
        ).to_arrow_table()
    if not len(words):
        raise TooLittleData("no judgment has a sentence of running text")
    table, figure = home.table("corpus_statistics"), home.figure("corpus_statistics")
    rows = [Size(**row) for row in sizes.to_pylist()]
    write_rows(table, Size, rows)
    draw_corpus(figure, sizes["sentences"].to_numpy(), words)
    courts = Counter(judgment.court or "unknown" for judgment in read_judgments(home))
    metadata = {
        "judgments": courts.total(),
        "sentences": len(words),
        "words": int(words.sum()),
        "courts": [{"court": court, "judgments": count} for court, count in courts.most_common()],
    }
    return Built(fingerprint(rows, metadata), metadata, [table, figure])
