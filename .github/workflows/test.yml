name: Test

on:
  push:
    branches: [main]
  pull_request:
  merge_group:
  schedule:
    - cron: "17 4 * * 1" # a new release of a dependency can break what passed

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  newest:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.x"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install as a user does, and rank a tree from outside the checkout
        run: |
          python -m pip install .
          cd "$RUNNER_TEMP"
          faultrank rank "$GITHUB_WORKSPACE/fixtures/demo" --report risk.html
      - run: python -m pip install --editable '.[test]'
      - run: python -m pytest -q -n auto
        env:
          PYTHONUTF8: "1" # the tests' own files; the step above runs with the system's encoding

  linux:
    strategy:
      fail-fast: false
      matrix:
        target: [lint, test-lowest, test-spawned]
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make ${{ matrix.target }}

  action:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: ./
        with:
          path: fixtures/demo
          comment: false
