import { expect, test } from "vitest";
import {
  addTests,
  call,
  edit,
  lock,
  QA_TESTS,
  qaTests,
  SOURCE,
  source,
  submit,
  TESTS,
  turn,
  usual,
  verification,
  work,
  write,
} from "../../examples/feature/scenario.js";
import { gateRows } from "../../src/pipeline/gates.ts";
import { coverageReport } from "../../src/report/description/report.ts";
import { qualityOf } from "../../src/report/sections/quality.ts";
import { plannedRun } from "../support/local-run.js";
import { needs } from "../support/needs.js";
import { advisory, startRegistry, TINY, TOKEN } from "../support/registry.js";
import { commitFiles, git } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { FAKE_TOKEN, SERVER } from "./support.js";

shareTestRuns();

const developing = (content) => ["develop", [turn(addTests, lock, write(SOURCE, content)), submit(work)]];
const reworking = (...calls) => ["develop", [turn(...calls), submit(work)]];
const unchanged = ["develop", [submit(work)]];
const closing = usual("qa", "review", "rescan");
const statuses = (results) => Object.fromEntries(results.map(({ check, status }) => [check, status]));
const idIn = (reason) => /^\[(F-\w+)\]/.exec(reason)[1];

async function finish(local) {
  while (local.due()) await local.next();
  return local.run.state;
}

function board(local) {
  return git(local.dir, "log", "-p", "dg/board/local-1", "--", ":!*.pack");
}

const leaky = `// ${FAKE_TOKEN}\n`;

test("a developer's secret reaches no commit and no draft, until a person waives it", async () => {
  const leakyTests = turn(call("run", { command: `echo '${leaky}' >> ${TESTS}` }), lock);
  const insisting = ["develop", [turn(addTests, lock, write(SOURCE, leaky + source)), ...Array(3).fill(submit(work))]];
  const local = await plannedRun({
    script: [
      ["develop", [turn(addTests), leakyTests, ...Array(3).fill(submit(work))]],
      insisting,
      developing(leaky + source),
    ],
  });
  await local.next();
  expect(local.told("develop").join()).toMatch(/duration\.test\.js:\d+ holds what looks like a secret/);
  const { verdict, draft } = await local.next();
  expect(verdict.summary).toBe("The change holds what looks like a secret, so it was not pushed");
  expect(draft.files).toEqual([SOURCE, TESTS]);
  expect(await local.host.remote.repository.read(draft.commit, SOURCE)).toBe(leaky.replace(FAKE_TOKEN, "***") + source);
  expect(git(local.dir, "cat-file", "--batch-all-objects", "--batch")).not.toContain(FAKE_TOKEN);
  expect(local.run.state.head).toBe(local.run.state.base.sha);

  await local.give({ name: "waive", id: idIn(verdict.reasons[0]), reason: "A sample" });
  expect((await local.next()).status).toBe("passed");
});

