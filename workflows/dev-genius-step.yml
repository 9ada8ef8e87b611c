# Runs one step of a run: an expert, then its gate. Dev-Genius dispatches it by this file's name.
name: Dev-Genius step
run-name: ${{ inputs.title }}

on:
  workflow_dispatch:
    inputs:
      run:
        description: The run
        type: string
        required: true
      step:
        description: The step
        type: string
        required: true
      title:
        description: The name shown in the list of workflow runs
        type: string
        required: true
      cache:
        description: Is "write" for gate 0
        type: string

permissions: {}
# A dispatched run could otherwise write caches that every other workflow restores.
cache-mode: read

jobs:
  step:
    if: inputs.cache != 'write'
    name: Step
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions: &permissions
      actions: write # dispatch the next steps
      checks: read # confirm an approval that was given by button
      contents: write # push the run's branches
      deployments: read # find a deployment's URL
      issues: write # comment and label
      pull-requests: write # open the pull request
      statuses: write # report the gates
    steps: &steps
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
          run: ${{ inputs.run }}
          step: ${{ inputs.step }}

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

      - name: Run the step
        # After a failed step too, to report it on the issue.
        if: ${{ !cancelled() }}
        uses: ./.github/actions/dev-genius
        with:
          run: ${{ inputs.run }}
          step: ${{ inputs.step }}
          anthropic-base-url: ${{ vars.ANTHROPIC_BASE_URL }}
          anthropic-workspace-id: ${{ vars.ANTHROPIC_WORKSPACE_ID }}
          openai-base-url: ${{ vars.OPENAI_BASE_URL }}
          # Repository secrets, since not every plan has environments. To use one, add `environment:` to this job.
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }} # zizmor: ignore[secrets-outside-env]
          openai-api-key: ${{ secrets.OPENAI_API_KEY }} # zizmor: ignore[secrets-outside-env]
          registry-token: ${{ secrets.DEV_GENIUS_REGISTRY_TOKEN }} # zizmor: ignore[secrets-outside-env]

  # Gate 0 saves what it has installed for the later steps, so its job alone may write the cache.
  # Whatever else you give the job above, such as a runner, give this one too. While they differ, each step installs.
  scan:
    if: inputs.cache == 'write'
    name: Scan
    cache-mode: write
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions: *permissions
    steps: *steps
