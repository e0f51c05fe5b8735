"""Sending sweeps to a Ray cluster, and a cluster on this machine to try it on."""
