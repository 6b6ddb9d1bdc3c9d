PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
TOOLS := .venv/.installed-dev
LOCK := uv pip compile pyproject.toml --universal --python-version 3.11 --no-header --no-annotate

.PHONY: all test test-unit validate benchmark schemas lock

all: $(READY)
	$(BIN)/snakemake

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	$(BIN)/python -m compileall -q luckreport
	touch $@

$(TOOLS): $(READY) requirements-dev.txt
	$(BIN)/python -m pip install --quiet --requirement requirements-dev.txt
	touch $@

test: $(TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint
	sh tests/support/install_browser.sh
	$(BIN)/pytest --numprocesses auto --dist worksteal

test-unit: $(TOOLS)
	$(BIN)/pytest --numprocesses auto --dist worksteal -m "not (browser or workflow or slow)"

validate: $(TOOLS)
	$(BIN)/python -m validation
	$(BIN)/python -m validation.borrowing
	$(BIN)/python -m validation.lifetimes
	$(BIN)/python -m validation.systems
	$(BIN)/python -m validation.alarms
	$(BIN)/python -m validation.pairs
	$(BIN)/python -m validation.twins
	$(BIN)/python -m validation.trials

benchmark: $(TOOLS)
	$(BIN)/python -m benchmarks.speed

schemas: $(READY)
	$(BIN)/luckreport schema scenario > workflow/schemas/scenario.schema.json
	$(BIN)/luckreport schema config > workflow/schemas/config.schema.json

# Needs uv.
lock:
	$(LOCK) --output-file requirements.txt
	$(LOCK) --extra dev --constraint requirements.txt --output-file requirements-dev.txt
