PYTHON ?= python3
BIN := .venv/bin
unexport PYTHONDONTWRITEBYTECODE  # the tests start many processes, and each would compile anew
PYTEST := $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile
APT = $(if $(filter 0,$(shell id -u)),,sudo) sh -c 'apt-get update && apt-get install -y $(1)'

.PHONY: run quick test test-system check browser

run: .venv/installed
	$(BIN)/mahaviz serve $(ARGS)

quick: .venv/installed-dev
	$(PYTEST) -m "not slow" $(ARGS)

test: browser
	$(PYTEST) -m "not system" $(ARGS)

# Installs the wheel and a git URL. Needs git, Firefox and nginx, which .ci/run provides.
test-system: .venv/installed-dev
	$(PYTEST) -m system $(ARGS)

check: .venv/installed-dev .ci/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	.ci/node_modules/.bin/eslint --config .ci/eslint.config.mjs --max-warnings 0 assets

# A Chromium that is there already, or else Playwright's, or else Debian's.
browser: .venv/installed-dev
	$(BIN)/python -m benchmarks.browser 2>/dev/null \
	  || $(BIN)/python -m playwright install --with-deps chromium \
	  || $(call APT,chromium)

.ci/node_modules: .ci/package.json
	npm install --prefix .ci --no-package-lock --no-audit --no-fund --loglevel error
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("mahaviz needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/installed-dev: pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ .venv/installed
