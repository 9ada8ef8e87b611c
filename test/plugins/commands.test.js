import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SOURCE, usual } from "../../examples/feature/scenario.js";
import { gateRows } from "../../src/pipeline/gates.ts";
import { judgeAnswer, readAnswer } from "../../src/steps/plugin/judge.ts";
import { machine } from "../cli/machine.js";
import { featureRepo, plannedRun } from "../support/local-run.js";
import { needs } from "../support/needs.js";
import { commitFiles, writeFiles } from "../support/repos.js";

const FOLDER = ".github/dev-genius/plugins/own";
const manifest = (value) => ({ [`${FOLDER}/plugin.yml`]: JSON.stringify(value) });

test.each([
  ["", 0, "printed nothing"],
  ["All good", 0, "printed something other than one JSON value"],
  ['{"findings":[]}\n{"findings":[]}', 0, "printed something other than one JSON value"],
  ["{}", 0, "not valid (findings:"],
  ["null", 0, "not valid (at the top:"],
  ['{"passed":false,"findings":[]}', 0, "passed"],
  ['{"findings":[{"message":" "}]}', 0, "findings.0.message"],
  ['{"findings":[]}', 1, "crashed with exit code 1"],
])("the answer %j with exit code %i is no verdict", (stdout, exitCode, fault) => {
  expect(readAnswer({ stdout, exitCode })).toEqual({ fault: expect.stringContaining(fault) });
});

test("findings go to whoever wrote the file, and only those that are listed can be waived", () => {
  const judge = (files, waived = []) =>
    judgeAnswer({
      call: { plugin: "own", kind: "gate", name: "g" },
      answer: readAnswer({
        stdout: JSON.stringify({ findings: files.map((file) => ({ file, message: "No" })) }),
        exitCode: 1,
      }).value,
      waived: (id) => waived.includes(id),
      authorOf: (file) => ({ tasks: [file], byQa: file === "qa" }),
    }).ending;
  expect(judge(["./a", "qa"])).toMatchObject({ signal: "FINDING", tasks: ["a"] });
  expect(judge(["qa"])).toMatchObject({ signal: "TEST_FINDING", tasks: ["qa"] });
  expect(judge(["a"], judge(["a"]).waivable)).toEqual({ kind: "pass", summary: "1 finding, waived" });
  const many = judge(Array.from({ length: 60 }, (_, index) => `f${index}`));
  expect([many.waivable, many.reasons.length, many.reasons.at(-1)]).toEqual([undefined, 51, "And 10 more."]);
});

test("a waiver outlasts the moving of its line, and does not cover a second finding like it", () => {
  const judge = (lines, waived = []) =>
    judgeAnswer({
      call: { plugin: "own", kind: "gate", name: "g" },
      answer: { findings: lines.map((line) => ({ file: "a", line, message: "No" })) },
      waived: (id) => waived.includes(id),
      authorOf: () => ({ tasks: [], byQa: false }),
    }).ending;
  const { waivable } = judge([3]);
  expect(judge([8], waivable).kind).toBe("pass");
  expect(judge([8, 20], waivable).reasons).toEqual([expect.stringContaining("g at a:20")]);
});

test("a gate that crashes, hangs, floods or is gone fails its gate until it is mended, and runs confined", async (context) => {
  needs(context, "bubblewrap");
  const gate = (run, seconds = 60) => manifest({ gates: { rules: { gate: 4, run, seconds } } });
  const { dir, run, next, give, due, model } = await plannedRun({
    script: usual("develop"),
    files: gate("echo the reason >&2; exit 3"),
    sandboxed: true,
  });
  const row = () => gateRows(run.state).find(({ gate }) => gate === "4-tdd");
  const retryWith = async (files) => {
    commitFiles(dir, files);
    await give({ name: "retry" });
    await next();
    return row();
  };
  await next();
  const requests = model.requests.length;
  expect(row()).toMatchObject({
    state: "failed",
    summary: expect.stringContaining("plugin own crashed with exit code 3"),
  });
  expect(run.state.wait).toMatchObject({
    detail: expect.stringContaining("the reason"),
    fix: expect.stringContaining("plugins.disable"),
  });

  for (const [files, fault] of [
    [gate("sleep 600", 0.2), "was ended at its limit of 0.2 seconds"],
    [gate("yes"), "printed more than 1000000 bytes"],
    [manifest({ gatse: {} }), "can no longer be read"],
    [{ [`${FOLDER}/plugin.yml`]: null }, "has been removed since the run began"],
  ])
    expect(await retryWith(files)).toMatchObject({ state: "failed", summary: expect.stringContaining(fault) });

  const script = `import fs from "node:fs";
    const input = JSON.parse(fs.readFileSync("/dev/stdin", "utf8"));
    const wrote = await fs.promises.writeFile("check.mjs", "").then(() => "wrote", (error) => error.code);
    const sees = fs.readFileSync(process.env.DG_CHECKOUT + "/${SOURCE}", "utf8").includes("given twice");
    const { path, added } = input.change.files[2];
    const seen = [input.version, input.step.tasks, path, added, wrote, sees, process.env.ANTHROPIC_API_KEY];
    console.log(JSON.stringify({ findings: [], summary: JSON.stringify(seen) }));`;
  const mended = await retryWith({ ...gate("node check.mjs"), [`${FOLDER}/check.mjs`]: script });
  expect(mended.state).toBe("passed");
  expect(JSON.parse(mended.summary.split(" · rules: ")[1])).toEqual([
    1,
    ["T-001"],
    "test/duration.test.js",
    [[10, 17]],
    "EROFS",
    true,
    null,
  ]);
  expect([due().step, model.requests.length]).toEqual(["qa", requests]);
});

test("dg plugins adds the example, lists it, and refuses a bad manifest", async () => {
  const { dg } = await machine([]);
  const dir = featureRepo();
  expect((await dg(dir, ["plugins", "--example"])).all).toMatch(/leftovers is on.*gates: leftovers/s);
  const example = ".github/dev-genius/plugins/leftovers/plugin.yml";
  writeFiles(dir, { [example]: "hooks: {h: {run: x, after: nowhere}}" });
  expect(await dg(dir, ["plugins"])).toMatchObject({
    exitCode: 2,
    all: expect.stringContaining(`${example}: hooks.h.after`),
  });
  expect((await dg(dir, ["plugins", "--example"])).all).toContain("left alone");
  expect(readFileSync(join(dir, example), "utf8")).toContain("nowhere");
});
