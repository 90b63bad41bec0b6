PYTHON ?= python3
CHAPTERS ?=

BIN := .venv/bin
READY := .venv/.installed
export PATH := $(CURDIR)/$(BIN):$(PATH)

# Kernels start in book/, so a relative data folder must become absolute.
ifneq ($(filter-out /% ~%,$(firstword $(RMCORE_DATA))),)
override RMCORE_DATA := $(CURDIR)/$(RMCORE_DATA)
export RMCORE_DATA
endif

.PHONY: book test browser-test refresh preview bench

book: $(READY)  ## Run every chapter whose data can be had, and build _build/html.
	rm -rf _build/html _build/.doctrees _build/jupyter_execute
	$(BIN)/jupyter-book build . --all -W -n --keep-going

test: $(READY)  ## Lint, types, tests, doctests, and every stored output against a new run.
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest --ignore tests/test_browser.py
	$(BIN)/pytest --nbval $(if $(CHAPTERS),$(CHAPTERS:%=book/%.ipynb),book/*.ipynb)

browser-test: $(READY)  ## Read the built book in Chromium.
	$(BIN)/pytest tests/test_browser.py

refresh: $(READY)  ## Run notebooks/NAME.py and store it as book/NAME.ipynb.
	$(BIN)/python -m book.tooling.refresh $(CHAPTERS)

preview: $(READY)  ## Build some pages from stored outputs, in _build/preview.
	$(BIN)/python -m book.tooling.preview $(CHAPTERS)

bench: $(READY)  ## Time rmcore against its peers.
	$(BIN)/python -m pip install --quiet -c requirements.txt -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks

$(READY): requirements.txt pyproject.toml
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@
