import { execFileSync } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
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
  task,
  turn,
  usual,
  verification,
  work,
  write,
} from "../../examples/feature/scenario.js";
import { sweep } from "../../src/coordinator/run/sweep.ts";
import { maskSecrets } from "../../src/quality/secrets.ts";
import { DUMMY_KEY } from "../demo/stage.js";
import { FAKE_TOKEN } from "../quality/support.js";
import { plannedRun } from "../support/local-run.js";
import { commitFiles, git } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";

shareTestRuns();

const WORK = "dg/work/local-1";
const run = (command) => call("run", { command });
const ask = call("ask", { question: "Any order?", options: ["Yes", "No"] });
const answer = { name: "answer", text: "Yes" };
const written = [addTests, lock, write(SOURCE, source)];
const onWork = ({ dir }, path) => `${git(dir, "show", `${WORK}:${path}`)}\n`;
const develop = (...conversations) => conversations.map((turns) => ["develop", turns]);

const ODD_FILES = {
  "test/odd/picture.png": "89504e470d0a1a0a00ff",
  "test/odd/latin-1.txt": "636166e90a",
  "test/odd/utf-16.txt": "fffe68006900",
  "test/odd/bom.txt": "efbbbf68690d0a",
  "test/odd/tool.sh": "23212f62696e2f73680a",
};
const ODD_PATHS = [...Object.keys(ODD_FILES), "test/odd/link"];
const writeOddFiles = run(
  [
    "mkdir test/odd",
    ...Object.entries(ODD_FILES).map(([path, hex]) => `printf '${hex.replace(/../g, "\\x$&")}' > ${path}`),
    "chmod +x test/odd/tool.sh",
    "ln -s bom.txt test/odd/link",
  ].join(" && "),
);

function expectOddFiles({ dir }) {
  for (const [path, hex] of Object.entries(ODD_FILES))
    expect(execFileSync("git", ["show", `${WORK}:${path}`], { cwd: dir }).toString("hex")).toBe(hex);
  expect(git(dir, "ls-tree", WORK, "test/odd/link", "test/odd/tool.sh")).toMatch(/^120000.*\n100755/);
  expect(git(dir, "ls-tree", "-r", "dg/board/local-1")).not.toContain("drafts/");
}

test("a developer's files of any kind come back as they were", async () => {
  const plan = { tasks: [{ ...task, files: { ...task.files, create: ODD_PATHS } }] };
  const local = await plannedRun({
    plan,
    script: develop([turn(writeOddFiles, ...written), turn(ask)], [submit(work)]),
  });
  await local.next();
  await local.give(answer);
  expect((await local.next()).status).toBe("passed");
  expectOddFiles(local);
});

test("a file that was granted outlasts a question and rework, and the reviewer and the report are told why", async () => {
  const path = "src/units.js";
  const units = (more) =>
    call("write_file", {
      path,
      content: "export const UNITS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };\n",
      ...more,
    });
  const importing = source.replace(/^.*/, 'import { UNITS } from "./units.js";');
  const manifest = call("write_file", { path: "package.json", content: "{}", why: "Tidier" });
  const asking = turn(addTests, lock, units(), manifest, units({ why: "Units are shared" }), write(SOURCE, importing));
  const at = { file: path, line: 1, severity: "High", category: "readability", confidence: 90 };
  const finding = { ...at, impact: "A reader cannot tell the unit", fix: "Add a comment" };
  const local = await plannedRun({
    script: [
      ...develop([asking, turn(ask)], [submit(work)]),
      ...usual("qa"),
      ["review", [submit({ findings: [finding] })]],
      ...develop([turn(edit(path, "export", "// In milliseconds.\nexport")), submit(work)]),
    ],
  });
  await local.next();
  expect(local.told("develop").join()).toMatch(/with `why`.*package.json may not.*not ordinary.*Created src\/units/s);
  await local.give(answer);
  for (const _ of ["develop", "qa", "review"]) await local.next();
  expect(local.briefs("review")[0]).toContain("Units are shared");
  const reworked = await local.next();
  expect([reworked.key, reworked.status]).toEqual(["develop.T-001", "passed"]);
  expect(reworked.accepted.extraFiles).toEqual([{ path, why: "Units are shared", isTest: false }]);
  expect(onWork(local, path)).toMatch(/^\/\/ In milliseconds/);
  expect(git(local.dir, "grep", "-h", "Units are shared", "dg/board/local-1", "--", "*.md")).toContain(path);
});

