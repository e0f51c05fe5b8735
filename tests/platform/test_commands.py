"""What holds for every command alike: help, completion, the kinds of model, and what may be overwritten."""

import os
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from typer.main import get_command
from typer.testing import CliRunner

import acton
from acton import ActonError
from acton.exports import write_segments
from acton.files import write_text
from acton_platform.cli import commands
from acton_platform.cli.app import app
from acton_platform.reporting.results_folder import replace_results
from support import ACTON, ROOT

STORED = ROOT / "tests" / "stored"
WITH_LEXICONS = [
    "tokenize {} data --out o.csv",
    "report {} data --out o.html",
    "lexicon {} data",
    "lexicon model data --against {}",
    "compose {} data --seconds 1 --out o.npy",
    "detect {} data --out o.csv",
    "usage {} data",
]
WITH_AN_ENCODER = [
    "search {} data/a.npy data --out o.csv",
    "align {} data/a.npy data/b.npy --out o.csv",
    "finetune {} data --out o",
    "fit data method=lac --generator {} --out o",
    "retarget {} data/a.npy --view 0 --out o.npy",
    "combine {} data/a.npy data/b.npy --out o.npy",
    "direction {} data/a.npy --out o.npy",
    "latents {} data --out o.png",
]
WRITING = [
    "inspect data --draw {}.png",
    *(f"tokenize model data/a.npy --out {{}}.{suffix}" for suffix in ("csv", "json", "parquet", "eaf", "npy")),
    "report model data --out {}.html",
    "lexicon model data --out {}.csv",
    "search model data/a.npy data --out {}.csv",
    "align model data/a.npy data/b.npy --out {}.csv",
    "align model data/a.npy data/b.npy --out o.csv --animation {}.gif",
    *(f"compose model data --seconds 1 --out {{}}.{suffix}" for suffix in ("npy", "bvh", "gif")),
    "compose model data --seconds 1 --out o.npy --parts {}.csv",
    "usage model data --out {}.csv",
    "detect model data --out {}.csv",
    "segment tuned data --out {}.csv",
    "retarget gen data/a.npy --view 0 --out {}.gif",
    "combine gen data/a.npy data/b.npy --out {}.npy",
    "direction gen data/a.npy --out {}.bvh",
    "latents gen data --out {}.svg",
    "compare --out {}.md",
]


def run(command):
    return CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)


def assert_refused(command, message):
    before = {path: path.stat().st_mtime_ns for path in Path().rglob("*")}
    with pytest.raises(ActonError, match=message):
        run(command)
    assert {path: path.stat().st_mtime_ns for path in Path().rglob("*")} == before


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, stored in {"model": "v1/raw", "gen": "v1/lac_generator", "tuned": "segmenter_v1"}.items():
        shutil.copytree(STORED / stored, name)
    Path("data").mkdir()
    Path("data/corpus.yaml").write_text("{fps: 30, layout: coco17, units: m, up: y}")
    for name in "ab":
        shutil.copy(STORED / "generated_dance.npy", f"data/{name}.npy")


def test_help_lists_every_command_and_imports_nothing_heavy():
    code = "import sys, acton_platform.cli.app as c; c.app(['--help'], standalone_mode=False); print(*sys.modules)"
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    modules = [module.name for module in pkgutil.iter_modules(commands.__path__) if module.name != "_examples"]
    assert sorted(re.findall(r"^  (\w+)  ", printed, re.M)) == modules
    assert not {"numpy", "pandas", "torch", "omegaconf", "rich"} & set(printed.split())


