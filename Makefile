PYTHON ?= python3
BIN := .venv/bin

.PHONY: eval test install-check benchmarks chromium

eval: .venv/.installed
	$(BIN)/pytest evals -n 8 --gin-offline

test: .venv/.installed-dev chromium $(BIN)/actionlint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest tests -n 2 --dist worksteal

install-check:
	PYTHON=$(PYTHON) .ci/install-check

# benchmarks/fitting/ is left out: it makes the weights and landmarks that are shipped.
benchmarks: .venv/.installed-dev
	$(BIN)/pip install --quiet bitbully==0.0.79  # The peer of connect_four_solver.py.
	@missed=; for script in benchmarks/*.py; do \
		echo "== $$script"; $(BIN)/python $$script || missed="$$missed $$script"; \
	done; test -z "$$missed" || { echo "Missed a target:$$missed"; exit 1; }

# For tests/browser.
SUDO = $(if $(filter 0,$(shell id -u)),,sudo)
chromium:
	@command -v chromium >/dev/null || { \
		command -v apt-get >/dev/null || { echo "The tests need chromium on PATH." >&2; exit 1; }; \
		echo "Installing Chromium with apt-get"; \
		$(SUDO) apt-get update -qq && \
		$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium; }

# For tests/ci. It is a Go program, so it comes from PATH or else from conda-forge.
$(BIN)/actionlint: | $(BIN)/pip
	@if command -v actionlint >/dev/null; then ln -sf "$$(command -v actionlint)" $@; \
	elif command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --prefix "$(CURDIR)/.venv/conda" --channel conda-forge actionlint && \
		ln -sf ../conda/bin/actionlint $@; \
	else echo "The tests need actionlint or micromamba on PATH." >&2; exit 1; fi

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[games]'
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.installed
