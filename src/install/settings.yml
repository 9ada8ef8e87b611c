# yaml-language-server: $schema=actions/dev-genius/settings-schema
# Dev-Genius reads this from the default branch. Every setting is optional, and the schema above describes them all.
# prettier-ignore
---
budget:
  dollars: 10 # the most that one run may spend on models

# The test command is detected. The others, once named, must pass before a change is accepted.
# commands:
#   {commands}

# Other people's pull requests pass the gates as not checked. To judge them, set this and run dg init again:
# otherPullRequests: verify

# For tests that need a service, such as a database:
# sandbox:
#   env:
#     DATABASE_URL: postgres://localhost:5432/test
#   ports: [5432]
