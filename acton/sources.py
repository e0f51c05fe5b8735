"""Which code a stage or an encoder runs: its modules and all that they import, short of third-party libraries."""

import ast
import hashlib
import site
import sys
import sysconfig
from collections.abc import Collection, Iterator
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path

_LIBRARY_FOLDERS = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
PLUMBING = frozenset(
    f"acton.{name}"
    for name in (
        *("arguments", "caches", "display", "drafts", "errors", "files"),
        *("notices", "parallel", "process", "readers.rigged", "receipts", "settings", "sources"),
    )
)
"""These modules decide no result. They report, store, or check settings whose values are hashed themselves.
No method reads a recording's rig."""


@cache
def code_fingerprint(*modules: str, without: tuple[str, ...] = ()) -> str:
    """Docstrings, comments, formatting and where the files lie make no difference, and nor does `PLUMBING`."""
    files = source_files(*modules, without=PLUMBING.union(without))
    sources = [(module, _parsed(module, path)[0]) for module, path in sorted(files.items())]
    return hashlib.sha256(repr(sources).encode()).hexdigest()[:16]


def source_files(*modules: str, without: Collection[str] = ()) -> dict[str, Path]:
    """By module. Those in `without` are left out, with whatever only they import."""
    own_packages = frozenset({"acton", *(module.partition(".")[0] for module in modules)})
    files, pending = {}, list(modules)
    while pending:
        module = pending.pop()
        if module not in files and module not in without and (path := _file_of(module, own_packages)):
            files[module] = path
            pending += _parsed(module, path)[1]
            if not module.startswith("acton."):  # a user's package runs its __init__.py too; ours do nothing
                pending += filter(None, [module.rpartition(".")[0]])
    return files


@cache
def _file_of(module: str, own_packages: frozenset[str]) -> Path | None:
    package, *parts = module.split(".")
    spec = find_spec(package) if package != "__main__" else None
    if spec is None:
        return None
    folders = spec.submodule_search_locations or []
    paths = [Path(folder, *parts) for folder in folders]
    candidates = [file for path in paths for file in (path / "__init__.py", path.with_suffix(".py"))]
    if not parts:
        candidates = [Path(spec.origin or "")]
    found = next((file for file in candidates if file.suffix == ".py" and file.is_file()), None)
    return found if found and (package in own_packages or not any(map(_holds_libraries, found.parents))) else None


@cache
def _holds_libraries(folder: Path) -> bool:
    """Libraries also come through PYTHONPATH or a .pth file, as with a cluster's environment modules."""
    return str(folder) in _LIBRARY_FOLDERS or (str(folder) in sys.path and any(folder.glob("*.dist-info")))


@cache
def _parsed(module: str, path: Path) -> tuple[str, list[str]]:
    tree = ast.parse(path.read_bytes())
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    nodes = list(ast.walk(tree))
    for node in nodes:
        for field in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, field, None), list):
                block[:] = [statement for statement in block if not _is_docstring(statement)]
    return ast.unparse(tree), list(_imports(nodes, package))


def _is_docstring(statement: ast.stmt) -> bool:
    """Also one that stands below a constant or a field."""
    match statement:
        case ast.Expr(ast.Constant(str())):
            return True
    return False


def _imports(nodes: list[ast.AST], package: str) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
