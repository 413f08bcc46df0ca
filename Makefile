PYTHON ?= python3
BIN := .venv/bin
OLDEST := .venv/oldest

.PHONY: run test test-oldest lint pictures

run: .venv/.run
	$(BIN)/holdout

test: .venv/.dev
	@command -v "$${CHROMIUM:-chromium}" || command -v chromium-browser || command -v google-chrome \
		|| $(BIN)/playwright install chromium
	$(BIN)/pytest -n 2 --dist loadgroup

# The reader's tests, with each requirement at its lower bound.
test-oldest: $(OLDEST)/.ready
	$(OLDEST)/bin/python -m pytest --quiet tests/reading holdout_core/reading

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pictures: .venv/.dev
	$(BIN)/python -m scripts.make_pictures

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.run: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.dev: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	@touch $@ .venv/.run

$(OLDEST)/.ready: requirements.txt
	$(PYTHON) -m venv --clear $(OLDEST)
	sed 's/>=/==/' requirements.txt > $(OLDEST)/pins.txt
	$(OLDEST)/bin/pip install --quiet --no-compile --requirement $(OLDEST)/pins.txt hypothesis openpyxl pytest
	@touch $@
