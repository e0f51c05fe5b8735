"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

Model = Annotated[str, Argument(help="A saved tokenizer, or an MLflow run as ID or runs:/ID.")]
Data = Annotated[
    list[str], Argument(help="A folder of motion files, one file or a dataset, and hints such as fps=30 layout=coco17.")
]
Size = Annotated[int | None, Option(help="The lexicon's size. Default: the one nearest 100.")]
Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
TrackingUri = Annotated[
    str | None, Option(help="Where the runs are. Default: MLFLOW_TRACKING_URI, or else sqlite:///mlflow.db.")
]