test("QA's files of any kind come back as they were", async () => {
  const qa = [
    ["qa", [turn(writeOddFiles, write(QA_TESTS, qaTests)), turn(ask)]],
    ["qa", [submit(verification)]],
  ];
  const local = await plannedRun({ script: [...usual("develop"), ...qa] });
  await local.next();
  await local.next();
  await local.give(answer);
  const { files } = (await local.next()).accepted.written;
  const bytes = files.map(({ path, content, encoding }) => [path, Buffer.from(content, encoding).toString("hex")]);
  expect(Object.fromEntries(bytes)).toMatchObject(ODD_FILES);
  expect(files.map(({ mode }) => mode)).toEqual(expect.arrayContaining(["120000", "100755"]));
});

test("a person's later change to a draft's file is merged, or else stands", async () => {
  const first = [turn(...written, write("README.md", "The developer's\n")), turn(ask)];
  const local = await plannedRun({ script: develop(first, [submit(work)]) });
  await local.next();
  await local.push({ [SOURCE]: `// By hand\n${git(local.dir, "show", `main:${SOURCE}`)}\n`, "README.md": "Mine\n" });
  await local.give(answer);
  await local.next();
  expect((await local.next()).status).toBe("passed");
  expect(onWork(local, SOURCE)).toBe(`// By hand\n${source}`);
  expect(onWork(local, "README.md")).toBe("Mine\n");
  expect(local.briefs("develop")[1]).toMatch(/same lines of README\.md.*\+The developer's/s);
});

test("a developer that writes over a person's edit is sent back", async () => {
  const putBack = edit(SOURCE, "const UNITS", "// By hand\nconst UNITS");
  const local = await plannedRun({
    script: develop([turn(ask)], [turn(...written), submit(work), turn(putBack), submit(work)]),
  });
  await local.next();
  await local.push({ [SOURCE]: `// By hand\n${git(local.dir, "show", `main:${SOURCE}`)}\n` });
  await local.give(answer);
  await local.next();
  expect((await local.next()).status).toBe("passed");
  expect(local.told("develop").join()).toMatch(/undoes what a person did to src\/duration\.js.*\+\/\/ By hand/s);
  expect(onWork(local, SOURCE)).toBe(`// By hand\n${source}`);
});

test("a file that a person creates under the name of QA's unfinished one stands, and QA is shown its own", async () => {
  const qa = [
    ["qa", [turn(write(QA_TESTS, qaTests)), turn(ask)]],
    ["qa", [submit({ evidence: work.evidence })]],
  ];
  const local = await plannedRun({ script: [...usual("develop"), ...qa] });
  await local.next();
  await local.next();
  await local.push({ [QA_TESTS]: "// Mine\n" });
  await local.give(answer);
  await local.next();
  await local.next();
  expect(onWork(local, QA_TESTS)).toBe("// Mine\n");
  expect(local.briefs("qa")[1]).toContain("finds a repeat that is not adjacent");
});

const rejected = { httpError: { status: 401, message: "The token has expired" } };
const idle = turn(run("true"));
test.each([
  ["the turn limit", "limits:\n  turns: 5", Array(4).fill(idle)],
  ["an expired token", null, [rejected]],
])("work that meets %s is in the next attempt's checkout", async (_, settings, ending) => {
  const local = await plannedRun({ settings, script: develop([turn(...written), ...ending], [submit(work)]) });
  await local.next();
  if (local.run.state.wait) await local.give({ name: "retry" });
  expect((await local.next()).status).toBe("passed");
  expect(onWork(local, SOURCE)).toBe(source);
});

test("so is work that meets the time limit", async () => {
  const timers = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => timers.mockRestore());
  const timeUp = () => {
    timers.mock.calls.findLast(([, ms]) => ms === 7 * 60_000)[0]();
    return idle;
  };
  const settings = "limits:\n  stepMinutes: 7";
  const local = await plannedRun({ settings, script: develop([turn(...written), timeUp], [submit(work)]) });
  expect((await local.next()).verdict.reasons).toEqual([expect.stringContaining("420 seconds")]);
  expect((await local.next()).status).toBe("passed");
});

test("a job that can push nothing at its end has saved its work on the way", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const loseAccess = async () => {
    vi.advanceTimersByTime(120_000);
    await vi.waitUntil(() => local.due().draft, { timeout: 60_000, interval: 0 });
    local.host.remote.push = () => Promise.reject(new Error("Authentication failed"));
    return submit(work);
  };
  const local = await plannedRun({ script: develop([turn(...written), loseAccess], [submit(work)]) });
  await expect(local.next()).rejects.toThrow("Authentication failed");
  delete local.host.remote.push;
  await sweep({ ...local.host, jobEnded: async () => true }, local.run);
  expect((await local.next()).status).toBe("passed");
  expect(onWork(local, SOURCE)).toBe(source);
});

