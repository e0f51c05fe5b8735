"""The command line, and sweeps on Ray Tune and MLflow."""

from acton_platform.network import silence_telemetry

# Here, so that it precedes every import of Ray and MLflow in this package, in workers too.
silence_telemetry()
