# Reads /dg commands and labels, notices what people do to a run's branch, issue and pull request, and dispatches the steps that are due.
# Only its last step, which answers a question, gets the API key. It runs the repository's code
# only to judge a suggestion or a merge of the base, in the sandbox.
name: Dev-Genius

on: # zizmor: ignore[dangerous-triggers] The relay only names a comment; all else is read from GitHub.
  issue_comment:
    types: [created]
  issues:
    types: [labeled, closed, transferred, deleted]
  # New heads are the business of dev-genius-relay.yml.
  pull_request:
    types: [labeled, closed, reopened, edited]
  push:
    branches: ["dg/work/**"]
  # A review's own events would run this file as the pull request has it, so they come through the relay.
  workflow_run:
    workflows: [Dev-Genius relay]
    types: [completed]

# Add no concurrency group: it would cancel commands that are waiting.
permissions: {}
cache-mode: none

jobs:
  command:
    name: Command
    # Keeps ordinary comments from starting a job; the action decides what is a command and who may give one.
    # Strangers start none, but for an issue's author who answers. CONTRIBUTOR is let in, as a private member can look so.
    # If a writer is taken for a stranger, list them in the variable DEV_GENIUS_WRITERS, with commas and no spaces.
    # Expressions ignore letter case but have no patterns, so each way to begin a line is listed.
    if: >-
      startsWith(github.event.workflow_run.display_title, 'Dev-Genius command in ') ||
      (!contains(fromJSON('["NONE", "FIRST_TIMER", "FIRST_TIME_CONTRIBUTOR", "MANNEQUIN"]'),
      github.event.comment.author_association ||
      (github.event.sender.id == github.event.issue.user.id && github.event.issue.author_association) || 'unknown') ||
      contains(format(',{0},', vars.DEV_GENIUS_WRITERS), format(',{0},', github.event.sender.login)) || (
      github.event.sender.id == github.event.issue.user.id && !github.event.issue.pull_request &&
      contains(github.event.issue.labels.*.name, 'dg:needs-you') &&
      (contains(github.event.comment.body, 'answer') || contains(github.event.comment.body, 'ａｎｓｗｅｒ')))) &&
      (github.event_name != 'pull_request' || (
      github.event.pull_request.head.repo.full_name == github.repository &&
      startsWith(github.event.pull_request.head.ref, 'dg/work/'))) && (
      (github.event_name == 'pull_request' && (github.event.action == 'reopened' || github.event.changes.base)) ||
      (contains(fromJSON('["closed", "transferred", "deleted"]'), github.event.action) && (
      github.event_name == 'pull_request' ||
      contains(github.event.issue.labels.*.name, 'dg:running') ||
      contains(github.event.issue.labels.*.name, 'dg:needs-you') ||
      contains(github.event.issue.labels.*.name, 'dg:done'))) ||
      (github.event.sender.type != 'Bot' && (
      github.event_name == 'push' ||
      github.event.label.name == 'dg:plan' ||
      github.event.label.name == 'dg:bug' ||
      github.event.label.name == 'dg:approved' ||
      github.event.label.name == 'dg:paused' ||
      startsWith(github.event.comment.body, '/dg') ||
      startsWith(github.event.comment.body, ' /dg') ||
      contains(github.event.comment.body, fromJSON('"\n/dg"')) ||
      contains(github.event.comment.body, fromJSON('"\n /dg"')) ||
      contains(github.event.comment.body, '  /dg') ||
      contains(github.event.comment.body, fromJSON('"\t/dg"')) ||
      contains(github.event.comment.body, fromJSON('"\u00a0/dg"')) ||
      contains(github.event.comment.body, fromJSON('"\u3000/dg"')) ||
      contains(github.event.comment.body, fromJSON('"\u3000 /dg"')) ||
      contains(github.event.comment.body, fromJSON('"\ufeff/dg"')) ||
      contains(github.event.comment.body, '／ｄｇ') ||
      contains(github.event.comment.body, '／dg') ||
      contains(github.event.comment.body, '/ｄｇ'))))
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

      - name: Handle the command
        id: command
        uses: ./.github/actions/dev-genius
        with:
          feedback: "true"
          code-alone: "true"
          has-key: ${{ secrets.ANTHROPIC_API_KEY != '' || secrets.OPENAI_API_KEY != '' }} # zizmor: ignore[secrets-outside-env]

      # The rest is as in dev-genius-step.yml, and saves a job for a question, and where no model is needed.
      # If the two differ, as when you add a toolchain there, that workflow does the work.
      - name: Choose the toolchains
        id: toolchains
        if: steps.command.outputs.step
        uses: ./.github/actions/dev-genius
        with:
          toolchains: "true"
          run: ${{ steps.command.outputs.run }}
          step: ${{ steps.command.outputs.step }}

      - name: Set up the toolchains
        if: steps.toolchains.outputs.set-up == 'true'
        timeout-minutes: 15
        uses: ./.dev-genius-toolchains

      - name: Prepare the sandbox
        if: steps.command.outputs.step && !steps.command.outputs.question
        # The action must run even if this fails: it is what tells the maintainer that the sandbox is missing.
        continue-on-error: true
        timeout-minutes: 5
        run: |
          if bwrap --unshare-all --unshare-user --ro-bind / / true 2>/dev/null; then
            exit 0
          fi
          # Through sh, since knip would take the builtin for a package that is not listed.
          if ! sh -c 'command -v bwrap' >/dev/null; then
            sudo -n apt-get update -qq || echo "Some package lists could not be updated."
            sudo -n apt-get install -y -qq --no-install-recommends bubblewrap
          fi
          if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
            sudo -n sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          fi

      - name: Run the step
        if: steps.command.outputs.step && !steps.command.outputs.question && !cancelled()
        uses: ./.github/actions/dev-genius
        with:
          code-alone: "true"
          run: ${{ steps.command.outputs.run }}
          step: ${{ steps.command.outputs.step }}
          registry-token: ${{ secrets.DEV_GENIUS_REGISTRY_TOKEN }} # zizmor: ignore[secrets-outside-env]

      # To keep the key out of this job, delete this step and `has-key` above. A question then takes a second job.
      - name: Answer the question
        id: question
        if: steps.command.outputs.question && !cancelled()
        uses: ./.github/actions/dev-genius
        with:
          run: ${{ steps.command.outputs.run }}
          step: ${{ steps.command.outputs.step }}
          anthropic-base-url: ${{ vars.ANTHROPIC_BASE_URL }}
          anthropic-workspace-id: ${{ vars.ANTHROPIC_WORKSPACE_ID }}
          openai-base-url: ${{ vars.OPENAI_BASE_URL }}
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env]
          openai-api-key: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env]
