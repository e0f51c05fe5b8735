"""The stages that follow a trial's scores: its tasks, and its report."""

import hashlib
from dataclasses import asdict, dataclass, field
from functools import cache

from acton.corpora.corpus import Corpus
from acton.evaluation.protocols import Split
from acton.recipe import Recipe
from acton.settings import Settings, merged, require, typed
from acton.tasks.detection.experiment import DetectionConfig, check_segments
from acton.tasks.genre.config import PRESETS, GenreConfig
from acton.tasks.genre.experiment import genre_parts
from acton_platform.sweep.sources import source_files
from acton_platform.sweep.stages import Stage, digest
from acton_platform.tracking.scores import DETECTION, GENRE, GENRE_SKELETONS

REPORT = "report"
TASK_KEYS = ("tasks", GENRE, DETECTION)
REPORT_MODULE = "acton.report.page"


@dataclass(kw_only=True)
class TasksConfig:
    tasks: list[str] = field(default_factory=list)
    genre: GenreConfig = field(default_factory=GenreConfig)
    detection: DetectionConfig = field(default_factory=DetectionConfig)

    def __post_init__(self) -> None:
        for task in self.tasks:
            require(task in (GENRE, DETECTION), f"tasks: there is no {task}; expected {GENRE} or {DETECTION}.")

    @classmethod
    def resolve(cls, settings: Settings, recipe: Recipe) -> "TasksConfig":
        preset, sizes = dict(PRESETS[recipe.size]), recipe.lexicon.sizes
        preset["sizes"] = [size for size in preset.get("sizes", []) if size in sizes] or None
        asked = {key: settings[key] for key in TASK_KEYS if key in settings}
        config = typed(cls, merged({GENRE: preset}, asked))
        config.genre.sizes = sorted(set(config.genre.sizes or sizes))
        lacking = [size for size in config.genre.sizes if size not in sizes]
        require(not lacking or GENRE not in config.tasks, f"genre.sizes: lexicon.sizes lacks {lacking}.")
        return config

    def stages(self, recipe: Recipe, corpus: Corpus, split: Split, scored: str, lexicons: Stage) -> list[Stage]:
        """`scored` is a fingerprint of the corpus with its labels, and of the split."""
        stages, fold = [], split.folds[0]
        if GENRE in self.tasks:
            genre_parts(corpus.name, fold)
            modules, settings = ("acton.tasks.genre.experiment",), asdict(self.genre)
            with_skeletons, stride = settings.pop("skeletons"), settings.pop("stride")
            stages.append(Stage.of(GENRE, settings, scored, modules, lexicons))
            if with_skeletons:  # it reads no tokens, so it has nothing upstream
                seen = {"body": recipe.body, "rate": recipe.rate, "dims": recipe.dims, "seed": recipe.seed}
                stages.append(
                    Stage.of(GENRE_SKELETONS, settings | seen | {"stride": stride, "sizes": None}, scored, modules)
                )
        if DETECTION in self.tasks:
            check_segments(corpus.name, fold)
            modules = ("acton.tasks.detection.experiment",)
            stages.append(Stage.of(DETECTION, asdict(self.detection), scored, modules, lexicons))
        return stages


def report_stage(data: str, scores: Stage) -> Stage:
    """It follows the scores, which choose its lexicon."""
    return Stage.of(REPORT, {"assets": _report_assets()}, data, (REPORT_MODULE,), scores)


@cache
def _report_assets() -> str:
    folder = source_files(REPORT_MODULE)[REPORT_MODULE].with_name("assets")
    files = sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return digest([(path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in files])
