PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/oed serve sequence

# A third process uses the time in which the others wait for a browser or a server.
test: .venv/installed-dev $(if $(shell command -v npm),node_modules)
	$(BIN)/pytest -n 3 --dist worksteal

lint: .venv/installed-dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx eslint .

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@

node_modules: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@