def test_the_shell_completes_commands_and_options():
    for line, expected in {"acton se": ["search", "segment"], "acton fit --tr": ["--tracking-uri"]}.items():
        variables = {"_ACTON_COMPLETE": "complete_bash", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        assert CliRunner().invoke(app, prog_name="acton", env=variables).stdout.split() == expected


def test_commands_that_load_a_model_or_write_a_file_share_their_options():
    for name, command in get_command(app).commands.items():
        options = {parameter.name for parameter in command.params}
        assert not {"model", "generator"} & options or {"device", "tracking_uri"} <= options, name
        assert not {"out", "draw"} & options or "overwrite" in options, name


def test_a_model_of_the_wrong_kind_is_named():
    replace(acton.Tokenizer.load("model"), lexicons={}).save("encoder")
    for command in WITH_LEXICONS:
        assert_refused(command.format("encoder"), "^encoder: this model has no lexicons")
    for command in WITH_LEXICONS + WITH_AN_ENCODER:
        assert_refused(command.format("tuned"), "^tuned: this is a segmenter")
    assert_refused("segment model data --out o.csv", "^model: not a saved segmenter, but a tokenizer")
    assert_refused("fit data method=lac --generator model --out o", "^model: this model is not a generator")
    for command in WITH_AN_ENCODER[:2]:
        assert run(f"{command.format('encoder')} --overwrite").exit_code == 0


@pytest.mark.parametrize("command", WRITING)
def test_somebody_elses_file_and_any_model_are_left_alone(command):
    theirs = Path("theirs" + re.search(r"{}(\S+)", command)[1])
    theirs.write_text("a year's work")
    assert_refused(command.format("theirs"), f"^{theirs}: it exists.* --overwrite")
    for model in ("gen", "tuned"):
        assert_refused(command.format(f"{model}/new") + " --overwrite", "inside the model")
    assert_refused(command.format(f"{theirs}/new"), f"{theirs} is a file, not a folder")


def test_a_folder_of_results_or_a_model_replaces_nothing_else():
    for name in ("results.csv", "figure5_actons.svg"):
        Path(name).write_text("mine")
    assert_refused("sweep table2 out=results.csv --dry-run", "results.csv: this is a file")
    assert_refused("report model data --out o.html --figures .", "figure5_actons.svg: it exists")
    assert_refused("fit data method=lac --generator gen --out gen --overwrite", "this is an input")
    assert_refused("fit method=raw data --out model/new", "inside the model")
    assert_refused("finetune model data --out tuned/new", "inside the model")


@pytest.mark.parametrize(
    "command", [command for command in WRITING if not re.match("usage|detect|latents|compare|.*gif", command)]
)
def test_a_command_replaces_what_it_wrote_until_one_byte_changes(command):
    out, command = Path("mine" + re.search(r"{}(\S+)", command)[1]), command.format("mine")
    assert run(command).exit_code == 0
    os.utime(out, (1e9, 1e9))  # as after a backup is restored
    assert run(command).exit_code == 0
    status, edited = out.stat(), out.read_bytes()[:-1] + b"?"
    out.write_bytes(edited)
    os.utime(out, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert_refused(command, "--overwrite")


def test_a_table_with_a_column_added_is_replaced_only_when_asked_also_in_the_corpus_folder():
    command = "tokenize model data --out data/tokens.csv"
    run(command)
    written = Path("data/tokens.csv").read_text()
    Path("data/tokens.csv").write_text(written.replace("\n", ",note\n"))
    assert_refused(command, "add --overwrite")
    assert run(f"{command} --overwrite").exit_code == 0 and Path("data/tokens.csv").read_text() == written


def test_a_file_that_is_edited_while_the_command_works_is_kept(monkeypatch):
    transcript = acton.Tokenizer.transcript
    monkeypatch.setattr(
        acton.Tokenizer, "transcript", lambda *given: Path("o.csv").write_text("mine") and transcript(*given)
    )
    done = run("tokenize model data/a.npy --out o.csv")
    assert done.exit_code == 1 and "add --overwrite" in done.stderr
    assert Path("o.csv").read_text() == "mine"


@pytest.mark.parametrize("source", ["data", "data/a.npy"])
@pytest.mark.parametrize("own", ["Segments.CSV", "index.csv", "corpus.yaml", "a.npy", "b.npy"])
def test_a_corpus_keeps_its_own_files_however_they_are_reached(source, own):
    Path("data/Segments.CSV").write_text("name,start,end,label\na,0,9,walk\n")
    Path("data/index.csv").write_text("name,file\na,a.npy\nb,b.npy\n")
    Path("soft.csv").symlink_to(f"data/{own}")
    Path("hard.csv").hardlink_to(f"data/{own}")
    Path("door").symlink_to("data")
    ways = ["soft.csv"] + ["hard.csv"] * ((source, own) != ("data/a.npy", "b.npy"))
    if own != "corpus.yaml":
        ways += [f"data/{own}", f"door/{own}", f"model/../data/{own}"]
    if own.lower().endswith(".csv"):
        ways += [f"data/{own.swapcase()}"]
    for out in ways:
        cause = "corpus|an input|true labels|needs a file|one .csv file"
        assert_refused(f"tokenize model {source} --out {out} --overwrite", cause)
        assert_refused(f"segment tuned {source} --out {out} --overwrite", cause)


def test_labels_are_kept_where_the_corpus_only_links_to_them_and_in_a_corpus_that_is_no_input():
    shutil.copytree("data", "other")
    for labels in ("labels.csv", "other/segments.csv"):
        Path(labels).write_text("name,start,end,label\na,0,9,walk\n")
    Path("data/segments.csv").symlink_to("../labels.csv")
    for out in ("labels.csv", "other/segments.csv", "other/b.npy"):
        assert_refused(f"tokenize model data/a.npy --out {out} --overwrite", "corpus")
    tokens = acton.Tokenizer.load("model").tokenize(acton.load("data/a.npy"))
    for out in ("data/segments.csv", "other/segments.csv"):
        with pytest.raises(ActonError, match="corpus's own files"):
            write_segments(tokens, out)
        assert Path(out).read_text().endswith("walk\n")
    for _ in range(2):  # outside a corpus, it is a name like any other
        write_segments(tokens, "elsewhere/segments.csv")
        assert run("tokenize model data/a.npy --out elsewhere/segments.csv").exit_code == 0


def test_a_dataset_keeps_its_annotations():
    Path("aist/keypoints3d").mkdir(parents=True)
    Path("aist/ignore_list.txt").write_text("gBR_sBM_cAll_d04_mBR0_ch01")
    Path("o.csv").symlink_to("aist/ignore_list.txt")
    assert_refused("segment tuned aist --out o.csv --overwrite", "corpus's own files")


def test_a_pipe_is_not_replaced():
    os.mkfifo("o.csv")
    assert_refused("tokenize model data --out o.csv --overwrite", "a device or a pipe")


def test_a_sweep_moves_aside_whatever_results_it_would_replace(capsys):
    def contents(folder):
        return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}

    def publish(files):
        shutil.rmtree("new", ignore_errors=True)
        for name, text in files.items():
            write_text(Path("new", name), text)
        replace_results(Path("new"), Path("out"))
        assert contents(Path("out")) == files | {"notes.txt": "mine"}
        moved_to = capsys.readouterr().out.partition("moved to ")[2].strip()
        return contents(Path(moved_to)) if moved_to else None

    write_text(Path("out/notes.txt"), "mine")
    first = {"results.csv": "1", "tables.md": "same", "old_against_k.png": "1"}
    second = {"results.csv": "2", "tables.md": "same"}
    assert [publish(first), publish(first), publish(second)] == [None, None, first]
    Path("out/results.csv").write_text("edited")
    assert publish(second) == second | {"results.csv": "edited"}
    assert sorted(path.read_text() for path in Path("out/earlier").glob("*/results.csv")) == ["1", "edited"]


@pytest.mark.parametrize(
    ("redirection", "cause"), [(">/dev/full", "No space left on device"), (">&-", "it is closed"), ("", "Broken pipe")]
)
def test_a_full_or_closed_stdout_gets_one_line(redirection, cause):
    if "full" in redirection and not Path("/dev/full").exists():
        pytest.skip("needs /dev/full")
    reading, writing = os.pipe()
    os.close(reading)
    for words in (["--help"], ["cache"]):
        command = f"{shlex.join([*ACTON, *words])} {redirection}"
        done = subprocess.run(command, shell=True, stdout=writing, stderr=subprocess.PIPE, text=True)
        assert (done.returncode, done.stderr) == (1, f"standard output: {cause}.\n")
    os.close(writing)