test("a person's secret goes back before anything can print it, QA may add none, and the report says that history holds it", async () => {
  const local = await plannedRun({
    script: [
      developing(source),
      reworking(write(SOURCE, source)),
      [
        "qa",
        [
          turn(write(QA_TESTS, leaky + qaTests), call("submit", verification)),
          turn(write(QA_TESTS, qaTests), call("submit", verification)),
        ],
      ],
      ...usual("review", "rescan"),
    ],
    settings: `commands:\n  lint: "! grep ghp_ ${SOURCE}"\nquality:\n  skip: [build]`,
  });
  await local.next();
  git(local.dir, "checkout", "--quiet", "dg/work/local-1");
  commitFiles(local.dir, { [SOURCE]: leaky + source });
  git(local.dir, "checkout", "--quiet", "main");
  await local.run.refresh();
  await local.run.catchUp();
  expect((await local.next()).step).toBe("sync");
  const { verdict, latest } = await local.next();
  expect(verdict).toMatchObject({ signal: "BUG", summary: "The quality checks fail: secrets", tasks: ["T-001"] });
  expect(verdict.waivable).toBeUndefined();
  expect(statuses(latest.quality)).toMatchObject({ secrets: "failed", lint: "not-run", coverage: "not-run" });
  expect(local.model.requestsOf("qa")).toEqual([]);

  const state = await finish(local);
  expect(local.briefs("develop")[1]).toMatch(/sent_back_to_you.*src\/duration.js:1 holds what looks like a secret/s);
  expect(local.told("qa").join()).toContain(`${QA_TESTS}:1 holds what looks like a secret`);
  const report = coverageReport(state, null);
  expect(report).toMatch(/still in the branch's history.*src\/duration\.js:1/);
  expect(report).toContain("| coverage | ✅ passed | The tests run 8 of 8 changed lines: 100%");
  expect(report).toMatch(
    /\| types \| ▫️ not run \|.*\n\| lint \| ✅ passed \|.*\n\| build \| ▫️ not run \| quality.skip/,
  );
  expect(gateRows(state)[5].summary).toMatch(/; 3 of 7 quality checks passed, 4 not run$/);
  expect(board(local)).toContain("+| types | ▫️ not run |");
  expect(report + board(local)).not.toContain(FAKE_TOKEN);
});

test("untested lines go back by number, and tests for them pass the gate", async () => {
  const extra =
    "export function more(n) {\n  const a = n + 1;\n  const b = a + 1;\n  const c = b + 1;\n  return c;\n}\n";
  const covering = `test("more", async () => assert.equal((await import("../${SOURCE}")).more(0), 3));`;
  const local = await plannedRun({
    script: [
      developing(source + extra),
      reworking(call("run", { command: `echo '${covering}' >> ${TESTS}` })),
      ...closing,
    ],
  });
  await local.next();
  expect((await local.next()).verdict.reasons).toEqual([
    expect.stringMatching(/8 of 12 changed lines: 66.6%, and 70% is needed.*\nsrc\/duration.js: 15, 16, 17, 18$/s),
  ]);
  const state = await finish(local);
  expect(state.ready).toBeDefined();
  expect(qualityOf(state).find(({ check }) => check === "coverage").figure).toEqual({ value: 100, limit: 70 });
});

test("lines that the change's tests reach only in another process are not called untested", async () => {
  const extra = "export function more(n) {\n  n += 1;\n  n += 2;\n  n += 3;\n  return n;\n}\n";
  const apart = `import { execFileSync } from "node:child_process";
test("more", () => {
  const args = ["-e", 'import("./${SOURCE}").then(({ more }) => process.stdout.write("" + more(0)))'];
  assert.equal(execFileSync(process.execPath, args, { env: { NODE_V8_COVERAGE: "" }, encoding: "utf8" }), "6");
});
test("refuses what`;
  const writing = turn(addTests, edit(TESTS, 'test("refuses what', apart), lock, write(SOURCE, source + extra));
  const local = await plannedRun({ script: [["develop", [writing, submit(work)]], ...usual("qa")] });
  await local.next();
  const { verdict, latest } = await local.next();
  expect([verdict.passed, statuses(latest.quality).coverage]).toEqual([true, "not-run"]);
});

test("a person settles a disputed advisory, and the waiver neither skips QA nor reads as a pass", async (context) => {
  needs(context, "bubblewrap");
  const { npmrc, env, audited } = await startRegistry({ advisories: [advisory("critical")] });
  const local = await plannedRun({
    script: [developing(source), unchanged, ...closing],
    plan: { newDependencies: [TINY] },
    files: { ".npmrc": npmrc, ".gitignore": "node_modules\n" },
    settings: JSON.stringify({ sandbox: { env } }),
    sandboxed: true,
    registryToken: TOKEN,
  });
  await local.next();
  const [reason] = (await local.next()).verdict.reasons;
  expect(reason).toMatch(/adds tiny.*critical advisory/);
  expect((await finish(local)).wait).toMatchObject({ cause: "waiver", detail: expect.stringContaining(idIn(reason)) });
  expect(audited).toHaveLength(1);

  await local.give({ name: "waive", id: idIn(reason), reason: "Never given outside input" });
  const state = await finish(local);
  expect(local.model.unused()).toEqual([]);
  expect(gateRows(state)[5].summary).toContain("1 waived");
  expect(coverageReport(state, null)).toContain("| dependencies | ⚠️ failed, and waived | 1 advisory rated high");
});

test("a slow API goes back to the developer with the figure measured", async (context) => {
  needs(context, "bubblewrap");
  const local = await plannedRun({
    script: [developing(source)],
    files: { "server.js": SERVER },
    settings: "pack: api-only\nproduct:\n  start: node server.js\n  api: [/api/slow]",
    sandboxed: true,
  });
  await local.next();
  expect((await local.next()).verdict.reasons).toEqual([
    expect.stringMatching(
      /^\[F-\w+\] GET \/api\/slow has a P99 of [\d.]+ ms over \d+ requests, and it must be under 500/,
    ),
  ]);
});
