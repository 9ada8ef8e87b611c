# Tells dev-genius-checks.yml that a pull request or a merge group needs the gates' results.
# This file runs as the pull request has it, and for a fork or Dependabot with a token that cannot write, so it does
# nothing: its one job is always skipped, which costs no minute, and the end of the run is the message.
name: Dev-Genius relay
# dev-genius-checks.yml passes over a run of the first name. An empty name would become the pull request's title.
run-name: ${{ github.event.action == 'edited' && !github.event.changes.base && 'Dev-Genius (text edited)' || 'Dev-Genius relay' }}

on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
  merge_group:

permissions: {}
cache-mode: none

jobs:
  relay:
    name: Relay
    if: github.event_name == 'never'
    runs-on: ubuntu-slim
    steps:
      - run: "true"
