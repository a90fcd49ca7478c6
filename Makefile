# Each target makes its own environment in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/demo
	$(BIN)/bayes classify 这手机真不错 用了两天就开不了机 "Not worth the money" 手机是黑色的 此用户未填写评价内容
	$(BIN)/bayes explain 外观很漂亮，但是电池不耐用
	mkdir -p build
	$(BIN)/bayes train examples/phones.csv -o build/phones.bayes
	$(BIN)/bayes evaluate examples/phones-test.csv -m build/phones.bayes
	$(BIN)/bayes predict examples/phones-new.csv -o build/labelled.xlsx
	$(BIN)/bayes report examples/phones-new.csv -o build/report.html

test: .venv/dev
	$(BIN)/python -m pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/demo: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
