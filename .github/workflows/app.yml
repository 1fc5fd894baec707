name: Offline app

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Linux on offer, as the app needs a C library at least as new as its builder's.
          - os: ubuntu-22.04
            python: .venv/bin/python
            app: dist/promview/promview
          - os: windows-latest
            python: .venv/Scripts/python
          - os: macos-latest
            python: .venv/bin/python
            app: dist/promview.app/Contents/MacOS/promview
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install Qt's system libraries
        if: runner.os == 'Linux'
        run: sudo "$(command -v python)" -c 'import run; run.install_qt_libraries()'
        working-directory: packaging
      - name: Build
        run: python packaging/run.py bundle
      - name: Make the installer, and do the main job with what it installs
        if: runner.os == 'Windows'
        run: |
          choco install nsis --yes --no-progress
          PATH="$PATH:/c/Program Files (x86)/NSIS" python packaging/bundle/installer.py dist
          ${{ matrix.python }} packaging/bundle/check_installer.py dist
      - name: Do the main job with the built app
        if: runner.os != 'Windows'
        env:
          QT_QPA_PLATFORM: offscreen
        run: ${{ matrix.python }} packaging/check_install.py "$RUNNER_TEMP/field" "$GITHUB_WORKSPACE/${{ matrix.app }}"
      - uses: actions/upload-artifact@v4
        with:
          name: promview-${{ runner.os }}
          path: dist/promview-*
          compression-level: 0
          if-no-files-found: error
