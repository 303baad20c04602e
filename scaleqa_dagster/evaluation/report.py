"""A report as one HTML page that needs no other file."""

import base64
from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from scaleqa_dagster.home.files import write_text


def write_report(target: Path, template: str, **facts: object) -> None:
    """Render a template with the facts, and with its figures inlined."""
    pages = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
    )
    pages.filters["inline"] = lambda file: (
        f"data:image/png;base64,{base64.b64encode(file.read_bytes()).decode()}"
    )
    write_text(target, pages.get_template(template).render(facts, made=datetime.now(UTC)))
