# Each target sets up the virtual environment that it needs.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PROPERTY_TESTS := tests/vediic/test_properties.py tests/ranbhoomi/test_properties.py tests/core/test_properties.py \
	tests/core/test_hidden.py tests/agents/test_hidden_cards.py

.PHONY: demo test lint bounds notebooks bench

demo: $(VENV)/installed
	$(BIN)/kreeda demo

test: $(VENV)/installed-dev
	$(BIN)/python -m pytest --quiet --numprocesses 2 --dist loadfile

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Compiled code checks no index. This compiles it anew with checks, and runs the property tests.
bounds: $(VENV)/installed-dev
	cache=$$(mktemp -d) && trap 'rm -rf "$$cache"' EXIT && \
	NUMBA_BOUNDSCHECK=1 KREEDA_CACHE_DIR=$$cache $(BIN)/python -m pytest --quiet $(PROPERTY_TESTS)

notebooks: $(VENV)/installed-dev
	KREEDA_SMALL=1 $(BIN)/python -m pytest --quiet --nbmake --nbmake-timeout 900 notebooks

bench: $(VENV)/installed-bench
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.step_profile
	$(BIN)/python -m benchmarks.footprint

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

$(VENV)/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[$*]"
	touch $(VENV)/installed $@
