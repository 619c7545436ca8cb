name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]  # the oldest and the newest that pyproject.toml admits
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - run: python -m pip install -c constraints.txt -e ".[dev]"
      - if: runner.os == 'Linux'
        run: ruff check && ruff format --check && mypy
      - run: python -m pytest -n 2 -m ""  # the slow ones too
      - if: runner.os == 'Linux'
        run: npm ci && npm run check && python -m pytest -n 2 tests/browser
