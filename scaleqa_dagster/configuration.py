"""Reads the settings: a preset, then scaleqa.toml, then the environment, then the command line."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from scaleqa_dagster.decoding import read_users_file
from scaleqa_dagster.errors import UserError
from scaleqa_dagster.settings import PRESETS, Settings

ENVIRONMENT_PREFIX = "SCALEQA_"
TOKEN_VARIABLE = "SCALEQA_TOKEN"
HOME_VARIABLE = "SCALEQA_HOME"
START_VARIABLE = "SCALEQA_STARTED_IN"


class Options(BaseModel, frozen=True):
    """The settings given with one run: `--preset` and each `--set`."""

    preset: str = ""
    assignments: list[str] = []


def load_settings(file: Path, options: Options) -> Settings:
    """Merge the layers of settings and check them. An error names the setting and where it was given."""
    layers = {
        str(file): _from_file(file),
        "the environment": _from_environment(),
        "--set": dict(map(_from_assignment, options.assignments)),
        "--preset": {"preset": options.preset} if options.preset else {},
    }
    known = dict(flatten(Settings().model_dump()))
    given: dict[str, Any] = {}
    origins: dict[str, str] = {}
    for origin, layer in layers.items():
        for key, value in layer.items():
            if key not in known:
                raise UserError(f"Unknown setting '{key}' in {origin}.{_suggestion(key, known)}")
            given[key], origins[key] = _typed(value, like=known[key]), origin
    preset = given["preset"] = str(given.get("preset", "default")).lower()
    if preset not in PRESETS:
        raise UserError(
            f"Unknown preset '{preset}' in {origins['preset']}. Use one of: {', '.join(PRESETS)}."
        )
    try:
        return Settings.model_validate(_nest(PRESETS[preset] | given))
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"][:2]))
        # A key that was pasted into an `llm` setting must not be repeated.
        value = "" if key.startswith("llm.") else f" = {given.get(key)!r}"
        where = f"{value} in {origins[key]}" if key in given else ""
        raise UserError(f"Bad setting {key}{where}: {problem['msg']}.") from None


def flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each value of nested tables with its dotted key, in lower case."""
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}".lower(), value


def _from_file(file: Path) -> dict[str, Any]:
    if not file.exists():
        return {}
    try:
        return dict(flatten(tomllib.loads(read_users_file(file))))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{file} is not valid TOML: {error}.") from None


def _from_environment() -> dict[str, Any]:
    return {
        name.removeprefix(ENVIRONMENT_PREFIX).lower().replace("__", "."): value
        for name, value in os.environ.items()
        if name.startswith(ENVIRONMENT_PREFIX) and name not in (HOME_VARIABLE, START_VARIABLE, TOKEN_VARIABLE)
    }


def _from_assignment(assignment: str) -> tuple[str, Any]:
    key, equals, value = assignment.partition("=")
    if not equals:
        raise UserError("--set takes section.key=value, and one has no '='.")
    return key.strip().lower(), value.strip()


def _typed(value: Any, like: Any) -> Any:
    """Split a text into items where the setting is a list. pydantic reads numbers by itself."""
    if isinstance(like, list) and isinstance(value, str):
        if like and isinstance(like[0], tuple):
            return [_typed(group.strip(), []) for group in re.split(r"\]\s*,?\s*\[|;", value)]
        items = (item.strip(" \"'") for item in value.strip("[] ").split(","))
        return [item for item in items if item]
    return value


def _nest(flat: Mapping[str, Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for key, value in flat.items():
        section, _, name = key.rpartition(".")
        (nested.setdefault(section, {}) if section else nested)[name] = value
    return nested


def _suggestion(key: str, known: Mapping[str, Any]) -> str:
    close = difflib.get_close_matches(key, known, n=1)
    return f" Did you mean '{close[0]}'?" if close else ""
