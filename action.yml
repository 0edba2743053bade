# Made by `invoke ci.generate` from tasks/workflows/ and versions.toml. Edit those.
name: ndkiln
description: Build an on-device ML library for Android, or take it from the cache
inputs:
  command:
    description: A task with its flags
    required: true
  out:
    description: The folder for the results
    default: ndkiln-out
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: '3.15'
        update-environment: false
    - name: Install
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/ndkiln"
        "$RUNNER_TEMP/ndkiln/bin"/pip install --quiet "$GITHUB_ACTION_PATH"
      shell: bash
    - name: Plan
      id: plan
      env:
        COMMAND: ${{ inputs.command }}
      run: xargs sh -c '"$0" "$@" --dry-run --json' "$RUNNER_TEMP/ndkiln/bin"/ndkiln <<< "$COMMAND" | "$RUNNER_TEMP/ndkiln/bin"/python -c 'import json, sys; print("key=" + json.load(sys.stdin)["key"])' >> "$GITHUB_OUTPUT"
      shell: bash
    - id: cache
      uses: actions/cache/restore@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ format('{0}/ndkiln-{1}', runner.temp, steps.plan.outputs.key) }}
        key: ${{ format('ndkiln-out-{0}', steps.plan.outputs.key) }}
    - name: Build
      if: steps.cache.outputs.cache-hit != 'true'
      env:
        COMMAND: ${{ inputs.command }}
        OWN: ${{ format('{0}/ndkiln-{1}', runner.temp, steps.plan.outputs.key) }}
      run: xargs sh -c '"$0" "$@" --out "$OWN"' "$RUNNER_TEMP/ndkiln/bin"/ndkiln <<< "$COMMAND"
      shell: bash
    - if: github.event_name != 'pull_request' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@55cc8345863c7cc4c66a329aec7e433d2d1c52a9 # v6.1.0
      with:
        path: ${{ format('{0}/ndkiln-{1}', runner.temp, steps.plan.outputs.key) }}
        key: ${{ format('ndkiln-out-{0}', steps.plan.outputs.key) }}
    - name: Copy
      env:
        OWN: ${{ format('{0}/ndkiln-{1}', runner.temp, steps.plan.outputs.key) }}
        OUT: ${{ inputs.out }}
      run: |
        mkdir -p -- "$OUT"
        cp -a -- "$OWN/." "$OUT"
      shell: bash
