"""Runs on screen, and what their buttons do. Every page that shows a run uses it."""
