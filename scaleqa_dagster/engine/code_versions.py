"""Code versions, derived from the source that a function can reach, so that nobody raises them by hand."""

import ast
import hashlib
import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from scaleqa_dagster.engine.fingerprints import fingerprint
from scaleqa_dagster.home.files import write_text

PACKAGE = Path(__file__).parents[1]
# Deriving the versions takes most of a second, so they are kept as compiled modules are.
CACHE = PACKAGE / "__pycache__" / f"code_versions.{sys.implementation.cache_tag}.json"
# These decide when work is done and where it is stored, and never what comes of it.
PLUMBING = {"engine", "home", "errors", "progress", "settings"}
WHOLE_MODULE = "*"

Symbol = tuple[str, str]  # A module, and a name at its top level.


class _Module(NamedTuple):
    statements: dict[
        str, list[ast.stmt]
    ]  # By the name that they define. Under "" are those that define none.
    imports: dict[str, set[Symbol]]  # By the name that they bind, at any depth.


def code_version(function: Callable[..., object]) -> str:
    """Hash the function with every function, class, constant and data file of the package that it uses.

    Comments, docstrings and layout do not count, and nor do the versions of libraries.
    """
    known, name = _known_versions(), f"{function.__module__}.{function.__name__}"
    if name not in known:
        known[name] = _source(PACKAGE).version((function.__module__, function.__name__))
        with suppress(OSError):  # The package may be installed where nobody can write.
            write_text(CACHE, json.dumps({release_version(): known}))
    return known[name]


@cache
def release_version() -> str:
    """Hash the whole package's source and data files."""
    files = sorted(file for file in PACKAGE.rglob("*.*") if file.suffix in (".py", ".txt", ".html"))
    return fingerprint([file.read_text(encoding="utf-8") for file in files])


@cache
def _known_versions() -> dict[str, str]:
    try:
        return json.loads(CACHE.read_bytes()).get(release_version(), {})
    except OSError:
        return {}


class PackageSource:
    """A package's source as a graph of top-level names. Modules are parsed as they are reached."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._module = cache(self._parse)
        self._definition = cache(self._digest)

    def version(self, start: Symbol) -> str:
        """Hash all that `start` reaches."""
        return fingerprint(sorted(self._definition(symbol)[0] for symbol in self.reached_from(start)))

    def reached_from(self, start: Symbol) -> set[Symbol]:
        """Find `start` and the names that it uses, directly or not."""
        reached, waiting = set(), {start}
        while waiting:
            reached.add(symbol := waiting.pop())
            waiting |= self._definition(symbol)[1] - reached
        return reached

    def _digest(self, symbol: Symbol) -> tuple[str, set[Symbol]]:
        """Hash one definition, and list the names that it uses."""
        module_name, name = symbol
        package, _, rest = module_name.partition(".")
        if package != self._root.name:
            return fingerprint(symbol), set()
        if rest.partition(".")[0] in PLUMBING:
            return "", set()
        if self._file(f"{module_name}.{name}").exists() and name:
            return "", {(f"{module_name}.{name}", WHOLE_MODULE)}
        module, folder = self._module(module_name), self._file(module_name).parent
        if name == WHOLE_MODULE:
            return "", {(module_name, each) for each in module.statements}
        uses = {(module_name, ""), *module.imports.get(name, ())}
        digest = hashlib.sha256()
        for statement in module.statements.get(name, ()):
            for node in ast.walk(statement):
                if isinstance(node, ast.Name) and (node.id in module.statements or node.id in module.imports):
                    uses.add((module_name, node.id))
                elif isinstance(node, ast.FunctionDef | ast.ClassDef) and _is_docstring(node.body[0]):
                    del node.body[0]
                elif isinstance(node, ast.Constant) and node.value in _data_names(folder):
                    digest.update(b"".join(_contents(folder / str(node.value))))
            digest.update(ast.dump(statement, annotate_fields=False).encode())
        return digest.hexdigest(), uses

    def _parse(self, name: str) -> _Module:
        tree = ast.parse(self._file(name).read_bytes())
        module = _Module(defaultdict(list), defaultdict(set))
        for statement in tree.body:
            if not (isinstance(statement, ast.Import | ast.ImportFrom) or _is_docstring(statement)):
                for defined in _defined_by(statement) or [""]:
                    module.statements[defined].append(statement)
        for node in _all_statements(tree):
            for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else []:
                source = getattr(node, "module", None)
                imported = (source, alias.name) if source else (alias.name, WHOLE_MODULE)
                module.imports[alias.asname or alias.name.partition(".")[0]].add(imported)
        return module

    def _file(self, module: str) -> Path:
        path = self._root.parent.joinpath(*module.split("."))
        return path / "__init__.py" if path.is_dir() else path.with_name(f"{path.name}.py")


_source = cache(PackageSource)


def _all_statements(parent: ast.AST) -> Iterator[ast.AST]:
    """Walk the statements alone, which is several times as fast as `ast.walk`."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(parent, field, ()):
            yield child
            yield from _all_statements(child)


def _defined_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    assigns = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
    return [node.id for node in names if isinstance(node.ctx, ast.Store)] if assigns else []


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


@cache
def _data_names(folder: Path) -> set[str]:
    """List the files and folders beside a module that are not code. It uses those that a string names."""
    return {
        path.name
        for path in folder.iterdir()
        if path.suffix != ".py" and path.name != "__pycache__" and not (path / "__init__.py").exists()
    }


def _contents(path: Path) -> Iterator[bytes]:
    return (file.read_bytes() for file in [path, *sorted(path.rglob("*"))] if file.is_file())
