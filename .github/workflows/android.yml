# Made by `invoke ci.generate` from tasks/workflows/ and versions.toml. Edit those.
name: Android matrix
on:
  push:
    branches:
      - main
  pull_request:
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  shared-1:
    name: ${{ matrix.id }}
    env:
      CELL: ${{ matrix.cell }}
      STEP: ${{ matrix.step }}
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        include:
          - id: acl-arm64-v8a-of-acl-24.02-arm64-v8a-api30
            cell: acl-24.02-arm64-v8a-api30
            step: acl-arm64-v8a
            takes: ''
          - id: acl-armeabi-v7a-of-acl-24.02-armeabi-v7a-api30
            cell: acl-24.02-armeabi-v7a-api30
            step: acl-armeabi-v7a
            takes: ''
          - id: acl-arm64-v8a-of-acl-26.01-r28-arm64-v8a-api30
            cell: acl-26.01-r28-arm64-v8a-api30
            step: acl-arm64-v8a
            takes: ''
          - id: acl-armeabi-v7a-of-acl-26.01-r28-armeabi-v7a-api30
            cell: acl-26.01-r28-armeabi-v7a-api30
            step: acl-armeabi-v7a
            takes: ''
          - id: flatbuffers-arm64-v8a-of-armnn-24.02-arm64-v8a-api30-core
            cell: armnn-24.02-arm64-v8a-api30-core
            step: flatbuffers-arm64-v8a
            takes: ''
          - id: flatbuffers-host-of-armnn-24.02-arm64-v8a-api30-core
            cell: armnn-24.02-arm64-v8a-api30-core
            step: flatbuffers-host
            takes: ''
          - id: flatbuffers-armeabi-v7a-of-armnn-24.02-armeabi-v7a-api30-core
            cell: armnn-24.02-armeabi-v7a-api30-core
            step: flatbuffers-armeabi-v7a
            takes: ''
          - id: acl-x86_64-of-armnn-24.02-x86_64-api30-core
            cell: armnn-24.02-x86_64-api30-core
            step: acl-x86_64
            takes: ''
          - id: flatbuffers-x86_64-of-armnn-24.02-x86_64-api30-core
            cell: armnn-24.02-x86_64-api30-core
            step: flatbuffers-x86_64
            takes: ''
          - id: flatbuffers-arm64-v8a-of-armnn-26.01-r28-arm64-v8a-api30-core
            cell: armnn-26.01-r28-arm64-v8a-api30-core
            step: flatbuffers-arm64-v8a
            takes: ''
          - id: flatbuffers-host-of-armnn-26.01-r28-arm64-v8a-api30-core
            cell: armnn-26.01-r28-arm64-v8a-api30-core
            step: flatbuffers-host
            takes: ''
          - id: flatbuffers-armeabi-v7a-of-armnn-26.01-r28-armeabi-v7a-api30-core
            cell: armnn-26.01-r28-armeabi-v7a-api30-core
            step: flatbuffers-armeabi-v7a
            takes: ''
          - id: acl-x86_64-of-armnn-26.01-r28-x86_64-api30-core
            cell: armnn-26.01-r28-x86_64-api30-core
            step: acl-x86_64
            takes: ''
          - id: flatbuffers-x86_64-of-armnn-26.01-r28-x86_64-api30-core
            cell: armnn-26.01-r28-x86_64-api30-core
            step: flatbuffers-x86_64
            takes: ''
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
      - name: Plan
        id: plan
        run: invoke matrix.android --cell "$CELL" ${STEP:+--step "$STEP"} --dry-run --json | python -c 'import json, sys; print("key=" + json.load(sys.stdin)["key"])' >> "$GITHUB_OUTPUT"
      - id: cache
        uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: given
          key: ${{ format('ndkiln-{0}', steps.plan.outputs.key) }}
      - if: matrix.takes && steps.cache.outputs.cache-hit != 'true'
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: ${{ matrix.takes }}
          path: taken
          merge-multiple: true
      - name: Build
        env:
          NDKILN_REMOTE_CACHE: ${{ vars.NDKILN_REMOTE_CACHE }}
          NDKILN_REMOTE_CACHE_TOKEN: ${{ github.event_name != 'pull_request' && secrets.NDKILN_REMOTE_CACHE_TOKEN || '' }}
          UPLOAD: ${{ github.event_name != 'pull_request' && vars.NDKILN_REMOTE_CACHE || '' }}
        run: invoke matrix.android --cell "$CELL" ${STEP:+--step "$STEP"} --take taken --give given ${UPLOAD:+--upload}
      - if: github.event_name != 'pull_request' && steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: given
          key: ${{ format('ndkiln-{0}', steps.plan.outputs.key) }}
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ format('store-{0}', matrix.id) }}
          path: given
          if-no-files-found: error
          retention-days: 14
  shared-2:
    name: ${{ matrix.id }}
    needs:
      - shared-1
    if: ${{ !cancelled() }}
    env:
      CELL: ${{ matrix.cell }}
      STEP: ${{ matrix.step }}
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        include:
          - id: tflite-schema-host-of-armnn-24.02-arm64-v8a-api30-tflite
            cell: armnn-24.02-arm64-v8a-api30-tflite
            step: tflite-schema-host
            takes: store-flatbuffers-host-of-armnn-24.02-arm64-v8a-api30-core
          - id: tflite-schema-host-of-armnn-26.01-r28-arm64-v8a-api30-tflite
            cell: armnn-26.01-r28-arm64-v8a-api30-tflite
            step: tflite-schema-host
            takes: store-flatbuffers-host-of-armnn-26.01-r28-arm64-v8a-api30-core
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
      - name: Plan
        id: plan
        run: invoke matrix.android --cell "$CELL" ${STEP:+--step "$STEP"} --dry-run --json | python -c 'import json, sys; print("key=" + json.load(sys.stdin)["key"])' >> "$GITHUB_OUTPUT"
      - id: cache
        uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: given
          key: ${{ format('ndkiln-{0}', steps.plan.outputs.key) }}
      - if: matrix.takes && steps.cache.outputs.cache-hit != 'true'
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: ${{ matrix.takes }}
          path: taken
          merge-multiple: true
      - name: Build
        env:
          NDKILN_REMOTE_CACHE: ${{ vars.NDKILN_REMOTE_CACHE }}
          NDKILN_REMOTE_CACHE_TOKEN: ${{ github.event_name != 'pull_request' && secrets.NDKILN_REMOTE_CACHE_TOKEN || '' }}
          UPLOAD: ${{ github.event_name != 'pull_request' && vars.NDKILN_REMOTE_CACHE || '' }}
        run: invoke matrix.android --cell "$CELL" ${STEP:+--step "$STEP"} --take taken --give given ${UPLOAD:+--upload}
      - if: github.event_name != 'pull_request' && steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: given
          key: ${{ format('ndkiln-{0}', steps.plan.outputs.key) }}
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ format('store-{0}', matrix.id) }}
          path: given
          if-no-files-found: error
          retention-days: 14
  cells:
    name: ${{ matrix.id }}
    needs:
      - shared-1
      - shared-2
    if: ${{ !cancelled() }}
    env:
      CELL: ${{ matrix.cell }}
      STEP: ${{ matrix.step }}
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        include:
          - id: acl-24.02-arm64-v8a-api24
            cell: acl-24.02-arm64-v8a-api24
            step: ''
            takes: ''
          - id: acl-24.02-arm64-v8a-api30
            cell: acl-24.02-arm64-v8a-api30
            step: ''
            takes: store-acl-arm64-v8a-of-acl-24.02-arm64-v8a-api30
          - id: acl-24.02-armeabi-v7a-api24
            cell: acl-24.02-armeabi-v7a-api24
            step: ''
            takes: ''
          - id: acl-24.02-armeabi-v7a-api30
            cell: acl-24.02-armeabi-v7a-api30
            step: ''
            takes: store-acl-armeabi-v7a-of-acl-24.02-armeabi-v7a-api30
          - id: acl-26.01-r28-arm64-v8a-api24
            cell: acl-26.01-r28-arm64-v8a-api24
            step: ''
            takes: ''
          - id: acl-26.01-r28-arm64-v8a-api30
            cell: acl-26.01-r28-arm64-v8a-api30
            step: ''
            takes: store-acl-arm64-v8a-of-acl-26.01-r28-arm64-v8a-api30
          - id: acl-26.01-r28-armeabi-v7a-api24
            cell: acl-26.01-r28-armeabi-v7a-api24
            step: ''
            takes: ''
          - id: acl-26.01-r28-armeabi-v7a-api30
            cell: acl-26.01-r28-armeabi-v7a-api30
            step: ''
            takes: store-acl-armeabi-v7a-of-acl-26.01-r28-armeabi-v7a-api30
          - id: armnn-24.02-arm64-v8a-api30-core
            cell: armnn-24.02-arm64-v8a-api30-core
            step: ''
            takes: '{store-acl-arm64-v8a-of-acl-24.02-arm64-v8a-api30,store-flatbuffers-arm64-v8a-of-armnn-24.02-arm64-v8a-api30-core,store-flatbuffers-host-of-armnn-24.02-arm64-v8a-api30-core}'
          - id: armnn-24.02-arm64-v8a-api30-tflite
            cell: armnn-24.02-arm64-v8a-api30-tflite
            step: ''
            takes: '{store-acl-arm64-v8a-of-acl-24.02-arm64-v8a-api30,store-flatbuffers-arm64-v8a-of-armnn-24.02-arm64-v8a-api30-core,store-flatbuffers-host-of-armnn-24.02-arm64-v8a-api30-core,store-tflite-schema-host-of-armnn-24.02-arm64-v8a-api30-tflite}'
          - id: armnn-24.02-armeabi-v7a-api30-core
            cell: armnn-24.02-armeabi-v7a-api30-core
            step: ''
            takes: '{store-acl-armeabi-v7a-of-acl-24.02-armeabi-v7a-api30,store-flatbuffers-host-of-armnn-24.02-arm64-v8a-api30-core,store-flatbuffers-armeabi-v7a-of-armnn-24.02-armeabi-v7a-api30-core}'
          - id: armnn-24.02-armeabi-v7a-api30-tflite
            cell: armnn-24.02-armeabi-v7a-api30-tflite
            step: ''
            takes: '{store-acl-armeabi-v7a-of-acl-24.02-armeabi-v7a-api30,store-flatbuffers-host-of-armnn-24.02-arm64-v8a-api30-core,store-tflite-schema-host-of-armnn-24.02-arm64-v8a-api30-tflite,store-flatbuffers-armeabi-v7a-of-armnn-24.02-armeabi-v7a-api30-core}'
          - id: armnn-24.02-x86_64-api30-core
            cell: armnn-24.02-x86_64-api30-core
            step: ''
            takes: '{store-flatbuffers-host-of-armnn-24.02-arm64-v8a-api30-core,store-acl-x86_64-of-armnn-24.02-x86_64-api30-core,store-flatbuffers-x86_64-of-armnn-24.02-x86_64-api30-core}'
          - id: armnn-24.02-x86_64-api30-tflite
            cell: armnn-24.02-x86_64-api30-tflite
            step: ''
            takes: '{store-flatbuffers-host-of-armnn-24.02-arm64-v8a-api30-core,store-tflite-schema-host-of-armnn-24.02-arm64-v8a-api30-tflite,store-acl-x86_64-of-armnn-24.02-x86_64-api30-core,store-flatbuffers-x86_64-of-armnn-24.02-x86_64-api30-core}'
          - id: armnn-26.01-r28-arm64-v8a-api30-core
            cell: armnn-26.01-r28-arm64-v8a-api30-core
            step: ''
            takes: '{store-acl-arm64-v8a-of-acl-26.01-r28-arm64-v8a-api30,store-flatbuffers-arm64-v8a-of-armnn-26.01-r28-arm64-v8a-api30-core,store-flatbuffers-host-of-armnn-26.01-r28-arm64-v8a-api30-core}'
          - id: armnn-26.01-r28-arm64-v8a-api30-tflite
            cell: armnn-26.01-r28-arm64-v8a-api30-tflite
            step: ''
            takes: '{store-acl-arm64-v8a-of-acl-26.01-r28-arm64-v8a-api30,store-flatbuffers-arm64-v8a-of-armnn-26.01-r28-arm64-v8a-api30-core,store-flatbuffers-host-of-armnn-26.01-r28-arm64-v8a-api30-core,store-tflite-schema-host-of-armnn-26.01-r28-arm64-v8a-api30-tflite}'
          - id: armnn-26.01-r28-armeabi-v7a-api30-core
            cell: armnn-26.01-r28-armeabi-v7a-api30-core
            step: ''
            takes: '{store-acl-armeabi-v7a-of-acl-26.01-r28-armeabi-v7a-api30,store-flatbuffers-host-of-armnn-26.01-r28-arm64-v8a-api30-core,store-flatbuffers-armeabi-v7a-of-armnn-26.01-r28-armeabi-v7a-api30-core}'
          - id: armnn-26.01-r28-armeabi-v7a-api30-tflite
            cell: armnn-26.01-r28-armeabi-v7a-api30-tflite
            step: ''
            takes: '{store-acl-armeabi-v7a-of-acl-26.01-r28-armeabi-v7a-api30,store-flatbuffers-host-of-armnn-26.01-r28-arm64-v8a-api30-core,store-tflite-schema-host-of-armnn-26.01-r28-arm64-v8a-api30-tflite,store-flatbuffers-armeabi-v7a-of-armnn-26.01-r28-armeabi-v7a-api30-core}'
          - id: armnn-26.01-r28-x86_64-api30-core
            cell: armnn-26.01-r28-x86_64-api30-core
            step: ''
            takes: '{store-flatbuffers-host-of-armnn-26.01-r28-arm64-v8a-api30-core,store-acl-x86_64-of-armnn-26.01-r28-x86_64-api30-core,store-flatbuffers-x86_64-of-armnn-26.01-r28-x86_64-api30-core}'
          - id: armnn-26.01-r28-x86_64-api30-tflite
            cell: armnn-26.01-r28-x86_64-api30-tflite
            step: ''
            takes: '{store-flatbuffers-host-of-armnn-26.01-r28-arm64-v8a-api30-core,store-tflite-schema-host-of-armnn-26.01-r28-arm64-v8a-api30-tflite,store-acl-x86_64-of-armnn-26.01-r28-x86_64-api30-core,store-flatbuffers-x86_64-of-armnn-26.01-r28-x86_64-api30-core}'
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
      - name: Plan
        id: plan
        run: invoke matrix.android --cell "$CELL" ${STEP:+--step "$STEP"} --dry-run --json | python -c 'import json, sys; print("key=" + json.load(sys.stdin)["key"])' >> "$GITHUB_OUTPUT"
      - id: cache
        uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: given
          key: ${{ format('ndkiln-{0}', steps.plan.outputs.key) }}
      - if: matrix.takes && steps.cache.outputs.cache-hit != 'true'
        uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: ${{ matrix.takes }}
          path: taken
          merge-multiple: true
      - name: Build
        env:
          NDKILN_REMOTE_CACHE: ${{ vars.NDKILN_REMOTE_CACHE }}
          NDKILN_REMOTE_CACHE_TOKEN: ${{ github.event_name != 'pull_request' && secrets.NDKILN_REMOTE_CACHE_TOKEN || '' }}
          UPLOAD: ${{ github.event_name != 'pull_request' && vars.NDKILN_REMOTE_CACHE || '' }}
        run: invoke matrix.android --cell "$CELL" ${STEP:+--step "$STEP"} --take taken --give given ${UPLOAD:+--upload}
      - if: github.event_name != 'pull_request' && steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
        with:
          path: given
          key: ${{ format('ndkiln-{0}', steps.plan.outputs.key) }}
      - name: Pack
        run: tar -czf "$CELL.tar.gz" -C out "$CELL"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ matrix.id }}
          path: '*.tar.gz'
          if-no-files-found: error
          retention-days: 14
