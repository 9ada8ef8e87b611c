import type { ProofFinding } from "../domain/outputs/proof.ts";
import type { SourceEdit } from "./source.ts";

const LACKS: [what: string, message: RegExp][] = [
  ["the installed metadata of", /No package metadata was found for (\S+)|The '([^']+)' distribution was not found/],
  [
    "the program",
    /\bspawn(?:Sync)? ([\w.-]+) ENOENT|"([\w.-]+)": executable file not found|\s([\w.-]+): command not found/,
  ],
  ["the module", /No module named '(\w+)'|Cannot find (?:module|package) '(@?\w[\w./-]*)'/],
];

/**
 * What to say in place of the failure of a new test that asks for something this machine lacks. What the changed
 * source asks for is the change's to provide. A module may also be one that it forgot, so that is more than a note.
 */
export function couldNotRun(failure: ProofFinding, edits: SourceEdit[]): ProofFinding | undefined {
  for (const [what, pattern] of LACKS) {
    const name = pattern.exec(failure.message)?.slice(1).find(Boolean);
    if (!name || (!what.includes("metadata") && edits.some(({ after }) => after?.text.includes(name)))) continue;
    return {
      ...failure,
      code: "tests-not-run",
      level: what === "the module" ? "unproven" : "note",
      message: `${failure.test ?? failure.file} could not be run: ${what} ${name} is not here.`,
      fix: "Install it, or add it to the change, and try again.",
    };
  }
  return undefined;
}
