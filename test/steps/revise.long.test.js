import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as feature from "../../examples/feature/scenario.js";
import { changeLessons, recallLessons } from "../../src/blackboard/memory.ts";
import { giveCommand } from "../../src/coordinator/commands.ts";
import { answersOf } from "../../src/pipeline/answers.ts";
import { gateRows } from "../../src/pipeline/gates.ts";
import { suggestionOn } from "../../src/pipeline/suggestions.ts";
import { coverageLines } from "../../src/report/terminal/lines.ts";
import { commitMessage } from "../../src/steps/shared/commits.ts";
import { bridgeGit } from "../support/git-bridge.js";
import { CLAIM, OUTPUTS, passing } from "../support/histories.js";
import { plannedRun } from "../support/local-run.js";
import { commitFiles, git } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { FEATURE_REPO } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const { addTests, call, edit, lock, SOURCE, source, submit, TESTS, turn, usual } = feature;
const WORK = "dg/work/local-1";
const tests = readFileSync(join(FEATURE_REPO, TESTS), "utf8").replace(addTests.input.old_text, addTests.input.new_text);
const FILES = { [SOURCE]: source, [TESTS]: tests };

/** The feature example, with its task committed and every gate logged as passed. */
async function finishedRun(script, options) {
  const local = await plannedRun({ script, settings: "proof: { mutants: 1 }", ...options });
  const { run, host, due } = local;
  const { repository } = host.remote;
  await run.fetchWork();
  const from = run.state.head;
  const head = await repository.commit(
    await repository.edit(from, Object.entries(FILES)),
    from,
    commitMessage(run.state, "Parse parts"),
  );
  const proof = { verdict: "proven", failToPass: [], alreadyFailing: [], passed: 4, findings: [] };
  const lists = { commits: [], dependencies: [], doubts: [], reopened: [], files: Object.keys(FILES) };
  const outputs = {
    develop: { kind: "work", task: "T-001", from, lines: 1, proof, ...lists, ...feature.work },
    review: OUTPUTS.review,
  };
  while (due()) {
    const { live, step } = due();
    const result = passing(live.id, outputs[step], step === "develop" ? head : undefined);
    await run.record(() => [{ ...CLAIM, attempt: live.id }, result]);
  }
  let said = 0;
  const carryOn = async () => {
    while (due()) await local.next();
  };
  return Object.assign(local, {
    carryOn,
    read: (path) => git(local.dir, "show", `${WORK}:${path}`),
    outcomes: () => answersOf(run.state).map(({ outcome }) => outcome),
    async fix(...feedback) {
      const command = { name: "fix", text: "" };
      await giveCommand(
        host,
        run,
        { id: `f${said++}`, by: "maintainer", at: new Date().toISOString(), command },
        { feedback },
      );
      await carryOn();
    },
  });
}

const words = (text, kind = "comment") => ({ kind, title: "On the pull request", text });
const answer = (item, outcome) => ({ item, outcome, reply: "As I said." });

/** A suggestion that replaces `from` with `to`, in the first line of the file that has it. */
function suggest(path, from, to, text = FILES[path]) {
  const lines = text.split("\n");
  const first = lines.findIndex((line) => line.includes(from)) + 1;
  const newLines = [lines[first - 1].replace(from, to)];
  const suggestion = suggestionOn(text, { path, commit: "c", first, last: first, newLines });
  return { kind: "thread", title: `${path}:${first}`, text: newLines[0], suggestion };
}

test("of three suggestions the sound one lands by code, and the breaking and the outdated one go to the developer", async () => {
  const declining = submit({
    summary: "Neither is right.",
    answers: [answer("FB-2", "not-done"), answer("FB-3", "not-done")],
  });
  const local = await finishedRun([["develop", [declining]]]);
  await local.fix(
    suggest(SOURCE, "total = 0;", "total = 0; // ms"),
    suggest(SOURCE, "s: 1000", "s: 100"),
    suggest(SOURCE, "return sum", "return -sum", source.replace("return total", "return sum")),
  );
  expect(local.read(SOURCE)).toBe(source.replace("total = 0;", "total = 0; // ms").trim());
  expect(local.briefs("develop")[0]).toMatch(/FB-2.*gate 4 refused it.*reads one unit.*FB-3.*its lines have changed/s);
  expect(answersOf(local.run.state)).toMatchObject([
    { outcome: "done", commits: [git(local.dir, "rev-parse", WORK)] },
    { outcome: "not-done" },
    { outcome: "not-done" },
  ]);
  expect(local.run.state.ready).toBeDefined();
});

test("suggestions that need each other land together, and approve the assertion that they rewrite", async () => {
  const local = await finishedRun([]);
  await local.fix(
    suggest(SOURCE, "RangeError(`Not", "TypeError(`Not"),
    suggest(TESTS, "), RangeError", "), TypeError"),
    suggest(".github/CODEOWNERS", "@a", "@b", "* @a\n"),
  );
  expect([local.outcomes(), local.model.requests]).toEqual([["done", "done", "not-done"], []]);
  expect(coverageLines(local.run.state).join("\n")).toMatch(
    /duration.test.js expects was changed, as maintainer asked/,
  );
});

