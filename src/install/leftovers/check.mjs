import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";

const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte)$/;

// Add your team's own: which files, what to look for in a line, and what to tell its author.
const RULES = [
  [SCRIPT, /^\s*((test|it|describe|suite)(\.\w+)*\.only\b|(fit|fdescribe)\(["'`])/, "A focused test hides all the others. Make it a plain one."],
  [SCRIPT, /^\s*debugger\s*;?\s*$/, "Remove the debugger statement."],
  [/\.py$/, /^\s*(import i?pdb; *)?(breakpoint|i?pdb\.set_trace)\(\)/, "Remove the breakpoint."],
  [/\.rb$/, /^\s*(binding\.(pry|irb)|byebug)\b/, "Remove the breakpoint."],
  [/\.rs$/, /^[^"/]*\bdbg!\(/, "Remove the dbg! call."],
  [/./, /^(<{7}|>{7}) \S/, "Resolve the conflict, and remove its markers."],
];

const { checkout, change } = JSON.parse(readFileSync(0, "utf8"));
const findings = [];
let checked = 0;
for (const { path, added } of change.files) {
  if (added.length === 0 || !lstatSync(join(checkout, path)).isFile()) continue;
  const rules = RULES.filter(([files]) => files.test(path));
  const lines = readFileSync(join(checkout, path), "utf8").split("\n");
  for (const [first, last] of added) {
    for (let line = first; line <= last; line++, checked++) {
      for (const [, pattern, message] of rules) {
        if (pattern.test(lines[line - 1])) findings.push({ file: path, line, message });
      }
    }
  }
}
console.log(JSON.stringify({ findings, summary: `Nothing left over in ${checked} added line${checked === 1 ? "" : "s"}` }));
