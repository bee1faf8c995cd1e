"""Runs as words and as HTML, for the pages, the command line and exports alike."""
