"""From runs to tables and plots. A sweep's own tables are a preset of what `acton compare` shows."""
