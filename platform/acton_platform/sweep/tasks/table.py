"""Every task that a variant can name."""

from acton_platform.sweep.tasks.base import Task
from acton_platform.sweep.tasks.counting import Counting
from acton_platform.sweep.tasks.detection import Detection
from acton_platform.sweep.tasks.genre import Genre
from acton_platform.sweep.tasks.lifting import Lifting
from acton_platform.sweep.tasks.pairs import Pairs
from acton_platform.sweep.tasks.phrases import Phrases
from acton_platform.sweep.tasks.recognition import Recognition
from acton_platform.sweep.tasks.retargeting import Retargeting
from acton_platform.sweep.tasks.retrieval import Retrieval
from acton_platform.sweep.tasks.segmentation import Segmentation
from acton_platform.sweep.tasks.steadiness import Steadiness
from acton_platform.sweep.tasks.tagging import Tagging

TASKS: dict[str, type[Task]] = {
    task.name: task
    for task in (
        Genre, Detection, Retargeting, Segmentation, Recognition, Retrieval, Phrases, Pairs, Steadiness, Lifting,
        Counting, Tagging,
    )
}  # fmt: skip
