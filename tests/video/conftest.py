import pytest

import acton
from benchmarks.videos import make_video


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("videos")


@pytest.fixture(scope="session")
def squat(clips, folder):
    """One second of going down, at 640 x 360 and 30 fps."""
    return make_video(folder / "squat.mp4", "-ss 1.5 -t 1 -i", clips / "two_squats.mp4", "-vf scale=640:360 -crf 15")


@pytest.fixture(scope="session")
def squatter(squat):
    return acton.load(squat)
