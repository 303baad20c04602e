"""Reading the corrections that people made to records' fields."""

from collections.abc import Iterable, Mapping, Sequence

from pydantic import TypeAdapter, ValidationError

from scaleqa_dagster.engine.project import Project
from scaleqa_dagster.errors import UserError, describe_invalid
from scaleqa_dagster.home.people import field_correction_files
from scaleqa_dagster.home.store import Home
from scaleqa_dagster.law.field_corrections import FieldCorrection, standing_corrections

HISTORY = TypeAdapter(list[FieldCorrection])

Histories = Mapping[str, Sequence[FieldCorrection]]


def read_field_histories(home: Home) -> Histories:
    """Read every correction ever made to a field, by the key that it was made under."""
    histories = {}
    for key, file in field_correction_files(home).items():
        try:
            histories[key] = HISTORY.validate_json(file.read_bytes())
        except ValidationError as error:
            raise UserError(
                f"{file} is not a list of corrections. {describe_invalid(error.errors())}"
            ) from None
    return histories


def corrections_of(histories: Histories, keys: Iterable[str]) -> list[FieldCorrection]:
    """Find the corrections that stand for a judgment, given the keys of all its copies and versions."""
    return standing_corrections(each for key in keys for each in histories.get(key, ()))


def corrected_fields(project: Project) -> Histories:
    """Read the corrections to fields, as an input of the assets that apply them."""
    return read_field_histories(project.home)
