"""Variants measured over a dataset."""
