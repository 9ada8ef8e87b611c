name: Set up a toolchain
description: Stands in for actions/setup-node and its kin. It prints its inputs, and the machine's own toolchain is used
runs:
  using: node24
  main: main.mjs
