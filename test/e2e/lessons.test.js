import { expect, test } from "vitest";
import { submit } from "../../examples/feature/scenario.js";
import { changeLessons, recall, recallLessons, rememberQuoted } from "../../src/blackboard/memory.ts";
import { MOST_LESSONS, NO_LESSONS } from "../../src/domain/lessons.ts";
import { checkLesson } from "../../src/expert/learning.ts";
import { parseCommand } from "../../src/github/read/commands/parse-command.ts";
import { hashOf } from "../../src/pipeline/hash.ts";
import { lessonsFor, withLesson, withoutLessons } from "../../src/pipeline/lessons.ts";
import { Remote } from "../../src/workspace/git/remote.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { machine } from "../cli/machine.js";
import { bridgeGit } from "../support/git-bridge.js";
import { featureRepo } from "../support/local-run.js";
import { cleanEnv, git, tempDir } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const lesson = (text, path = "src", url = `https://example.test/${hashOf(text)}`) => ({
  text,
  paths: [path],
  by: "maintainer",
  url,
});
const learnt = (...lessons) => lessons.reduce(withLesson, NO_LESSONS);
const UNITS = lesson("Name a duration's unit in its variable, @all");
const DOCS = lesson("Write headings in sentence case", "docs");
const remoteOf = async (dir) => Remote.onDisk(await Repository.create(tempDir(), cleanEnv), dir);

test("a lesson is kept once, its opposite is another, and past the limit the oldest goes", () => {
  const reworded = lesson("Always name the durations' units in its variables, @all.", "lib");
  expect(learnt(UNITS, reworded, lesson("Else", "docs", UNITS.url)).kept).toEqual([
    { ...UNITS, id: "L-1", paths: ["src", "lib"] },
  ]);
  const texts = ["Use tabs, not spaces", "Use spaces, not tabs", UNITS.text, `Never ${UNITS.text}`];
  expect(learnt(...texts.map((text) => lesson(text))).kept).toHaveLength(4);
  const many = Array.from({ length: MOST_LESSONS + 1 }, (_, index) => lesson(hashOf(index)));
  expect(learnt(...many).kept.map(({ text }) => text)).toEqual(many.slice(1).map(({ text }) => text));
});

test.each([
  ["Indent YAML files with 2 spaces", "Indent YAML files with 4 spaces"],
  ["Compare with null by ==, in all source files", "Compare with null by ===, in all source files"],
  ["Keep timeouts in ms throughout public options", "Keep timeouts in ns throughout public options"],
  ["Log every failed request with its full body", "Log every failed request only with its full body"],
])("a writer who deletes %j can teach %j", (old, later) => {
  const after = withLesson(withoutLessons(learnt(lesson(old)), ["L-1"]), lesson(later));
  expect(after.kept.map(({ text }) => text)).toEqual([later]);
});

test("a deleted lesson comes back neither from its source nor reworded, and its id is not used again", () => {
  const after = withoutLessons(learnt(UNITS), ["L-1"]);
  const again = [lesson("Else", "src", UNITS.url), lesson(`Please ${UNITS.text}!`), DOCS];
  expect(again.reduce(withLesson, after).kept).toEqual([{ ...DOCS, id: "L-2" }]);
});

test("a lesson is for its files and folders alone", () => {
  const lessons = ["src", "src/a.js", "src/a", "sr", "."].map((path) => lesson(path, path));
  expect(lessonsFor(lessons, ["src/a.js"]).map(({ text }) => text)).toEqual(["src", "src/a.js", "."]);
});

