"""The database of runs, presets and experiments."""
