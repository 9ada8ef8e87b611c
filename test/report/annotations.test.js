import { expect, test } from "vitest";
import { annotationsOf } from "../../src/report/github/annotations.ts";
import { QualityChecks } from "../../src/steps/qa/quality.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { FAKE_TOKEN } from "../quality/support.js";
import { flowFor } from "../support/histories.js";
import { cleanEnv, tempDir } from "../support/repos.js";

function notes(gate, step, latest, passed = false) {
  const run = { definition: flowFor("feature"), units: new Map([[step, { step, latest }]]) };
  return annotationsOf(gate, passed, run).map(
    (note) => `${note.annotation_level} ${note.path}:${note.start_line} ${note.title}`,
  );
}

test("a bug is noted on its test's file, the worst first, and nowhere if it has no test", () => {
  const bug = (priority, test) => ({ priority, title: "Wrong", steps: "Add", expected: "2", actual: "3", test });
  const output = {
    kind: "verification",
    bugs: [bug("P3", "b.test.js > b"), bug("P0"), bug("P1", "a.test.js > s > a")],
  };
  expect(notes("5-verify", "qa", output)).toEqual(["failure a.test.js:1 P1: Wrong", "notice b.test.js:1 P3: Wrong"]);
  expect(notes("4-tdd", "qa", output)).toEqual([]);
});

test("the proof's findings are noted on their lines, and are no failures once the gate has passed", () => {
  const finding = (code, level, place) => ({ code, level, message: "m", fix: "f", ...place });
  const findings = [
    finding("survivor", "note", { file: "a.js" }),
    finding("changed-expectation", "needs-approval", { file: "a.test.js", line: 7 }),
    finding("nowhere", "failed"),
  ];
  const output = { kind: "work", proof: { findings } };
  expect(notes("4-tdd", "develop", output)).toEqual([
    "failure a.test.js:7 changed-expectation",
    "notice a.js:1 survivor",
  ]);
  expect(notes("4-tdd", "develop", output, true)[0]).toBe("warning a.test.js:7 changed-expectation");
});

test("a secret is noted on its line, until it is waived", async () => {
  const repository = await Repository.create(tempDir(), cleanEnv);
  const sha = await repository.edit(null, [["a.js", "x"]]);
  const state = { definition: flowFor("feature"), base: { sha }, plan: { tasks: [] }, waivers: new Map() };
  const checks = new QualityChecks({ repository, state, settings: { quality: { skip: [] } } }, null, { all: [] });
  const [{ id }] = await checks.secrets(await repository.edit(sha, [["a.js", `\nkey = "${FAKE_TOKEN}";`]]));
  const shown = () => notes("5-verify", "qa", { kind: "verification", bugs: [], quality: checks.results });
  expect(shown()).toEqual(["failure a.js:2 The secrets check"]);
  state.waivers.set(id, {});
  expect(shown()).toEqual([]);
});
