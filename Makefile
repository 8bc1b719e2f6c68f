PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
SPACY_MODELS := en_core_web_sm de_core_news_sm

.PHONY: run test lint benchmark test-extra test-wheel test-oldest constraints

run: $(VENV)/installed
	$(BIN)/luigi --module tasks FullPipeline $(ARGS)

test: lint
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

lint: $(VENV)/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: $(VENV)/installed-test
	$(BIN)/python -m benchmarks $(ARGS)

test-extra: $(VENV)/installed-extra
	$(BIN)/pytest -n auto --dist worksteal -m extra $(ARGS)

# Installs a wheel, and then the repository by its git URL, outside the checkout, and runs each.
test-wheel: $(VENV)/installed-test
	$(BIN)/pytest -m installed

# The tests with each dependency at the lower bound that setup.cfg declares.
test-oldest:
	$(PYTHON) -m venv $(VENV)-oldest
	sed -n 's/,<[0-9.]*//; s/^    \([a-z0-9-]*\)>=/\1==/p' setup.cfg > $(VENV)-oldest/oldest.txt
	$(VENV)-oldest/bin/pip install --quiet --constraint $(VENV)-oldest/oldest.txt --editable '.[test]'
	$(VENV)-oldest/bin/pytest -n auto --dist worksteal $(ARGS)

constraints: $(BIN)/python
	$(PIP) uv
	$(BIN)/uv pip compile setup.cfg --extra test --extra parser --universal --python-version 3.11 \
		--upgrade --no-header --no-annotate --quiet --output-file constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: setup.cfg constraints.txt | $(BIN)/python
	@echo "Installing situref into $(VENV); the first time takes a minute or two."
	$(PIP) --constraint constraints.txt --editable .
	touch $@

$(VENV)/installed-test: $(VENV)/installed
	$(PIP) --constraint constraints.txt --editable '.[test]'
	touch $@

# PyTorch's builds differ by machine, so only its version is fixed. spaCy's models are not on PyPI.
$(VENV)/installed-extra: $(VENV)/installed-test
	$(PIP) --constraint constraints.txt --editable '.[lm,parser]' torch==2.13.0 \
		'transformers[serving]'
	if command -v micromamba; then \
		micromamba create --quiet --yes --no-deps --prefix $(abspath $(VENV))/spacy-models \
			--channel conda-forge $(SPACY_MODELS:%=spacy-model-%=3.8.0); \
	else for model in $(SPACY_MODELS); do $(BIN)/python -m spacy download $$model; done; fi
	touch $@
