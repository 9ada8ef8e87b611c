# The manifest from which `dg serve` registers the GitHub App. docs/app.md says what each permission is for.
name: Dev-Genius
description: Turns an issue into a pull request through nine gates decided by code
public: false

default_permissions:
  actions: write # dispatch the step jobs, and see whether they have ended
  checks: write # report the gates, with buttons
  contents: write # push the run's board, merge on /dg merge
  deployments: read # find a deployment's URL
  issues: write # comment and label
  merge_queues: read # learn of merge groups
  metadata: read # see who has write access
  pull_requests: write # comment, label and review
  statuses: write # read CI; GitHub asks for write before a ruleset may name the App as a check's source

default_events:
  - check_run
  - issue_comment
  - issues
  - merge_group
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - push
  - workflow_run