test("a rejected attempt can be taken up again, with its secrets masked", async () => {
  const leaky = write(SOURCE, `${source}// ${FAKE_TOKEN} ${DUMMY_KEY}\n`);
  const local = await plannedRun({
    script: develop(
      [turn(addTests, lock, leaky), ...Array(3).fill(submit(work))],
      [turn(run(`grep -c twice ${SOURCE}`), call("restore_last_attempt"), lock), submit(work)],
    ),
  });
  expect((await local.next()).verdict.passed).toBe(false);
  expect((await local.next()).status).toBe("passed");
  expect(local.told("develop").at(-3)).toMatch(/^0$/m);
  expect(onWork(local, SOURCE)).toBe(`${source}// *** ***\n`);
});

test("masking leaves tests' ids as later runs will report them", async () => {
  const id = `test/url.test.js > refuses ${FAKE_TOKEN}`;
  expect(await maskSecrets({ failing: [id], summary: id, tests: [FAKE_TOKEN] })).toEqual({
    failing: [id],
    summary: "test/url.test.js > refuses ***",
    tests: ["***"],
  });
});

const byHand = ({ dir }) => `${git(dir, "show", `main:${SOURCE}`).replace("Not a duration", "Unreadable")}\n`;

test("a developer that writes a person's line anew must keep what they put there", async () => {
  const keep = edit(SOURCE, "Not a duration", "Unreadable");
  const local = await plannedRun({ script: develop([turn(...written), submit(work), turn(keep), submit(work)]) });
  await local.push({ [SOURCE]: byHand(local) });
  await local.next();
  expect((await local.next()).status).toBe("passed");
  expect(local.told("develop").join()).toContain("undoes what a person did");
});

test("the part of a draft that conflicts outlasts an attempt that does not get to it", async () => {
  const local = await plannedRun({ script: develop([turn(...written), turn(ask)], [turn(ask)], [turn(ask)]) });
  await local.next();
  await local.push({ [SOURCE]: byHand(local) });
  await local.give(answer);
  await local.next();
  await local.next();
  await local.give(answer);
  await local.next();
  expect(local.briefs("develop")[2]).toMatch(/same lines of src\/duration\.js.*is given twice: /s);
});

/** A run whose developer has changed `path`, asked to sync with a base that has changed it too. */
async function inConflict({ path, files, ours, theirs, sync = [] }) {
  const plan = { tasks: [{ ...task, files: { ...task.files, modify: [SOURCE, path] } }] };
  const script = develop([turn(...written, run(`printf '${ours}' > ${path}`)), submit(work)]);
  const local = await plannedRun({ plan, files, script: [...script, ["qa", [turn(ask)]], ...sync] });
  await local.next();
  await local.next();
  commitFiles(local.dir, { [path]: theirs });
  await local.give({ name: "sync" });
  if (local.run.state.wait) await local.give(answer);
  return local;
}

test.each([
  ["a binary file", "\0old", "\\0ours", "\0theirs"],
  ["a deleted file", "old\n", "ours\\n", null],
])("a conflict in %s is left to a person", async (_, old, ours, theirs) => {
  const local = await inConflict({ path: "logo", files: { logo: old }, ours, theirs });
  await local.next();
  expect(local.run.state.wait.message).toContain("logo has conflicts");
});

test("markers of any length must go, and a saved resolution outlasts a move of the base", async () => {
  const done = submit({ summary: "Kept both." });
  const local = await inConflict({
    path: "notes",
    files: { notes: "old\n", ".gitattributes": "notes conflict-marker-size=32\n" },
    ours: "ours\\n",
    theirs: "theirs\n",
    sync: [
      ["sync", [done, turn(write("notes", "both\n")), turn(ask)]],
      ["sync", [done]],
    ],
  });
  await local.next();
  expect(local.told("sync")[0]).toContain("notes still has conflict markers");
  commitFiles(local.dir, { unrelated: "" });
  await local.give(answer);
  await local.next();
  expect(onWork(local, "notes")).toBe("both\n");
});

test("a task's file is kept though it is named like a tool's report", async () => {
  const path = "src/data/coverage.json";
  const plan = { tasks: [{ ...task, files: { ...task.files, create: [path] } }] };
  const local = await plannedRun({ plan, script: develop([turn(...written, write(path, "{}\n")), submit(work)]) });
  await local.next();
  expect(onWork(local, path)).toBe("{}\n");
});

test("a recipe keeps the address of CI's database, which a summary loses", async () => {
  const value = ["postgres://stock", "Xk29fjq8@localhost:5432/stock"].join(":");
  const recipe = { variables: [{ name: "DATABASE_URL", value }] };
  expect(await maskSecrets({ proven: { recipe }, summary: value })).toEqual({ proven: { recipe }, summary: "***" });
});
