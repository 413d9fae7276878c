PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test lint references calibration benchmark pins

install: .venv/.runtime

demo: .venv/.runtime
	$(BIN)/lockstep demo

# A file's tests stay in one process, as they share costly fixtures.
test: .venv/.dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rewrites the files that are generated from the code. A test fails when they are out of date.
references: .venv/.dev
	$(BIN)/python -m tests.generate

# Fits the signals' constants again, and scores them on real events. It needs the prices in ../shared/data.
calibration: .venv/.dev
	$(BIN)/python -m tests.calibration

benchmark: .venv/.dev
	$(BIN)/pip install --quiet --constraint deploy/requirements.txt --editable '.[peers]'
	$(BIN)/python -m tests.benchmarks

# Moves every pin to the newest release that pyproject.toml allows.
pins:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --editable .
	$(BIN)/pip freeze --exclude-editable > deploy/requirements.txt
	$(BIN)/pip install --quiet --constraint deploy/requirements.txt --editable '.[dev]'
	$(BIN)/pip freeze --exclude-editable | grep -vxFf deploy/requirements.txt > deploy/requirements-dev.txt

.venv/.runtime: pyproject.toml deploy/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint deploy/requirements.txt --editable .
	touch $@

.venv/.dev: .venv/.runtime deploy/requirements-dev.txt
	$(BIN)/pip install --quiet --constraint deploy/requirements.txt --constraint deploy/requirements-dev.txt --editable '.[dev]'
	touch $@
