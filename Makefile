PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

# uv installs torch in a tenth of pip's time.
INSTALL := $(BIN)/uv pip install --python .venv --compile-bytecode --editable
# Without cached bytecode, every process that the tests start would compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint schema docs bench vendor

demo: .venv/.installed
	$(BIN)/groundgraph demo

test: .venv/.installed-dev
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

schema: .venv/.installed
	$(BIN)/groundgraph schema > schema/schema.graphql

docs: .venv/.installed
	$(BIN)/python docs/reference/generate.py

bench: .venv/.installed-dev
	$(INSTALL) '.[bench]'
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.viewer
	$(BIN)/python -m benchmarks.history
	$(BIN)/python -m benchmarks.identity
	$(BIN)/python -m benchmarks.formats
	$(BIN)/python -m benchmarks.questions
	$(BIN)/python -m benchmarks.perception
	$(BIN)/python -m benchmarks.routing
	$(BIN)/python -m benchmarks.agent
	$(BIN)/python -m benchmarks.mle

vendor:
	graph_service/api/viewer/vendor/refresh.sh

.venv/.created:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Groundgraph needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --disable-pip-version-check --quiet uv
	@touch $@

.venv/.installed: pyproject.toml | .venv/.created
	$(INSTALL) .
	@touch $@

.venv/.installed-dev: pyproject.toml | .venv/.created
	$(INSTALL) '.[dev]'
	@touch $@ .venv/.installed
