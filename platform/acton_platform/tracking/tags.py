"""The tags by which runs are found. They are a stored format: add to them, but rename none."""

SWEEP = "acton.sweep"
"""On a parent run: a key of the sweep's name and trials."""
SWEEP_NAME = "acton.sweep_name"
COMMAND = "acton.command"
"""On a parent run: the command that last ran it."""
OVERRIDES = "acton.overrides"
"""On a parent run: those of that command's overrides that decide results, besides its data and size."""
LAST_RUN = "acton.last_run"
"""On a parent run: when that command began, in milliseconds since 1970."""
IDLE = "acton.idle_milliseconds"
"""On a run that was reopened: the time between its attempts, which its Duration leaves out."""
SUBMISSION = "acton.submission"
"""On a parent run: the last Ray job that `acton submit` ran it in."""
TRIAL = "acton.trial"
"""On a child run: the key of its scores, or without tokens its training, and of any stages after them."""
TRAINING = "acton.training"
"""On a child run that began to train: that stage's key, by which another run finds its checkpoints."""
RESUMED_FROM = "acton.resumed_from_step"
VARIANT = "acton.variant"
DATA = "acton.data_fingerprint"
DATA_NAME = "acton.data"
ENCODER_DATA = "acton.encoder_data_fingerprint"
"""Of the corpus that the encoder trained on."""
PROTOCOL = "acton.protocol"
RECORDINGS = "acton.recordings"
SPLIT = "acton.split_fingerprint"
SPLIT_NAME = "acton.split"
CODE_VERSION = "acton.code_version"
CODE = "acton.code_fingerprint"
"""Of the source files that a trial ran, and the settings of the variants that it needed."""
DEVICE = "acton.device"
NODE = "acton.node"
GPUS = "acton.gpus"
STOPPED_BY = "acton.stopped_by"
"""A key of the search that stopped this trial early."""
CORPUS = "acton.corpus"
"""On a run that stores a corpus: its fingerprint."""
ERROR = "acton.error"
PARENT = "mlflow.parentRunId"
SOURCE, SOURCE_TYPE = "mlflow.source.name", "mlflow.source.type"
DESCRIPTION = "mlflow.note.content"
OWN_DESCRIPTION = "mlflow.note.acton"
"""The part of the description that acton wrote. With this prefix, the UI doesn't list it among the tags."""


def hardware(request: str) -> str:
    """On a parent run: the device and precision of its trials, for a key of what the sweep asked for."""
    return f"acton.hardware.{request}"


def sample(number: int) -> str:
    """On a parent run: the settings that Optuna drew, as JSON."""
    return f"acton.sample.{number}"


def of_task(tag: str, task: str) -> str:
    """TRAINING or RESUMED_FROM, for a task's own training. With no task, for the encoder's."""
    return f"{tag}.{task}" if task else tag


def done(stage_kind: str) -> str:
    """Set to the stage's key once its artifacts are stored."""
    return f"acton.done.{stage_kind}"
