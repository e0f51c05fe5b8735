"""Where a test replaces part of torch, it stands in for a card or a driver, with the words of torch's own errors."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
import torch
from torch.overrides import TorchFunctionMode

from acton import ActonError
from acton.fitting import begin_fit
from acton.hardware import CPU, auto_precision_as, autocast, is_crowded, pick_device
from acton.networks.transformer import Transformer, TransformerConfig
from acton.recipe import Recipe
from support import DEVICES, ROOT, require_program

OLD_DRIVER = RuntimeError("The NVIDIA driver on your system is too old (found version 12040). Please update your GPU")
OLD_CARD = torch.AcceleratorError("CUDA error: no kernel image is available for execution on the device\nSearch for")


class FailingCard(TorchFunctionMode):
    def __init__(self, error):
        super().__init__()
        self.error = error

    def __torch_function__(self, function, types, args=(), kwargs=None):
        if str((kwargs or {}).get("device")).startswith("cuda"):
            raise self.error
        return function(*args, **kwargs or {})


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (OLD_DRIVER, "its driver is too old for this torch; update the driver, or .*make install TORCH=cu126"),
        (OLD_CARD, "this torch has no kernels for that card; .*make install TORCH=cu126"),
        (RuntimeError("CUDA error: uncorrectable ECC error encountered\nSearch for"), 'ECC error encountered"'),
    ],
)
def test_a_card_that_is_counted_but_runs_no_kernel_is_named_with_its_remedy(error, message, monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    with FailingCard(error):
        assert pick_device("auto") == CPU
        with pytest.raises(ActonError, match=f"^device=cuda: .*{message}") as refusal:
            pick_device("cuda")
    assert caplog.messages == [str(refusal.value).replace("device=cuda", "Using the CPU, not the GPU")]


@pytest.mark.parametrize("device", DEVICES)
def test_a_device_that_works_is_taken_in_silence(device, caplog):
    assert pick_device(device).type == device and not caplog.messages


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_cuda_card_without_room_is_told_from_a_broken_one():
    with pytest.raises(torch.OutOfMemoryError) as error:
        torch.empty(1 << 42, device="cuda")
    assert is_crowded(error.value) and pick_device("auto").type == "cuda"


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_auto_can_be_held_to_a_precision_whatever_the_device_prefers(device, precision):
    ones = torch.ones(2, 2, device=device)
    with auto_precision_as(precision):
        with autocast(ones.device):
            assert (ones @ ones).dtype == getattr(torch, precision)
        with autocast(ones.device, "float32"):
            assert (ones @ ones).dtype == torch.float32


@pytest.mark.parametrize("device", DEVICES)
def test_attention_never_goes_to_cudnn(device):
    allowed = []

    class Watch(TorchFunctionMode):
        def __torch_function__(self, function, types, args=(), kwargs=None):
            if function is torch.nn.functional.scaled_dot_product_attention:
                allowed.append(torch.backends.cuda.cudnn_sdp_enabled())
            return function(*args, **kwargs or {})

    encoder = Transformer(6, TransformerConfig(width=32, heads=4, feed_forward=48)).to(device).eval()
    with Watch(), torch.no_grad(), torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
        encoder(torch.ones(1, 20, 6, device=device))
    assert allowed == [False] * 3 and torch.backends.cuda.cudnn_sdp_enabled()


@pytest.mark.parametrize("device", DEVICES)
def test_the_seed_alone_decides_what_prepare_draws(corpus, device):
    def prepared(seed, callers_seed):
        torch.manual_seed(callers_seed)
        recipe = Recipe.resolve({"size": "tiny", "seed": seed})
        method = begin_fit(recipe, corpus.training_takes()[:4], torch.device(device), {})[0]
        return torch.cat([values.flatten().float().abs() for values in method.state_dict().values()])

    first = prepared(0, 1)
    again, other = (prepared(0, 2) - first).norm(), (prepared(1, 1) - first).norm()
    assert again < other / 100


def test_the_install_remembers_its_build_of_torch_and_changes_it_when_asked(tmp_path):
    def install(*words):
        plain = {key: value for key, value in os.environ.items() if not key.startswith(("MAKE", "TORCH"))}
        command = [require_program("make"), "--dry-run", "install", *words]
        return subprocess.run(command, cwd=tmp_path, env=plain, capture_output=True, text=True)

    for name in ("Makefile", "pyproject.toml", "constraints.txt", ".python-version"):
        shutil.copy(ROOT / name, tmp_path)
    assert "torch" not in install().stdout
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv/.installed").write_text("cpu\n")
    assert "pip" not in install().stdout + install("TORCH=cpu").stdout
    commands = install("TORCH=cu126").stdout
    assert "pip uninstall" in commands and "/cu126 torch==" in commands and "+cu126\necho cu126 >" in commands
    assert "expected cpu, or a CUDA build" in install("TORCH=12.6").stderr


def test_the_pins_admit_a_torch_with_other_cuda_libraries(tmp_path):
    [version] = [line[7:] for line in (ROOT / "constraints.txt").read_text().split() if line.startswith("torch==")]
    libraries = dict.fromkeys(["cuda_toolkit", "cuda_bindings", "nvidia_cublas_cu12", "triton"], "12.6")
    for name, its_version in (libraries | {"torch": f"{version}+cu126"}).items():
        needs = "".join(f"Requires-Dist: {library}==12.6\n" for library in libraries if name == "torch")
        with zipfile.ZipFile(tmp_path / f"{name}-{its_version}-py3-none-any.whl", "w") as wheel:
            info = f"{name}-{its_version}.dist-info"
            wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {its_version}\n{needs}")
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\n")
    pip = [sys.executable, "-m", "pip", "--isolated", "install", "--dry-run", "--ignore-installed", "--no-index"]
    pip += ["--disable-pip-version-check", "--find-links", tmp_path, "--constraint", ROOT / "constraints.txt"]
    subprocess.run([*pip, f"torch=={version}+cu126"], check=True)
