description: Blocks focused tests, debugger statements and conflict markers in the lines that a change adds.
profile: minimal
gates:
  leftovers:
    gate: 5
    run: node check.mjs
