PYTHON ?= python3
BIN := .venv/bin
# An editable install compiles nothing, and some machines never keep what Python compiles on import.
COMPILE := $(BIN)/python -m compileall -q indexer ranker medsift web

.PHONY: start demo test test-windows test-wheels lint programs

start: .venv/installed
	$(BIN)/medsift start $(if $(PORT),--port $(PORT))

# `make demo PORT=9000` serves on another port.
demo: .venv/installed
	$(BIN)/medsift demo $(if $(PORT),--port $(PORT))

test: lint programs
	$(BIN)/pytest -n 2 --dist worksteal

# `make test-windows TESTS=tests/indexer` runs a part.
test-windows: .venv/installed-dev
	@tests/run-under-wine $(BIN) $(TESTS)

test-wheels: .venv/installed-dev
	@tests/check-wheels $(BIN)

programs: .venv/installed-dev
	@tests/install-programs $(BIN)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("medsift needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --editable .
	$(COMPILE)
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --editable '.[dev,mcp,parquet]'
	$(COMPILE)
	touch $@ .venv/installed
