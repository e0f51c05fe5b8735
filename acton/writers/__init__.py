"""One module per file format that motion is written in."""
