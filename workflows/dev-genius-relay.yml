# Tells dev-genius-checks.yml that a pull request or a merge group needs the gates' results, and dev-genius.yml that a
# review may hold a command.
# This file runs as the pull request has it, and for a fork or Dependabot with a token that cannot write, so it does
# nothing: its one job is always skipped, which costs no minute, and the end of the run is the message.
name: Dev-Genius relay
# Those two go by the run's name. An empty name would become the pull request's title.
# As in dev-genius.yml, bots and strangers start no job.
run-name: >-
  ${{ !startsWith(github.event_name, 'pull_request_review') &&
  (github.event.action == 'edited' && !github.event.changes.base && 'Dev-Genius (text edited)' || 'Dev-Genius relay') ||
  github.event.sender.type != 'Bot' &&
  (!contains(fromJSON('["NONE", "FIRST_TIMER", "FIRST_TIME_CONTRIBUTOR", "MANNEQUIN"]'),
  github.event.comment.author_association || github.event.review.author_association) ||
  contains(format(',{0},', vars.DEV_GENIUS_WRITERS), format(',{0},', github.event.sender.login))) &&
  (contains(github.event.comment.body || github.event.review.body, '/dg') ||
  contains(github.event.comment.body || github.event.review.body, '／dg') ||
  contains(github.event.comment.body || github.event.review.body, 'ｄｇ')) &&
  format('Dev-Genius command in {0}-{1} on #{2}', github.event.comment && 'inline' || 'review',
  toJSON(github.event.comment.id || github.event.review.id), github.event.pull_request.number) ||
  'Dev-Genius (no command)' }}

on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]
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
