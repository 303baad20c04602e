"""Typed JSON files, for the results that are not tables."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from scaleqa_dagster.home.files import write_text

Result = TypeVar("Result", bound=BaseModel)


def write_result(path: Path, result: BaseModel) -> None:
    """Write a result atomically."""
    write_text(path, result.model_dump_json(indent=2))


def read_result(path: Path, model: type[Result]) -> Result | None:
    """Read a result, or give None if it was never written."""
    try:
        return model.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None
