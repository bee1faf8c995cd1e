PYTHON ?= python3
BIN := .venv/bin

.PHONY: run install test lint bench recording

run: .venv/.runtime
	$(BIN)/agentkit ui

install: .venv/.development

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: install
	$(BIN)/python -m benchmarks.speed

# The comparison that the first screen shows.
recording: .venv/.runtime
	$(BIN)/agentkit run calculator "What is 37593 * 67?" --stop server --stop off --json > .venv/recording
	mv .venv/recording agentkit/ui/playground/recording.jsonl

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.runtime: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable .
	touch $@

.venv/.development: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable ".[dev]"
	touch $@ .venv/.runtime
