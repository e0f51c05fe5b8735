"""Sweeps on other people's machines. Lists of `Card`s stand in for GPUs."""

import os

import pytest
import torch

from acton import ActonError
from acton_platform.cluster.addresses import dashboard_address
from acton_platform.cluster.local import free_port
from acton_platform.sweep import ray_session
from acton_platform.sweep.config import load_sweep
from acton_platform.sweep.devices import Card, hide_faulty, local_cards
from acton_platform.sweep.hardware_choice import choose_hardware
from acton_platform.sweep.plan import Planner
from acton_platform.tracking.connection import database_path, database_uri, resolve_uri
from acton_platform.tracking.run_store import RunStore

NEW, OLD, FAULTY = Card(None, "bfloat16"), Card(None, "float32"), Card("its driver is too old", "float32")


@pytest.fixture(scope="module")
def run_store(tmp_path_factory):
    return RunStore.open(database_uri(tmp_path_factory.mktemp("hardware") / "mlflow.db"), "acton")


@pytest.fixture
def choose(run_store, monkeypatch, request):
    """As a sweep does on a machine with these cards. Each test has data of its own."""

    def choose(cards, *words):
        monkeypatch.setattr(ray_session, "local_cards", lambda: cards)
        sweep = load_sweep("table2", [f"tracking_uri={run_store.uri}", *words])
        hardware = choose_hardware(ray_session.RaySession(), sweep, request.node.name, dry_run=False)
        run_store.create("parent", hardware.tags, {})
        return hardware

    return choose


def test_a_card_that_runs_no_kernel_does_not_make_a_sweep_full_size(choose, capsys):
    assert choose([FAULTY]).size == "small"
    assert capsys.readouterr().err == "table2: running on CPUs, since the GPU can't be used: its driver is too old.\n"
    with pytest.raises(ActonError, match=r"gpus=0\.5: the GPU can't be used: its driver is too old\. gpus=0 runs"):
        choose([FAULTY], "gpus=0.5")


def test_a_sweep_that_began_on_a_gpu_keeps_its_device_size_and_precision(choose):
    first = choose([NEW, FAULTY])
    assert (first.gpus, first.size, first.precision) == (1, "paper", "bfloat16")
    assert choose([OLD]) == first
    with pytest.raises(ActonError, match="table2 ran on a GPU before, but now no node has a GPU"):
        choose([])
    assert choose([], "gpus=0").size == "small"
    assert choose([NEW]) == first


def test_a_sweep_that_began_on_cpus_stays_there_until_asked(choose, capsys):
    first = choose([])
    assert choose([NEW]) == first and "as it did before. gpus=1 runs it on GPUs" in capsys.readouterr().err
    asked = choose([NEW, OLD], "gpus=1")
    assert (asked.size, asked.precision) == ("paper", "float32")


def test_trials_see_only_the_cards_that_work(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,5,7")
    hide_faulty([NEW, FAULTY, OLD])
    assert os.environ["CUDA_VISIBLE_DEVICES"] == "2,7"


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_this_machines_cuda_cards_pass_the_probe():
    assert [card.fault for card in local_cards()] == [None] * torch.cuda.device_count()


@pytest.mark.parametrize(
    ("words", "changed"),
    [
        (["only=[tan]"], ["train", "lexicons", "scores"]),
        (["only=[tan]", "train.precision=float32"], []),
        (["only=[tan]", "train.precision=float32", "model.encoding_precision=auto"], ["lexicons", "scores"]),
        (["only=[raw]"], []),
        (["only=[tan]", "train.precision=float32", "tasks=[segmentation]"], ["segmentation"]),
    ],
)
def test_a_stages_key_holds_the_precision_that_auto_resolved_to(corpus, words, changed):
    sweep = load_sweep("table3", words)
    one, other = (Planner(sweep, corpus, "tiny", precision).trials()[0] for precision in ("float32", "bfloat16"))
    assert [
        ours.kind for ours, theirs in zip(one.stages, other.stages, strict=True) if ours.key != theirs.key
    ] == changed
    assert other.settings.get("auto_precision") == ("bfloat16" if changed else None)


@pytest.mark.parametrize("name", ["007", "no", "take #2", "1e3", "2024_01", "12:30", "[old] takes", "a: b", "~"])
def test_names_are_taken_as_they_are_written(name):
    words = [f"{key}={name}" for key in ("data", "out", "experiment", "variants.tan.encoder_data")]
    config = load_sweep("table2", words).config
    assert [config.data, config.out, config.experiment, config.variants["tan"]["encoder_data"]] == [name] * 4


def test_so_are_those_in_a_list_or_a_file(tmp_path):
    assert load_sweep("table2", ["encoder_data=[007,no]"]).shared["encoder_data"] == ["007", "no"]
    (tmp_path / "a.yaml").write_text(
        "data: 007\nout:\nreport: no\nvariants: {data: {encoder_data: [no, 1_0], rate: 9}}"
    )
    config = load_sweep(str(tmp_path / "a.yaml"), []).config
    assert (config.data, config.out, config.report) == ("007", None, False)
    assert config.variants == {"data": {"encoder_data": ["no", "1_0"], "rate": 9}}


@pytest.mark.parametrize("name", ["a%20b", "why?", "100% #1"])
def test_a_database_lies_in_the_folder_that_it_was_named_in(name, tmp_path, monkeypatch):
    (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / name)
    uri = resolve_uri(None)
    assert database_path(uri) == tmp_path / name / "mlflow.db" and resolve_uri(uri) == uri


@pytest.mark.parametrize(
    ("address", "message"),
    [("127.0.0.1:{}", "no Ray head answers"), ("http://127.0.0.1:{}", "no Ray dashboard"), ("head", "expected http")],
)
def test_a_wrong_address_is_refused_at_once(address, message):
    with pytest.raises(ActonError, match=message):
        dashboard_address(address.format(free_port()), {})
