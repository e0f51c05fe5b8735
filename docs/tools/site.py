"""Builds the manual as a site: `python -m docs.tools.site FOLDER`. A broken link or anchor fails the build."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
SOURCES = ("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "CITATION.cff", "LICENSE", "docs", "examples")
"""They keep their places, so that a link leads to the same page in the repository and on the site."""
CONFIG = "zensical.toml"


def build(out: Path, root: Path = ROOT) -> int:
    """Gives the generator's exit status. `out` is written only if that is 0."""
    with TemporaryDirectory() as folder:
        work = Path(folder)
        (work / "pages").mkdir()
        for name in SOURCES:
            (root / name).copy_into(work / "pages")
        (work / "pages/docs/tools" / CONFIG).move_into(work)
        status = subprocess.run([sys.executable, "-m", "zensical", "build", "--strict"], cwd=work).returncode
        if not status:
            shutil.copytree(work / "site", out, dirs_exist_ok=True)
        return status


if __name__ == "__main__":
    if failure := build(Path(sys.argv[1])):
        sys.exit(failure)
    print(f"To read it: python -m http.server --bind 127.0.0.1 --directory {sys.argv[1]}")
