PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test lint schema bench

demo: .venv/.installed
	$(BIN)/python examples/demo.py

test: .venv/.installed-dev
	$(BIN)/python -m pytest

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

schema: .venv/.installed
	$(BIN)/groundgraph schema > schema/schema.graphql

bench: .venv/.installed-dev
	$(BIN)/python -m pip install --disable-pip-version-check --editable '.[bench]'
	$(BIN)/python -m benchmarks.site
	$(BIN)/python -m benchmarks.history
	$(BIN)/python -m benchmarks.identity
	$(BIN)/python -m benchmarks.safety
	$(BIN)/python -m benchmarks.questions

.venv/.created:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Groundgraph needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	@touch $@

.venv/.installed: pyproject.toml | .venv/.created
	$(BIN)/python -m pip install --disable-pip-version-check --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml | .venv/.created
	$(BIN)/python -m pip install --disable-pip-version-check --editable '.[dev]'
	@touch $@ .venv/.installed
