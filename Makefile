PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test test-slow lint ui bench

# The fictional sample, without the 1.9 GB model for Sinhala and Tamil. The second search result has been overruled.
run: $(INSTALLED)  ## The whole pipeline, then a search, an exact search, an answer, authorities, a section and a draft.
	SCALEQA_TRANSLATION__MODEL= $(BIN)/scaleqa run --source sample
	$(BIN)/scaleqa search -k 2 "Is the registration of a deed an ouster of the other co-owners?"
	$(BIN)/scaleqa search '"dying declaration" /p corroborat*'
	$(BIN)/scaleqa ask "Must an employer justify ending a probationer's services?"
	$(BIN)/scaleqa authorities -k 2 "registration of a deed is not notice to a co-owner"
	$(BIN)/scaleqa statute "Passenger Lifts Act" 4
	$(BIN)/scaleqa check docs/sample-draft.txt

ui: $(INSTALLED)
	$(BIN)/scaleqa ui

test: $(INSTALLED)  ## Two processes of one thread each: PyTorch's threads wait badly for a shared core.
	OMP_NUM_THREADS=1 $(BIN)/pytest -m "not slow" --numprocesses 2 --dist worksteal

test-slow: $(INSTALLED)  ## The daemon, a cluster, a browser, a language model and killed runs. Needs chromium and llama-server on the PATH.
	$(BIN)/pytest -m slow

bench: $(INSTALLED)  ## make bench JUDGMENTS=folder ACTS=folder. Writes docs/speed.md, and needs chromium.
	PYTHONPATH=. $(BIN)/python benchmarks/speed_page.py "$(or $(JUDGMENTS),scaleqa_dagster/sources/sample)" \
		"$(or $(ACTS),scaleqa_dagster/sources/sample_acts)" $(OPTIONS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
