"""How a sweep was asked for, as its runs and tables show it."""

import json
import os
import shlex
from dataclasses import asdict, dataclass
from textwrap import shorten

from acton_platform.sweep.config import Sweep
from acton_platform.tracking.connection import without_password

INVOCATION_VARIABLE = "ACTON_INVOCATION"
"""Tells a job what its submitter typed, since the job itself is given a file with the overrides worked in."""
NAMED_ANYWAY = {"data", "size"}
DECIDE_NO_RESULT = {"cpus", "gpus", "checkpoint_seconds", "out", "tracking_uri", "experiment"}
LONGEST_NAME = 250
"""MLflow's limit."""


@dataclass(frozen=True)
class Invocation:
    verb: str
    sweep: str
    overrides: list[str]

    @classmethod
    def of(cls, sweep: Sweep, verb: str = "sweep") -> Invocation:
        if submitted := os.environ.get(INVOCATION_VARIABLE):
            return cls(**json.loads(submitted))
        return cls(verb, sweep.asked_as, list(map(without_password, sweep.overrides)))

    def as_json(self) -> str:
        return json.dumps(asdict(self))

    @property
    def command(self) -> str:
        return shlex.join(["acton", self.verb, self.sweep, *self.overrides])

    @property
    def changes(self) -> str:
        """The overrides that tell this sweep from others of its name, data and size, in one order however typed."""
        unshown = NAMED_ANYWAY | DECIDE_NO_RESULT
        return " ".join(f"{key}={value}" for key, value in sorted(self._by_key.items()) if key not in unshown)

    def of_variant(self, variant: str) -> dict[str, str]:
        """The overrides of that variant alone, as they were typed."""
        prefix = f"variants.{variant}."
        return {key.removeprefix(prefix): value for key, value in self._by_key.items() if key.startswith(prefix)}

    @property
    def _by_key(self) -> dict[str, str]:
        return dict(override.split("=", 1) for override in self.overrides)


def with_changes(title: str, changes: str) -> str:
    return shorten(f"{title} with {changes}" if changes else title, LONGEST_NAME, placeholder=" ...")
