PYTHON ?= python3
EXTRAS ?= dev
BIN := .venv/bin
INSTALLED := .venv/installed-$(EXTRAS)
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: demo test test-bounds lint docs bench rectools

demo: .venv/installed
	@$(BIN)/unalike demo

# SLOW=1 adds the tests that are marked slow, as CI does.
test: $(INSTALLED)
	$(PYTEST) $(if $(SLOW),,-m 'not slow')

# The kernels' property tests once more, with every array index checked.
test-bounds: $(INSTALLED)
	NUMBA_BOUNDSCHECK=1 $(PYTEST) -m hypothesis tests/reranking tests/diversity

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/python docs/commands.py > docs/commands.md
	$(BIN)/python docs/options.py > docs/options.md

# ONLY="lists ease" runs just those parts.
bench: $(INSTALLED) rectools
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "unalike needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[app]'
	@touch $@

$(INSTALLED): pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[$(EXTRAS)]'
	@touch $@ .venv/installed

# RecTools needs an older NumPy than unalike does, so it has an environment of its own.
rectools: benchmarks/.work/rectools/installed

benchmarks/.work/rectools/installed:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet rectools
	@touch $@
