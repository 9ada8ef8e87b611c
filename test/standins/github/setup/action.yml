name: Set up a toolchain
description: Stands in for actions/setup-node and its kin. The machine's own toolchain is used
runs:
  using: composite
  steps:
    - run: "true"
      shell: bash
