import { expect, test } from "vitest";
import { recall, remember } from "../../src/blackboard/memory.ts";
import { estimate } from "../../src/report/run/estimate.ts";
import { Remote } from "../../src/workspace/git/remote.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { History, OUTPUTS, PLAN } from "../support/histories.js";
import { cleanEnv, git, makeRepo, tempDir } from "../support/repos.js";

function estimateAfter(...runs) {
  const pastRuns = runs.map(([dollars, minutes]) => ({ run: "1-1", sizes: ["S"], dollars, minutes }));
  const history = new History({ outputs: { scan: { ...OUTPUTS.scan, pastRuns } } });
  history.passUntil();
  return estimate({ ...history.state, publisher: "action" }, { tasks: [{ size: "M" }] });
}

test("an estimate follows the repository's own runs, and not the one that went astray", () => {
  expect(estimateAfter()).toMatch(/sizes: \$0\.50 and 15 runner minutes/);
  expect(estimateAfter([0.05, 22], [9, 0], [0.04, 22])).toMatch(/3 earlier runs.*: \$0\.10 and 30 runner minutes/);
  expect(estimateAfter([0.05, 0])).toMatch(/\$0\.10 and, from the sizes alone, 15/);
});

test("an old memory gains what each complete run cost after its plan, once, for the last few", async () => {
  const dir = makeRepo({ "memory.json": '{"v":1,"stack":[],"patterns":[],"decisions":["kept"],"quoted":{}}' });
  git(dir, "update-ref", "refs/dg/memory", "HEAD");
  const remote = Remote.onDisk(await Repository.create(tempDir(), cleanEnv), dir);
  const history = new History();
  const keep = (run) => remember(remote, { ...history.state, run, firstBase: git(dir, "rev-parse", "HEAD") });
  history.passUntil();
  const planning = history.state.spent;
  history.say({ name: "approve" });
  await keep("unfinished");
  expect(await recall(remote, new Map())).toMatchObject({ decisions: ["kept"], pastRuns: undefined });
  history.passUntil();
  for (const run of ["1", "2", "3", "4", "5", "6", "6"]) await keep(run);
  const { pastRuns } = await recall(remote, new Map());
  expect(pastRuns.map(({ run }) => run).join("")).toBe("23456");
  const { dollars, minutes } = history.state.spent;
  expect(planning.dollars).toBeGreaterThan(0);
  expect(pastRuns[0]).toEqual({
    run: "2",
    sizes: PLAN.tasks.map(({ size }) => size),
    dollars: dollars - planning.dollars,
    minutes: minutes - planning.minutes,
  });
});
