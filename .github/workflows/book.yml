name: Test and publish the book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0 # the tests open what earlier releases stored
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/cache@v5
        with:
          path: ~/.cache/huggingface
          key: models-${{ hashFiles('notebooks/*.py') }}
          restore-keys: models-
      - name: Lint, build and test
        run: .ci/run
        env:
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu # torch without CUDA
      - name: Print the PDF
        run: make pdf && cp _build/book.pdf _build/html/
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Build the book and its PDF
        run: make book pdf
      - name: Test all that needs no POSIX signals or permissions
        run: make test
        env:
          PYTHONUTF8: "1"
          PYTEST_ADDOPTS: >-
            tests/analysis tests/stimuli tests/subjects tests/release/test_interface.py tests/test_cases.py
            tests/test_cli.py tests/experiments/test_grammars.py tests/experiments/test_words.py

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
