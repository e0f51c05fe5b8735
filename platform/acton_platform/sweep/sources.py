"""Which code a stage runs: its modules and all that they import, short of third-party libraries."""

import ast
import hashlib
import site
import subprocess
import sysconfig
from collections.abc import Iterator
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec, resolve_name
from pathlib import Path

_LIBRARY_FOLDERS = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]


@cache
def code_fingerprint(*modules: str) -> str:
    """Comments, formatting and where the files lie make no difference."""
    own_packages = frozenset({"acton", *(module.partition(".")[0] for module in modules)})
    sources, pending = {}, list(modules)
    while pending:
        module = pending.pop()
        if module not in sources and (path := _file_of(module, own_packages)):
            sources[module], imported = _parsed(module, path)
            pending += imported
    return hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()[:16]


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
    in_a_library = found and any(found.is_relative_to(folder) for folder in _LIBRARY_FOLDERS)
    return found if package in own_packages or not in_a_library else None


@cache
def _parsed(module: str, path: Path) -> tuple[str, list[str]]:
    tree = ast.parse(path.read_bytes())
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    return ast.unparse(tree), list(_imports(tree, package))


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def code_version() -> str:
    """For people: the release, and the commit of a checkout. Stage keys don't depend on it."""
    try:
        release = version("acton")
    except PackageNotFoundError:  # a job that brought the sources with it
        release = "uninstalled"
    checkout = Path(__file__).parents[3]
    if not (checkout / ".git").exists():
        return release
    try:
        described = subprocess.run(["git", "describe", "--always", "--dirty"], cwd=checkout, capture_output=True)
    except OSError:
        return release
    return f"{release}+{described.stdout.decode().strip()}"
