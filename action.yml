name: caseprof
description: Compares a pull request with its base, and says in one comment which function got slower.
inputs:
  build:
    description: Shell command that builds a revision, at the root of its checkout.
    required: true
  program:
    description: The tests, benchmarks or CTest folder that it builds, as a path from that root.
    required: true
  arguments:
    description: The program's own arguments, one to a line.
    default: ""
  options:
    description: Options for `caseprof compare`, one to a line, such as --total-time=5m.
    default: ""
  revisions:
    description: The commits to compare. By default, the pull request and its base.
    default: ""
  package:
    description: >-
      Address of caseprof's archive or Debian package. Without it, or a caseprof in PATH, the action takes the archive
      of the release that it is used at, or else builds caseprof.
    default: ""
  name:
    description: Of the comment and the artifact. Give each comparison of a workflow its own.
    default: caseprof
  token:
    description: For the comment. Empty for none.
    default: ${{ github.token }}
outputs:
  status:
    description: The exit status of `caseprof compare`.
    value: ${{ steps.compare.outputs.status }}
  folder:
    description: Holds compare.html, findings.json and findings.md.
    value: ${{ steps.compare.outputs.folder }}
runs:
  using: composite
  steps:
    - name: Install caseprof
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
        REPOSITORY: ${{ github.action_repository }}
        VERSION: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/action/install"'
    - name: Compare
      id: compare
      shell: bash
      env:
        BUILD: ${{ inputs.build }}
        PROGRAM: ${{ inputs.program }}
        ARGUMENTS: ${{ inputs.arguments }}
        OPTIONS: ${{ inputs.options }}
        REVISIONS: ${{ inputs.revisions }}
        BASE: ${{ github.event.pull_request.base.sha }}
        TOPIC: ${{ github.event.pull_request.head.sha }}
      run: '"$GITHUB_ACTION_PATH/action/compare"'
    - name: Comment
      shell: bash
      env:
        FOLDER: ${{ steps.compare.outputs.folder }}
        NAME: ${{ inputs.name }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        GH_TOKEN: ${{ inputs.token }}
      run: '"$GITHUB_ACTION_PATH/action/comment"'
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.compare.outputs.folder }}
        overwrite: true
    - name: Verdict
      shell: bash
      env:
        STATUS: ${{ steps.compare.outputs.status }}
      run: exit "$STATUS"
