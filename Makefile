# Every target makes the environment first if it is missing. PYTHON must be 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
READY = $(VENV)/.installed

.PHONY: run test lint bench mutants dist

run: $(READY)
	$(BIN)/rowsolver solve -o----v---c---i--b-l--i-n-u-y-

# The tests start hundreds of processes, which should not each compile the source again.
test: $(READY)
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(READY)
	$(BIN)/python -m tests.benchmarks

# In a folder of its own, because numba loads mutmut's `coverage` wherever it finds it.
mutants: $(READY)
	test -d $(VENV)/mutmut || $(BIN)/python -m pip install --quiet --target $(VENV)/mutmut mutmut
	PYTHONPATH=$(abspath $(VENV))/mutmut $(BIN)/python -m tests.mutation

dist: $(READY)
	$(BIN)/python -m build

$(READY): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"rowsolver needs Python 3.11 or later, not %d.%d: try make PYTHON=python3.12" \
		% sys.version_info[:2])'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
