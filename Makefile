PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint benchmark

run: .venv/installed
	$(BIN)/gluerl reproduce recognizers --out results/recognizers

test: .venv/installed
	$(BIN)/pytest -q -n auto

# mypy cannot follow setup.cfg's package_dir, so it reads a copy laid out as installed.
lint: .venv/installed
	$(BIN)/pip install -q -e ".[lint]"
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typed && mkdir -p build/typed
	cp -R glue build/typed/gluerl && cp -R agents environments experiments build/typed/gluerl
	$(BIN)/mypy build/typed/gluerl

# For a part: make benchmark ARGS="targets sizes". ARGS=--help lists the sections.
benchmark: .venv/installed
	@$(BIN)/pip install -q -e ".[benchmark]"
	@$(BIN)/python -m benchmarks $(ARGS)

.venv/installed: setup.cfg
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e ".[test]"
	touch $@
