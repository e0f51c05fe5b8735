import subprocess
import sys

import pandas as pd
import pytest

from acton.files import atomic_write, write_text
from acton.spreadsheets import to_csv
from support import ROOT


def test_the_platform_folder_does_not_shadow_the_standard_library():
    assert not (ROOT / "platform" / "__init__.py").exists()


def test_training_needs_only_the_libraries_of_a_bare_gpu_box():
    code = "import sys, acton.tokenizer, acton.methods.tan, acton.corpora.synthetic; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "torch" in loaded and not {"faiss", "ray", "mlflow", "ezc3d", "matplotlib", "typer"} & set(loaded)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_text(tmp_path / "file", "old")
    with pytest.raises(RuntimeError), atomic_write(tmp_path / "file") as draft:
        draft.write_text("half")
        raise RuntimeError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_names_are_inert_in_spreadsheets():
    assert to_csv(pd.DataFrame({"name": ["=1+1", "a"], "value": [-1, 2]})) == "name,value\n'=1+1,-1\na,2\n"
