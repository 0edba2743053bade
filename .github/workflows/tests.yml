# Made by `invoke ci.generate` from tasks/workflows/ and versions.toml. Edit those.
name: Lint and tests
on:
  push:
    branches:
      - main
  pull_request:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  linux:
    env:
      LLVM: ${{ matrix.llvm }}
    container:
      image: python:3.15-bookworm
      options: --privileged
      volumes:
        - /usr/share/miniconda:/usr/share/miniconda
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - llvm: '14'
          - llvm: '19'
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Get LLVM and conda
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends "clang-$LLVM" "lld-$LLVM" "llvm-$LLVM"
          echo /usr/share/miniconda/condabin >> "$GITHUB_PATH"
      - name: Test
        run: .ci/run
  macos:
    runs-on: macos-26
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: '3.15'
      - name: Get LLVM
        run: |
          brew install llvm lld
          echo "$(brew --prefix llvm)/bin" >> "$GITHUB_PATH"
      - name: Test
        run: ci/bootstrap nox -s lint tests -- tests/engine tests/sources tests/recipes/test_acl_build.py
