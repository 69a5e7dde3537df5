# These targets need only Python 3.11 or later, git and make. They install the rest into .venv.
PYTHON ?= python3
SRC =
BIN := .venv/bin
LOWEST := .venv/lowest

.PHONY: demo test test-spawned test-lowest lint

# Ranks SRC, or else shows each main command on a small repository. The path goes through the environment,
# so that the shell reads none of its characters as syntax.
demo: export FAULTRANK_SRC := $(if $(filter ~/%,$(firstword $(value SRC))),$(subst ~/,$(HOME)/,$(value SRC)),$(value SRC))
demo: .venv/installed
	@if [ -n "$$FAULTRANK_SRC" ]; then $(BIN)/faultrank rank -- "$$FAULTRANK_SRC"; else $(BIN)/python -m tools.demo; fi

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto

# As on macOS and Windows.
test-spawned: .venv/installed-dev
	FAULTRANK_SPAWN=1 $(BIN)/pytest -q -n auto

# Each direct dependency at its lower bound. Those versions have wheels for Python 3.11, and not all for later ones.
test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/pip install --quiet --disable-pip-version-check uv
	$(LOWEST)/bin/uv pip compile -q -p $(LOWEST) --resolution lowest-direct pyproject.toml -o $(LOWEST)/lowest.txt
	$(LOWEST)/bin/uv pip install -q -p $(LOWEST) --constraint $(LOWEST)/lowest.txt --editable '.[test]'
	$(LOWEST)/bin/pytest -q -n auto

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("faultrank needs Python 3.11 or later: add PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@
