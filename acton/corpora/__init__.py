"""Collections of recordings with their performers, labels and splits."""
