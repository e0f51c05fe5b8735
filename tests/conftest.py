import os
from importlib.util import find_spec

import pytest
from hypothesis import settings

import acton
import acton_platform  # noqa: F401 (turns telemetry off before any test imports Ray or MLflow)
from acton.process import tune_process
from acton.video import weights
from support import SHARED, require_program, small_corpus, write_corpus_folder

FETCHED_POSE_MODEL = weights.model_folder()  # before the tests get a cache of their own
tune_process()
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    os.environ["ACTON_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    for name in ("MLFLOW_TRACKING_URI", "RAY_ADDRESS"):
        os.environ.pop(name, None)


@pytest.fixture(scope="session")
def shared():
    """CI is given the folder, so there a test that can't find it fails."""
    if not (SHARED / "data").is_dir():
        (pytest.fail if os.environ.get("CI") and SHARED.is_dir() else pytest.skip)(
            f"needs real data, and {SHARED} (ACTON_SHARED) has none"
        )
    return SHARED


@pytest.fixture(scope="session")
def pose_model(private_environment):
    """The user's copy, which is also put in the tests' cache. CI fetches one, so there a missing one is a failure."""
    if not (FETCHED_POSE_MODEL.is_dir() and find_spec("av") and find_spec("ai_edge_litert")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs acton[video], and `acton fetch pose-model`")
    require_program("ffmpeg")  # which makes the tests' videos
    weights.fetch_pose_model(str(FETCHED_POSE_MODEL))
    return FETCHED_POSE_MODEL


@pytest.fixture(scope="session")
def clips(shared, pose_model):
    return shared / "data" / "video"


@pytest.fixture(scope="session")
def corpus():
    return small_corpus()


@pytest.fixture(scope="session")
def corpus_folder(corpus, tmp_path_factory):
    return write_corpus_folder(corpus, tmp_path_factory.mktemp("data") / "dances")


@pytest.fixture(scope="session")
def tokenizer(corpus):
    return acton.Tokenizer.fit(corpus, method="tan", size="tiny", device="cpu", lexicon={"sizes": [10, 25]})


def pytest_collection_modifyitems(items):
    """The slowest files first, so that neither of the two processes is left to run them alone."""
    items.sort(key=lambda item: (item.path.name != "test_whole_sweeps.py", item.path.parent.name != "platform"))
