name: gpulap
description: Records the base and the head of a pull request in turns, and fails if the head is slower, stutters or is broken.
inputs:
  package:
    description: The gpulap package, as `npm install` takes it, such as the path or URL of its tarball. Leave it empty if the build installs gpulap, or if it is on the PATH.
    default: ''
  build:
    description: A shell command that builds one side, run in each checkout.
    default: ''
  page:
    description: The page to record, as a file or folder in the checkout. Give this or `command`.
    default: ''
  command:
    description: The Node, Deno or native program to record, with its arguments.
    default: ''
  record-args:
    description: More options for `gpulap record`, quoted as in a shell.
    default: ''
  compare-args:
    description: More options for `gpulap compare`, quoted as in a shell.
    default: ''
  runs:
    description: The number of recordings of each side.
    default: '3'
  frames:
    description: The number of frames in each recording. Leave it empty if `record-args` sets another limit.
    default: '200'
  limits:
    description: A limits file in the checkout, for `gpulap check`.
    default: ''
  base:
    description: The commit to compare with.
    default: ${{ github.event.pull_request.base.sha || github.event.before }}
  node-version:
    description: The version of Node for the build.
    default: '22'
  comment:
    description: Whether to post the table on the pull request.
    default: 'true'
  artifact:
    description: The name of the artifact that holds the captures and the comparison page.
    default: gpulap
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: ${{ inputs.node-version }}
    - name: Record and compare
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action.sh"'
      env:
        INPUT_PACKAGE: ${{ inputs.package }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_PAGE: ${{ inputs.page }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_RECORD_ARGS: ${{ inputs.record-args }}
        INPUT_COMPARE_ARGS: ${{ inputs.compare-args }}
        INPUT_RUNS: ${{ inputs.runs }}
        INPUT_FRAMES: ${{ inputs.frames }}
        INPUT_LIMITS: ${{ inputs.limits }}
        INPUT_BASE: ${{ inputs.base }}
        PULL_REQUEST: ${{ inputs.comment == 'true' && !github.event.pull_request.head.repo.fork && github.event.pull_request.html_url || '' }}
        GH_TOKEN: ${{ github.token }}
    - uses: actions/upload-artifact@v4
      if: ${{ !cancelled() }}
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/gpulap
        if-no-files-found: ignore
