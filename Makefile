# Each target sets up the virtual environment that it needs.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST := $(VENV)/lowest
FIT_VERSION := import sys; v = sys.version_info[:2]; print("%d.%d" % v if (3, 11) <= v <= (3, 14) else "")
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
PYTEST := -m pytest --quiet --numprocesses 2 --dist loadfile
BROWSER_TESTS := $(wildcard tests/web/test_browser*.py)
EXAMPLE_TESTS := tests/docs/test_examples.py
INTERPRETED_TESTS := tests/core/test_without_compiler.py
PROPERTY_TESTS := tests/vediic/test_properties.py tests/ranbhoomi/test_properties.py tests/core/test_properties.py \
	tests/core/test_hidden.py tests/agents/test_hidden_cards.py

# Many tests start a Python of their own, which would otherwise parse all of Kreeda anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint browser exports bounds manual bench lowest FORCE

demo: $(VENV)/installed
	$(BIN)/kreeda demo

test: $(VENV)/installed-dev
	$(BIN)/python $(PYTEST) $(addprefix --ignore ,tests/export $(BROWSER_TESTS) $(EXAMPLE_TESTS) $(INTERPRETED_TESTS))

# These play the web table in Chromium.
browser: $(VENV)/installed-dev
	$(BIN)/python $(PYTEST) $(BROWSER_TESTS)

# These compile both games to WebAssembly, and need Node, Chromium and wasm-ld.
exports: $(VENV)/installed-dev
	$(BIN)/python $(PYTEST) tests/export

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Compiled code checks no index. This compiles it anew with checks, and runs the property tests.
# The rules' tests also run as plain Python, where an overflow is an error.
bounds: $(VENV)/installed-dev
	$(BIN)/python -m pytest --quiet --numprocesses 2 $(INTERPRETED_TESTS)
	cache=$$(mktemp -d) && trap 'rm -rf "$$cache"' EXIT && \
	NUMBA_BOUNDSCHECK=1 KREEDA_CACHE_DIR=$$cache $(BIN)/python -m pytest --quiet $(PROPERTY_TESTS)

# These run every example in the manual, and the notebooks, at a fraction of their size.
manual: $(VENV)/installed-dev
	$(BIN)/python -m pytest --quiet --numprocesses 2 $(EXAMPLE_TESTS)
	KREEDA_SMALL=1 $(BIN)/python -m pytest --quiet --nbmake --nbmake-timeout 900 notebooks

bench: $(VENV)/installed-bench
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.step_profile
	$(BIN)/python -m benchmarks.footprint
	$(BIN)/python -m benchmarks.cores

# Installs the oldest release of each dependency that pyproject.toml allows, and runs the tests with those.
lowest: $(VENV)/python-version
	$(BIN)/python -m venv --clear $(LOWEST)
	$(BIN)/python tests/lowest_versions.py > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/python -m pip install --quiet --constraint $(LOWEST)/constraints.txt --editable ".[dev]"
	$(LOWEST)/bin/python $(PYTEST) --ignore tests/export

# The environment is made anew if its Python is unfit, or is not the one that PYTHON was set to.
$(VENV)/python-version: FORCE
	@have=$$($(BIN)/python -c 'import pip; $(FIT_VERSION)' 2>/dev/null); \
	if [ -n "$$have" ] && [ "$(origin PYTHON)" = file ]; then want=$$have; \
	else want=$$($(PYTHON) -c '$(FIT_VERSION)'); fi; \
	if [ -z "$$want" ]; then \
		echo "Kreeda needs Python 3.11 to 3.14, which $(PYTHON) is not. Name one, as in: make PYTHON=python3.12" >&2; \
		exit 1; \
	fi; \
	if [ "$$have" != "$$want" ]; then \
		echo "Making $(VENV) with Python $$want"; \
		$(PYTHON) -m venv $$([ -f $(VENV)/pyvenv.cfg ] && echo --clear) $(VENV) || exit 1; \
	fi; \
	[ -f $@ ] || echo $$want > $@

$(VENV)/installed: pyproject.toml constraints.txt $(VENV)/python-version
	$(INSTALL) .
	touch $@

$(VENV)/installed-%: pyproject.toml constraints.txt $(VENV)/python-version
	$(INSTALL) ".[$*]"
	touch $(VENV)/installed $@
