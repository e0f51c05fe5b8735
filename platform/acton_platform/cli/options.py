"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Model = Annotated[str, Argument(help="A saved tokenizer, or a trial's MLflow run by its name, id or address.")]
Generator = Annotated[str, Argument(help="A model fitted with method=lac_generator, or the MLflow run of one.")]
Data = Annotated[
    list[str], Argument(help="A folder of motion files, one file or a dataset, and hints such as fps=30 layout=coco17.")
]
Inputs = Annotated[
    list[str], Argument(help="Motion files and folders, and hints such as fps=30 layout=coco17 person=0.")
]
Size = Annotated[int | None, Option(help="The lexicon's size. Default: the one nearest 100.")]
NamedSize = Annotated[int | None, Option(help="The lexicon's size. Default: that of --names, or the one nearest 100.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
TrackingUri = Annotated[
    str | None, Option(help="Where the runs are. Default: MLFLOW_TRACKING_URI, or else sqlite:///mlflow.db.")
]
MotionOut = Annotated[
    Path, Option(help="The result as .bvh, .glb, .npy, .npz or .csv, or beside its inputs as .gif or .mp4.")
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace a file that may be yours. An input or a model is never replaced.")
]
