name: Checkout
description: Stands in for actions/checkout
inputs:
  ref:
    description: The branch to check out
    default: ${{ github.sha }}
  token:
    description: Needs read access to contents
    default: ${{ github.token }}
  sparse-checkout:
    description: The folders to check out, one a line
  persist-credentials:
    description: Whether to leave the token on disk
    default: "true"
runs:
  using: node24
  main: main.mjs
