name: Dev-Genius
description: Turns an issue into a pull request through nine gates decided by code
inputs:
  github-token:
    description: Needs write access to actions, contents, issues, pull requests and statuses
    default: ${{ github.token }}
  anthropic-api-key:
    description: The Anthropic API key. Only a step needs it
  anthropic-workspace-id:
    description: The workspace to use, for a key that belongs to none
  anthropic-base-url:
    description: Where the Messages API is served, if not by Anthropic itself
  openai-api-key:
    description: The key for OpenAI or a compatible server. Only a step needs it
  openai-base-url:
    description: The address of a compatible server, with its path, such as /v1
  model-platform:
    description: Who serves the models unless the settings say, of anthropic, openai, bedrock, vertex and foundry. The last three take their credentials from the step's environment. If blank, anthropic, or openai if only that is set up
  registry-token:
    description: A read-only token for a private npm registry
  run:
    description: The run that the step belongs to. Without `run` and `step`, the action handles the event's command or label
  step:
    description: The step to run
  code-alone:
    description: Set to "true" in a job that has no model. A command then names a step that needs none in its outputs, for the same job to run
    default: "false"
  has-key:
    description: Set to "true", beside `code-alone`, if the job's step `question` has an API key. A question is then left to that step
    default: "false"
  verify:
    description: Set to "true" to judge the event's pull request with the proof. It needs no key, and only a token that reads
    default: "false"
  feedback:
    description: Set to "true" to act on the command in a review, or the failed CI, that a `workflow_run` event tells of. Without it, that event has the gates reported
    default: "false"
  toolchains:
    description: Set to "true", beside `run` and `step` or `verify`, to only write the action `.dev-genius-toolchains`, which sets up what the base needs and the runner lacks
    default: "false"
  job-minutes:
    description: After this long, a step saves its work and continues in a new job. Keep it well under the job's timeout
    default: "50"
  sandbox:
    description: Set to "false" to run the repository's commands without the sandbox. The report then says so
    default: "true"
  job-status:
    description: How the job's earlier steps went. After a failure, the run stops and says so. Leave it unset
    default: ${{ job.status }}
outputs:
  set-up:
    description: Is "true" when `toolchains` has written an action
  run:
    description: With `code-alone`, the run of the step that is left to this job
  step:
    description: With `code-alone`, that step
  question:
    description: With `has-key`, is "true" when that step answers a question
runs:
  using: node24
  main: dist/action/main
