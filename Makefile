PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-installs lint messages bench

run: .venv/.installed
	$(BIN)/midashi app --workspace workspace

test: .venv/.installed-dev
	$(BIN)/python -m tests.chromium
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile

test-installs: .venv/.installed-dev
	$(BIN)/python -m pytest tests/project/installs.py

lint: .venv/.installed-dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx eslint workbench

messages: .venv/.installed-dev
	$(BIN)/python -m tests.project.messages

bench: .venv/.installed-dev
	$(BIN)/python -m pip install --quiet -e '.[peers]'
	$(BIN)/python -m tests.chromium
	$(BIN)/python -m tests.benchmarks.speed corpora

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[dev]'
	touch $@ .venv/.installed

node_modules: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@
