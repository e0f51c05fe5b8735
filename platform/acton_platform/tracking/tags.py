"""The tags by which runs are found. They are a stored format: add to them, but rename none."""

SWEEP = "acton.sweep"
"""On a parent run: a key of the sweep's name and trials."""
TRIAL = "acton.trial"
"""On a child run: the key of its last stage."""
VARIANT = "acton.variant"
DATA = "acton.data_fingerprint"
DATA_NAME = "acton.data"
SPLIT = "acton.split_fingerprint"
SPLIT_NAME = "acton.split"
CODE_VERSION = "acton.code_version"
DEVICE = "acton.device"
ERROR = "acton.error"
PARENT = "mlflow.parentRunId"


def done(stage_kind: str) -> str:
    """Set to the stage's key once its artifacts are stored."""
    return f"acton.done.{stage_kind}"
