# Made by `invoke ci.generate` from tasks/workflows/ and versions.toml. Edit those.
name: Pins
on:
  schedule:
    - cron: 17 4 * * 1
  push:
    branches:
      - main
    paths:
      - versions.toml
  pull_request:
    paths:
      - versions.toml
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  check:
    env:
      PROFILE: ${{ matrix.profile }}
      ABI: ${{ matrix.abi }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - profile: '24.02'
            abi: arm64-v8a
          - profile: '26.01'
            abi: arm64-v8a
          - profile: 26.01-r28
            abi: arm64-v8a
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: '3.15'
      - name: Set up
        run: |
          ci/bootstrap true
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - name: Check
        run: |
          invoke fetch.all --profile "$PROFILE" --to mirror
          invoke pins.outdated --profile "$PROFILE" | sed "s/^/    /" >> "$GITHUB_STEP_SUMMARY"
  audit:
    env:
      PROFILE: ${{ matrix.profile }}
      ABI: ${{ matrix.abi }}
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        include:
          - profile: '24.02'
            abi: arm64-v8a
          - profile: '26.01'
            abi: arm64-v8a
          - profile: 26.01-r28
            abi: arm64-v8a
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: '3.15'
      - name: Set up
        run: |
          ci/bootstrap true
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - name: Audit
        run: |
          invoke audit armnn --needs --parser --delegate --tests --tools --profile "$PROFILE" --abi "$ABI" | tee audit.txt
          sed "s/^/    /" audit.txt >> "$GITHUB_STEP_SUMMARY"
  debian:
    env:
      PROFILE: ${{ matrix.profile }}
      ABI: ${{ matrix.abi }}
    container: python:3.15-bookworm
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        include:
          - profile: debian
            abi: linux-aarch64
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Set up
        run: |
          ci/bootstrap true
          echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - name: Check
        run: |
          invoke fetch.all --profile "$PROFILE" --to mirror
          invoke pins.outdated --profile "$PROFILE" | sed "s/^/    /" >> "$GITHUB_STEP_SUMMARY"
      - name: Audit
        run: |
          invoke audit armnn --needs --parser --delegate --tests --tools --profile "$PROFILE" --abi "$ABI" | tee audit.txt
          sed "s/^/    /" audit.txt >> "$GITHUB_STEP_SUMMARY"
