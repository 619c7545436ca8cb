name: lowest versions

on:
  schedule:
    - cron: "17 4 * * 1"  # every Monday
  workflow_dispatch:

permissions:
  contents: read

jobs:
  lowest:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make test-lowest
