# Switch it on in the repository's Settings, under Pages, by choosing GitHub Actions as the source.
name: Publish the book

on:
  push:
    branches: [main]

permissions:
  contents: read
  pages: write
  id-token: write

jobs:
  publish:
    runs-on: ubuntu-latest
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make book
        env:
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu # torch without CUDA
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - id: pages
        uses: actions/deploy-pages@v5