test("a check's log approves no changed expectation and teaches no lesson, and the developer can call the failure another's", async () => {
  const swap = (from, to) => [edit(TESTS, `), ${from}`, `), ${to}`), edit(SOURCE, `${from}(\`Not`, `${to}(\`Not`)];
  const lessons = [{ item: "FB-1", quote: "must throw TypeError", text: "Throw TypeError", paths: ["src"] }];
  const done = { summary: "As the log says.", answers: [answer("FB-1", "done")] };
  const turns = [
    turn(...swap("RangeError", "TypeError")),
    submit({ ...done, expectations: [{ file: TESTS, quote: "must throw TypeError" }] }),
    submit(done),
    turn(...swap("TypeError", "RangeError")),
    submit({ summary: "The registry was down.", answers: [answer("FB-1", "not-the-change")], lessons }),
  ];
  const local = await finishedRun([["develop", turns]]);
  const { head } = local.run.state;
  await local.fix({ ...words("ETIMEDOUT. parseDuration must throw TypeError", "ci"), url: "https://example.test/log" });
  expect((await recallLessons(local.host.remote)).kept).toEqual([]);
  expect(local.told("develop").join("\n")).toMatch(/only on a writer's word.*as it was, fails on the new source/s);
  expect(answersOf(local.run.state)).toMatchObject([
    { outcome: "not-done", reply: expect.stringMatching(/^The change did not/) },
  ]);
  expect([local.run.state.head, gateRows(local.run.state).every(({ state }) => state === "passed")]).toEqual([
    head,
    true,
  ]);
});

test("a criterion that has to change goes to the planner, and the writer's word stands for the approval and wins at gate 3", async () => {
  const quote = "a repeated unit should simply add up";
  const task = {
    ...feature.task,
    id: "T-002",
    title: "Add up a repeated unit",
    criteria: [{ id: "AC-3", requirement: "R-3", text: "`1h2h` gives 10800000", check: "test" }],
  };
  const plan = {
    summary: "Add up every part.",
    tasks: [feature.task, task],
    dropRequirements: [{ id: "R-2", quote }],
    addRequirements: [{ id: "R-3", text: "A repeated unit adds up", quote, status: "missing" }],
    changedExpectations: [{ file: TESTS, reason: "A repeat is no longer refused" }],
    requested: [TESTS, "AC-2"].map((subject) => ({ subject, quote })),
  };
  const [first, second] = [
    { source: "request", quote: "should be refused with a message" },
    { source: "plan", quote: "`1h2h` gives 10800000" },
  ];
  const evidence = [{ criterion: "AC-3", tests: [`${TESTS} > names a repeated unit`] }];
  const building = [
    turn(
      edit(
        TESTS,
        /assert.throws\(\(\) => parseDuration\("1h2h".*/.exec(tests)[0],
        'assert.equal(parseDuration("1h2h"), 10_800_000);',
      ),
      lock,
    ),
    turn(edit(SOURCE, /.*seen.has.*\n/.exec(source)[0], "")),
    submit({ summary: "Repeats add up.", evidence }),
  ];
  const local = await finishedRun([
    ["develop", [turn(call("blocked", { cause: "BLOCKER", reason: "AC-2 has to change." }))]],
    ["plan", [submit(plan)]],
    ["architecture", [submit({ responses: [feature.signOff, { ...feature.signOff, task: "T-002" }] })]],
    ["docs", [submit({ contradictions: [{ first, second, why: "They differ.", owner: "plan" }] })]],
    ["develop", building],
    ["qa", [submit({ evidence })]],
    ...usual("review", "review"),
    ["develop", [submit({ summary: "T-002 did it.", answers: [answer("FB-1", "done")] })]],
  ]);
  const lesson = { id: "L-1", text: "Name each unit", paths: ["src"], by: "maintainer", url: "https://example.test/1" };
  await changeLessons(local.host.remote, (known) => ({ ...known, kept: [lesson] }));
  await local.fix(words(`On reflection, ${quote}.`));
  const taught = (step) => local.briefs(step).map((brief) => brief.includes(lesson.text));
  expect([taught("develop"), taught("plan")]).toEqual([[true, true, true], [false]]);
  const { state } = local.run;
  expect([state.wait, local.model.unused()]).toEqual([undefined, []]);
  expect(answersOf(state)).toMatchObject([{ outcome: "done", commits: [state.head] }]);
  expect(coverageLines(state).join("\n")).toMatch(
    /^2 of 2.*AC-2 \(.*no longer applies, as maintainer asked.*R-2 was dropped/s,
  );
});

test("after a sync, what the linter says of the base's own files is nobody's to mend, and what it says of the change goes to one developer", async () => {
  const manifest = JSON.parse(readFileSync(join(FEATURE_REPO, "package.json"), "utf8"));
  const files = {
    "package.json": JSON.stringify({ ...manifest, scripts: { ...manifest.scripts, lint: "sh lint.sh" } }),
    "lint.sh": "! grep -Hn FIXME src/*.js\n",
  };
  const mending = [turn(call("run", { command: `sed -i s/seen/units/g ${SOURCE}` })), submit({ summary: "Renamed." })];
  const local = await finishedRun([["develop", mending], ...usual("review")], { files });
  const sync = async (changes) => {
    commitFiles(local.dir, changes);
    await local.give({ name: "sync" });
    await local.carryOn();
    expect(local.run.state.wait).toBeUndefined();
  };
  await sync({ "src/other.js": "// FIXME\n" });
  expect(local.model.requests).toEqual([]);

  await sync({ "lint.sh": "! grep -HnE 'FIXME|seen' src/*.js\n" });
  expect(local.briefs("develop")).toEqual([expect.stringMatching(/Mend only what is new:\s+src\/duration.js:5/)]);
  const diff = /<diff>.*<\/diff>/s.exec(local.briefs("review")[0])[0];
  expect([diff.match(/^== .*/gm), diff.includes("+  const units")]).toEqual([[`== ${SOURCE}`], true]);
  expect(local.run.state.units.get("develop.T-001").attempts).toBe(1);
});
