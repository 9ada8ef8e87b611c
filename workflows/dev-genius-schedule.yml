# Restarts dead steps, picks up missed commands and paces /dg loop.
# Dev-Genius enables and disables it by this file's name, so it costs nothing while no run needs it.
# It holds no API key and runs none of the repository's code.
name: Dev-Genius schedule
run-name: Dev-Genius schedule

on:
  schedule:
    # Off the hour, when GitHub delays and drops the most scheduled runs.
    - cron: "3,13,23,33,43,53 * * * *"
  workflow_dispatch:

concurrency:
  group: dev-genius-schedule
permissions: {}
cache-mode: none

jobs:
  sweep:
    name: Sweep
    runs-on: ubuntu-24.04
    # A spent rate limit is waited out, which can take an hour.
    timeout-minutes: 70
    permissions:
      actions: write # dispatch steps, switch the schedule
      checks: read # see whether CI is green
      contents: write # push the run's branches
      deployments: read # find a deployment's URL
      issues: write # comment and label
      pull-requests: write # open the pull request
      statuses: write # report the gates
    steps:
      - name: Fetch the action
        uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.repository.default_branch }}
          sparse-checkout: .github/actions/dev-genius
          persist-credentials: false

      - name: Sweep the runs
        uses: ./.github/actions/dev-genius
