PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

# The tests start many processes, and without cached bytecode each would compile pandas afresh.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint

run: .venv/.app
	$(BIN)/cfviz

test: .venv/.dev
	$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/pip install -q -e .
	touch $@

.venv/.dev: pyproject.toml requirements.txt | $(BIN)/python
	$(BIN)/pip install -q --no-compile -e ".[dev]"
	touch $@
