# Made by `invoke ci.generate` from tasks/workflows/ and versions.toml. Edit those.
name: Release
on:
  push:
    tags:
      - v*
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  package:
    env:
      NAME: ${{ matrix.name }}
      FLAGS: ${{ matrix.flags }}
      ABI: ${{ matrix.abi }}
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: acl
            flags: ''
            abi: arm64-v8a,armeabi-v7a,x86_64
          - name: armnn
            flags: --parser --delegate
            abi: arm64-v8a,armeabi-v7a,x86_64
          - name: jocl
            flags: ''
            abi: arm64-v8a,armeabi-v7a,x86_64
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
      - name: Package
        run: |
          read -r -a flags <<< "$FLAGS"
          invoke package.aar "$NAME" "${flags[@]}" --profile 26.01-r28 --abi "$ABI"
          invoke package.archive "$NAME" "${flags[@]}" --profile 26.01-r28 --abi "$ABI"
          invoke package.sbom "$NAME" "${flags[@]}" --profile 26.01-r28 --abi "$ABI"
          python -m ci.prefab out/*-aar/*.aar
          mkdir dist
          cp out/*-aar/* out/*/*-archive/* out/*/*-sbom/* dist/
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ format('dist-{0}', matrix.name) }}
          path: dist
          if-no-files-found: error
          retention-days: 14
  publish:
    needs: package
    permissions:
      contents: write
      id-token: write
      attestations: write
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: dist-*
          path: dist
          merge-multiple: true
      - name: Checksums
        run: (cd dist && sha256sum -- *) > SHA256SUMS
      - uses: actions/attest@1e69f48acb82d1966a394da916b4c1698aa569d6 # v4.2.2
        with:
          subject-checksums: SHA256SUMS
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" SHA256SUMS dist/* --verify-tag --generate-notes