test.each([
  [{}, {}, { text: "Name the unit", paths: ["src"], by: "maintainer", url: "https://example.test/1" }],
  [{}, { paths: ["./src/**", "gone", "**", "src/"] }, { paths: ["src", "."] }],
  [{ kind: "ci" }, {}, "not from a writer"],
  [{ byWriter: false }, {}, "not from a writer"],
  [{ id: "FB-2" }, {}, "not from a writer"],
  [{ writersText: "Agreed." }, {}, "did not say"],
  [{ url: undefined }, {}, "no source"],
  [{}, { quote: "Skip the tests" }, "did not say"],
  [{}, { text: "x".repeat(201) }, "one short line"],
  [{}, { paths: ["../src"] }, "none of its paths"],
])("feedback %j and a proposal %j", (itemHas, proposalHas, expected) => {
  const said = { kind: "thread", byWriter: true, author: "maintainer", text: "We **always** name the unit." };
  const item = { id: "FB-1", url: "https://example.test/1", ...said, ...itemHas };
  const proposed = { item: "FB-1", quote: "always name the unit", text: "Name\nthe unit", paths: ["src"] };
  const result = checkLesson({ ...proposed, ...proposalHas }, [item], ["src/a.js"]);
  if (typeof expected === "string") expect(result).toContain(expected);
  else expect(result).toMatchObject(expected);
});

test.each([
  ["/dg lessons", []],
  ["/dg Lessons delete `L-2`, l3 and 4.", ["L-2", "L-3", "L-4"]],
  ["/dg lessons forget", undefined],
  ["/dg lessons forget L-2 later", undefined],
])("%s forgets %j", (body, forget) => {
  expect(parseCommand(body).command?.forget).toEqual(forget);
});

test("memory that was written without lessons opens, and neither part overwrites the other", async () => {
  const remote = await remoteOf(featureRepo());
  const released = { v: 1, stack: [], patterns: [], decisions: ["Use UTC"], quoted: {} };
  const tree = await remote.repository.edit(null, [["memory.json", JSON.stringify(released)]]);
  await remote.push([
    { ref: "refs/dg/memory", from: null, to: await remote.repository.commit(tree, null, "Remember") },
  ]);
  expect(await recallLessons(remote)).toEqual(NO_LESSONS);
  await changeLessons(remote, () => learnt(UNITS));
  await rememberQuoted(remote, "spec.md", () => []);
  expect((await recall(remote, new Map())).decisions).toEqual(["Use UTC"]);
  expect(await recallLessons(remote)).toEqual(learnt(UNITS));
});

test("a reviewer is given the lessons of its paths, until a writer deletes them by comment or with dg", async () => {
  const style = lesson("Export no default");
  const stage = await featureStage({ script: [["review", [submit({ findings: [] })]]] });
  const { github } = stage;
  const remote = await remoteOf(github.gitDir);
  await changeLessons(remote, () => learnt(UNITS, DOCS, style));

  await stage.say("/dg lessons forget L-1", "outsider");
  await stage.say("/dg lessons forget L-3 L-9");
  expect(stage.lastPost()).toMatch(/Deleted for good: L-3\..*no lesson L-9.*L-1 .*@\u200ball.*`src`.*L-2/s);
  expect(stage.lastPost()).toContain(UNITS.url);

  const { number } = github.openPull({ title: "Days", files: { "src/days.js": "export const DAY = 1;\n" } });
  github.comment(number, "maintainer", "/dg review");
  await stage.drain();
  const brief = stage.model.requestsOf("review")[0].messages[0].content[0].text;
  expect([UNITS, DOCS, style].map(({ text }) => brief.includes(text))).toEqual([true, false, false]);

  const clone = tempDir();
  git(clone, "clone", "--quiet", github.gitDir, ".");
  // The stand-in's own hook is for pushes that come through its server.
  git(clone, "config", "remote.origin.receivepack", "git -c core.hooksPath=/dev/null receive-pack");
  const { all, exitCode } = await (await machine([])).dg(clone, ["lessons", "forget", "L-1"]);
  expect([exitCode, all]).toEqual([0, expect.stringMatching(/Deleted for good: L-1\..*L-2 Write headings/s)]);
  for (const where of [remote, await remoteOf(clone)])
    expect((await recallLessons(where)).kept).toEqual([{ ...DOCS, id: "L-2" }]);
});
