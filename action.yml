name: capvgen review
description: Check OpenShift vSphere configs, and say what a pull request would do to the running clusters.
inputs:
  version:
    description: The release of capvgen to fetch, such as 0.3.0.
    required: true
  sha256:
    description: The SHA-256 of that release's archive for this runner.
    required: true
  url:
    description: The folder that serves the archive. By default, that release of this action's repository.
    default: ""
  path:
    description: The folder that holds the clusters.
    default: .
  base:
    description: The git revision to compare with. By default, the commit of the target branch that the pull request's checkout builds on.
    default: ""
  fail-on:
    description: Effects and hazards, between commas, that fail the job, beside each cluster's own failOn.
    default: ""
  permit:
    description: Effects and hazards, between commas, to let through in this run.
    default: ""
  steps:
    description: "`true` adds the steps that carry the change out."
    default: "false"
  token:
    description: For the comment on the pull request. If it is empty, the review is only in the job summary.
    default: ${{ github.token }}
outputs:
  changed:
    description: "`true` or `false`: whether any cluster differs from the base. Empty if that is not known."
    value: ${{ steps.review.outputs.changed }}
runs:
  using: composite
  steps:
    - name: Fetch capvgen
      shell: bash
      env:
        VERSION: ${{ inputs.version }}
        SHA256: ${{ inputs.sha256 }}
        URL: ${{ inputs.url }}
        REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/fetch"
    - name: Review
      id: review
      shell: bash
      env:
        CLUSTERS: ${{ inputs.path }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        PERMIT: ${{ inputs.permit }}
        STEPS: ${{ inputs.steps }}
        TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        PULL_REQUEST_HEAD: ${{ github.event.pull_request.head.sha }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/review"
