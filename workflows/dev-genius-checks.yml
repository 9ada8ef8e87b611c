# Gives the nine gates their results on merge groups, and on pull requests that are not a run's, so that a ruleset can
# require them. It holds no secret, and neither fetches nor runs a pull request's code.
name: Dev-Genius checks

on: # zizmor: ignore[dangerous-triggers] The event only names a commit; all else is read from GitHub.
  workflow_run:
    # A pull request can delete those two, and any other workflow that runs its code can post results that must be replaced.
    workflows: [Dev-Genius relay, Dev-Genius verify, "**"]
    types: [completed]
  # A pull request that conflicts starts no workflow, not even when its base moves and the conflict goes.
  push:
    branches-ignore: ["dg/**"]

permissions: {}
cache-mode: none

jobs:
  checks:
    name: Checks
    if: >-
      (github.event_name == 'push' && github.ref_name == github.event.repository.default_branch) ||
      (github.event_name == 'workflow_run' && (
      startsWith(github.event.workflow_run.event, 'pull_request') ||
      github.event.workflow_run.event == 'merge_group' ||
      (github.event.workflow_run.event == 'push' && startsWith(github.event.workflow_run.head_branch, 'dg/work/'))) &&
      (github.event.workflow_run.conclusion != 'skipped' ||
      (github.event.workflow_run.name == 'Dev-Genius relay' &&
      !startsWith(github.event.workflow_run.event, 'pull_request_review') &&
      github.event.workflow_run.display_title != 'Dev-Genius (text edited)')))
    # A job that is dropped from the queue is replaced by one that does the same.
    concurrency:
      group: dev-genius-checks-${{ github.event.workflow_run.head_sha || github.ref }}
    runs-on: ubuntu-slim
    timeout-minutes: 15
    permissions:
      actions: read # find the dg verify job
      checks: read # read its verdict
      contents: read # read the settings, the ancestry and the runs' logs
      issues: read # read labels and approvals
      pull-requests: read # list the open pull requests
      statuses: write # report the gates
    steps:
      - name: Fetch the action
        uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.repository.default_branch }}
          sparse-checkout: .github/actions/dev-genius
          persist-credentials: false

      - name: Report the gates
        uses: ./.github/actions/dev-genius
