name: Tests

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: packaging/locked.txt
      - name: Install Qt's system libraries
        if: runner.os == 'Linux'
        run: sudo "$(command -v python)" -c 'import run; run.install_qt_libraries()'
        working-directory: packaging
      - name: Lint, type-check and test
        run: python packaging/run.py test
