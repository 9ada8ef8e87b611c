# Mends a run's pull request when the repository's own CI fails on it. The setting mendCi turns that off.
# It holds no API key and runs none of the repository's code.
name: Dev-Genius CI

on: # zizmor: ignore[dangerous-triggers] The event only names a commit; all else is read from GitHub.
  workflow_run:
    workflows: ["**"]
    types: [completed]
    branches: ["dg/work/**"]

permissions: {}
cache-mode: none

jobs:
  mend:
    name: Failed CI
    # A fork may have a branch of the same name.
    if: >-
      contains(fromJSON('["failure", "timed_out"]'), github.event.workflow_run.conclusion) &&
      github.event.workflow_run.head_repository.full_name == github.repository &&
      !startsWith(github.event.workflow_run.path, '.github/workflows/dev-genius')
    runs-on: ubuntu-24.04
    # A spent rate limit is waited out, which can take an hour.
    timeout-minutes: 70
    permissions:
      actions: write # read the failed job's log, dispatch steps, switch the schedule
      checks: read # see what has failed
      contents: write # push the run's branches
      deployments: read # find a deployment's URL
      issues: write # comment and label
      pull-requests: write # comment on the pull request
      statuses: write # report the gates
    steps:
      - name: Fetch the action
        uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.repository.default_branch }}
          sparse-checkout: .github/actions/dev-genius
          persist-credentials: false

      - name: Read the failure
        uses: ./.github/actions/dev-genius
        with:
          feedback: "true"
