import * as bug from "../../../examples/bug/scenario.js";
import { edit, lock, submit, turn, usual, write } from "../../../examples/feature/scenario.js";
import { tempDir } from "../../support/repos.js";
import { featureStage } from "../../support/stage.js";

/** A report that `half` does not halve, in a repository of `files`. `own` and `qa` are a test's file, text and title. */
export function bugStage({ files, source, fix, own, qa }, options) {
  const task = { ...bug.task, files: { create: [], modify: [source], test: [own[0]] } };
  const cite = ([file, , title]) => ({ evidence: [{ criterion: "AC-1", tests: [`${file} > ${title}`] }] });
  const fixed = submit({ summary: "Halves.", rootCause: "It did not divide.", ...cite(own) });
  const script = [
    ["plan", [submit({ summary: "Divide by two.", expected: "Half of 4 is 2", tasks: [task] })]],
    ...bug.planning.slice(1),
    ["develop", [turn(write(...own), lock), turn(edit(source, ...fix)), fixed]],
    ["qa", [turn(write(...qa)), submit(cite(qa))]],
    ...usual("review"),
  ];
  const issue = { title: "half does not halve", body: "Half of 4 should be 2." };
  const settings = { ".github/dev-genius.yml": "proof: { mutants: 1 }\n" };
  return featureStage({ repo: tempDir(), files: { ...settings, ...files }, issue, script, ...options });
}
