"""Action detection: labels learned from a few recordings' actons, and found in the others."""
