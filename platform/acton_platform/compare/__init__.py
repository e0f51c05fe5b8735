"""From names of sweeps and runs to tables of what is alike: selection, rows, comparison, layout, formats."""
