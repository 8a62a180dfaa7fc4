PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint bench

demo: .venv/.base
	$(BIN)/conjunct audit --task addition-extrapolation
	@mkdir -p build/demo
	$(BIN)/conjunct graph corpus -o build/demo/corpus.ptb
	$(BIN)/conjunct graph build build/demo/corpus.ptb -o build/demo/corpus.ctn
	$(BIN)/conjunct graph infer build/demo/corpus.ctn "preserve pepper" \
		--candidates vinegar,dehydrator,fertilizer,insecticide

test: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable ".[dev]"
	@touch $@ .venv/.base
