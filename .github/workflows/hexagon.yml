# Made by `invoke ci.generate` from tasks/workflows/ and versions.toml. Edit those.
name: Hexagon matrix
on:
  push:
    branches:
      - main
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  matrix:
    if: vars.NDKILN_HEXAGON_RUNNER == 'true'
    runs-on:
      - self-hosted
      - linux
      - x64
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Set up
        run: |
          ci/bootstrap true
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - name: Build
        run: nox -s hexagon_matrix
