# Judges any pull request with the proof. It holds no secret, and its token can only read.
name: Dev-Genius verify
# dev-genius-checks.yml passes over a run of the first name. An empty name would become the pull request's title.
run-name: ${{ github.event.action == 'edited' && !github.event.changes.base && 'Dev-Genius (text edited)' || format('dg verify on pull request {0}', github.event.number) }}

on:
  pull_request:
    # Do not skip the job for other labels: a skipped job satisfies a required check.
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]

permissions: {}
cache-mode: read

jobs:
  verify:
    # Of edits, only a new base matters. The job is skipped for the others, under a name that no ruleset requires.
    if: github.event.action != 'edited' || github.event.changes.base
    name: ${{ github.event.action == 'edited' && !github.event.changes.base && 'Text edited' || 'dg verify' }}
    concurrency:
      group: dev-genius-verify-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      actions: read # learn when the head was pushed
      contents: read # fetch the commits and the settings
      issues: read # read labels and approvals
      pull-requests: read # the same, on a pull request
    steps:
      - name: Fetch the action
        uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          ref: ${{ github.event.repository.default_branch }}
          sparse-checkout: .github/actions/dev-genius
          persist-credentials: false

      - name: Choose the toolchains
        # By the base's CI and manifests. It writes the next step's action, with only what this runner lacks.
        id: toolchains
        uses: ./.github/actions/dev-genius
        with:
          toolchains: "true"
          verify: "true"

      - name: Set up the toolchains
        if: steps.toolchains.outputs.set-up == 'true'
        timeout-minutes: 15
        uses: ./.dev-genius-toolchains

      - name: Prepare the sandbox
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

      # Set up your toolchain here if the one chosen above will not do. A step of your own takes its place.
      # Do not install dependencies or run the repository's code here: this is outside the sandbox.

      - name: Judge the pull request
        uses: ./.github/actions/dev-genius
        with:
          verify: "true"
