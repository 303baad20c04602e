"""The warnings that assets gave when they were made. Dagster's checks and `scaleqa status` show them."""

from scaleqa_dagster.assets.listing.table import read_listing
from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.home.kinds import KINDS


def read_warnings(project: Project, *assets: str) -> list[str]:
    """List these assets' warnings, or every asset's. Those of a document start with its file's name."""
    records = [each for each in project.ledger.troubled_records() if each.warnings]
    records = [each for each in records if each.asset in assets] if assets else records
    kinds = KINDS if any(record.key for record in records) else ()
    rows = {key: row for kind in kinds for key, row in read_listing(project.home, kind).items()}
    return [
        f"{rows[record.key].file} {warning}" if record.key else warning
        for record in records
        if not record.key or record.key in rows
        for warning in record.warnings
    ]
