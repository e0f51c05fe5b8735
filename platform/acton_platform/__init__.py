"""The command line, and sweeps on Ray Tune and MLflow."""
