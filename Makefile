# make train           set up, train the `quick` config and evaluate the result (CONFIG=..., OUT=...)
# make play            set up, and open the board in your browser (AGENTS="runs/first ..." offers your own)
# make test            set up, then lint, type-check and test
# make test-slow       the slow tests: fuzzing, torchrun, killed processes and learning curves
# make test-browser    lint and type-check the page, and test it in Chromium; needs that and Node.js
# make test-optional   the tests that need other RL libraries, in an environment of their own
# make test-lowest     the tests on the lowest versions that pyproject.toml admits (KEEP="torch onnxscript" keeps those)

PYTHON ?= python3
CONFIG ?= quick
ifneq ($(origin OUT),command line)
OUT := runs/$(basename $(notdir $(CONFIG)))-$(shell date +%Y%m%d-%H%M%S)
endif
KEEP ?= none
BIN := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
CHECK_PYTHON = @$(PYTHON) -c "import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 15) else \
'Python 3.11, 3.12, 3.13 or 3.14 is needed, not %d.%d. Name one: make PYTHON=python3.14' % sys.version_info[:2])"

.PHONY: train play lint compile test test-slow test-browser test-optional test-lowest

train: .venv/installed
	.venv/$(BIN)/schotten train "$(CONFIG)" --out "$(OUT)"
	.venv/$(BIN)/schotten eval "$(OUT)"

play: .venv/installed
	.venv/$(BIN)/schotten serve $(AGENTS)

lint: .venv/installed
	.venv/$(BIN)/ruff check
	.venv/$(BIN)/ruff format --check
	.venv/$(BIN)/mypy

compile: .venv/installed
	.venv/$(BIN)/schotten compile

# Compiling first saves each test process from compiling the same code.
test: .venv/installed
	$(MAKE) --no-print-directory --jobs 2 lint compile
	.venv/$(BIN)/pytest -n 2

test-slow: .venv/installed
	.venv/$(BIN)/pytest -n 2 -m slow

test-browser: .venv/installed node_modules/.package-lock.json
	npm run --silent check
	.venv/$(BIN)/pytest -n 2 tests/browser

test-optional: .venv-optional/installed
	.venv-optional/$(BIN)/pytest tests/optional

test-lowest:
	$(CHECK_PYTHON)
	$(PYTHON) -m venv .venv-lowest
	grep -oE '"[a-z][a-z0-9.-]*>=[0-9.]+' pyproject.toml | sed 's/"//; s/>=/==/; $(KEEP:%=/^%==/d;)' > .venv-lowest/lowest.txt
	sed -n '$(KEEP:%=/^%==/p;)' constraints.txt >> .venv-lowest/lowest.txt
	.venv-lowest/$(BIN)/python -m pip install --quiet -c .venv-lowest/lowest.txt -e ".[dev]"
	.venv-lowest/$(BIN)/pytest -n 2

.venv/installed: WANTED = -c constraints.txt -e ".[dev]"
# Only torch is pinned here: the other libraries cap some of the packages in the tested set.
.venv-optional/installed: WANTED = $(shell sed -n '/^torch==/p' constraints.txt) -e ".[dev,examples,benchmarks,rllib]"
.venv/installed .venv-optional/installed: pyproject.toml constraints.txt
	$(CHECK_PYTHON)
	$(PYTHON) -m venv $(@D)
	$(@D)/$(BIN)/python -m pip install --quiet $(WANTED)
	touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
