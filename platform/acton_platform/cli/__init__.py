"""The `acton` command: `app`, a module for each of its `commands`, and what they share."""
