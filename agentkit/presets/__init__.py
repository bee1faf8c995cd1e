"""Presets: their schema, templates, files and links."""
