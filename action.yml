name: famfile
description: Fails a job while a sub-agent's work is unfinished, and lists the sub-agents in the job's summary.
branding:
  icon: check-square
  color: green

inputs:
  strict:
    description: Also fail for children that failed, were cancelled or detached, or show no plain success.
    default: "true"
  allow-missing:
    description: Pass if there is no family, as when the agent started no child.
    default: "false"
  import:
    description: First read the agent's transcripts. Turn it off where only hooks or commands keep the family.
    default: "true"
  install-only:
    description: Put famfile on the PATH, and do nothing else.
    default: "false"

runs:
  using: composite
  steps:
    - id: download
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run" download
      # GitHub gives a composite action these two only in `env`.
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}

    - id: cache
      if: steps.download.outputs.cache-key != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/famfile/bin
        key: ${{ steps.download.outputs.cache-key }}

    - id: build
      if: steps.download.outputs.cache-key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run" build

    # Saved here and not at the job's end, since a job that the gate fails saves nothing then.
    - if: steps.build.outcome == 'success'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/famfile/bin
        key: ${{ steps.download.outputs.cache-key }}

    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run" gate
      env:
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_ALLOW_MISSING: ${{ inputs.allow-missing }}
        INPUT_IMPORT: ${{ inputs.import }}
        INPUT_INSTALL_ONLY: ${{ inputs.install-only }}
