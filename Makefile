# These targets need only Python 3.11 or later, git and make. They install the rest into .venv.
PYTHON ?= python3
SRC = fixtures/demo
BIN := .venv/bin

.PHONY: demo test lint

# The path goes through the environment, so that the shell reads none of its characters as syntax.
demo: export FAULTRANK_SRC := $(if $(filter ~/%,$(firstword $(value SRC))),$(subst ~/,$(HOME)/,$(value SRC)),$(value SRC))
demo: .venv/installed
	@$(BIN)/faultrank rank -- "$$FAULTRANK_SRC"

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto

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
