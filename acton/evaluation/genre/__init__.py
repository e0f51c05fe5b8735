"""Genre classification: an LSTM on actons, against the same on raw skeletons."""
