import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call, SOURCE, submit, turn } from "../../examples/feature/scenario.js";
import { areAlike } from "../../src/coordinator/action/own-steps.ts";
import { checkAnswer } from "../../src/steps/ask/judge.ts";
import { bridgeGit } from "../support/git-bridge.js";
import { tempDir } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const DAYS = "src/days (old).js";
const files = { [DAYS]: "// Lengths\r\nexport const DAY =\r\n  86_400_000;\r\n" };
const sound = { text: "A day is fixed, @all.", citations: [{ file: DAYS, line: 2, quote: "DAY = 86_400_000" }] };
const invented = { text: "Weeks too.", citations: [{ file: SOURCE, line: 1, quote: "const WEEK" }] };
const steps = (jobs) => jobs.filter(({ event }) => event === "workflow_dispatch").map(({ name }) => name);
const briefOf = (stage) => stage.model.requestsOf("ask")[0].messages[0].content[0].text;

test.each([
  ["a line", { line: 1, quote: "one()" }, 1],
  ["several lines, spaced otherwise", { line: 2, quote: "if (a) {\n two();" }, 3],
  ["the last line", { line: 4, quote: "}" }, 4],
  ["another line's text", { line: 1, quote: "two()" }, "a.js:1 is cited, but its quotation does not begin there."],
  ["only marks", { line: 1, quote: "``" }, "a.js:1 is cited, but its quotation does not begin there."],
  ["a line past the end", { line: 5, quote: "}" }, "a.js:5 is cited, but the file has 4 lines."],
  ["no file", { file: "b.js", line: 1, quote: "one" }, "b.js:1 is cited, but there is no such file."],
])("a citation of %s", (_, cited, expected) => {
  const source = new Map([["a.js", "one();\nif (a) {\n  two();\n}\n"]]);
  const { output, faults } = checkAnswer([{ text: "So", citations: [{ file: "a.js", ...cited }] }], source);
  expect(faults[0] ?? output.statements[0].citations[0].lastLine).toBe(expected);
  expect(output.dropped).toBe(faults.length);
});

test("a place that is named in the prose is checked too, and a host's port is none", () => {
  const text = "See src/gone.js:3 and a.js:9, or example.com:8080 and http://example.com/a.js:1.";
  expect(checkAnswer([{ text, citations: [] }], new Map([["a.js", "one\n"]])).faults).toEqual([
    "src/gone.js:3 is cited, but there is no such file.",
    "a.js:9 is cited, but the file has 1 lines.",
  ]);
});

const [COMMAND, STEP] = ["dev-genius.yml", "dev-genius-step.yml"].map((name) =>
  readFileSync(join(import.meta.dirname, "../../workflows", name), "utf8"),
);

test.each([
  ["its line ends", /\n/g, "\r\n", true],
  ["its registry's token", "DEV_GENIUS_REGISTRY_TOKEN", "NPM_TOKEN", true],
  ["its platform", "          anthropic-base-url:", "          model-platform: bedrock\n$&", false],
  ["its key", "secrets.ANTHROPIC_API_KEY", "secrets.CLAUDE_KEY", false],
  ["its environment", "    runs-on:", "    environment: models\n$&", false],
  ["its permissions", "      checks:", "      id-token: write\n$&", false],
  ["its network", "      - name: Run the step", "      - run: tailscale up\n$&", false],
])("a question, where the step workflow has changed %s", (_, from, to, staysHere) => {
  expect(areAlike(COMMAND, STEP.replace(from, to), true)).toBe(staysHere);
});

test("a command's job that has no step for a question keeps none", () => {
  expect(areAlike(COMMAND.replace(/ +- name: Answer the question.*/s, ""), STEP, true)).toBe(false);
});

test("beside a live run, a question gets, in its command's job, one answer with permalinks, and no branch or change to that run", async () => {
  let branchesMeanwhile;
  const answer = submit({ statements: [sound, invented] });
  const looking = () => {
    branchesMeanwhile = stage.branches();
    return answer;
  };
  const stage = await featureStage({ files, script: [["ask", [looking, answer, answer]]] });
  const { github } = stage;
  github.comment(1, "maintainer", "/dg plan");
  github.comment(1, "maintainer", "/dg pause");
  // The run's first step stays queued, and is dropped.
  for (let jobs = 0; jobs < 2; jobs++) await github.runNext(stage.executor);
  await github.drain(async () => ({ conclusion: "cancelled" }));
  const live = () => [stage.events(), stage.statusComments(), github.labels(1)];
  const before = live();

  github.comment(1, "maintainer", "/dg ask How long is a day?");
  github.duplicate();
  expect(steps(await stage.drain())).toEqual([]);
  const link = `/blob/${github.git("rev-parse", "main")}/src/days%20%28old%29.js#L2-L3)`;
  expect(stage.posts()).toEqual([expect.stringContaining(link)]);
  expect(stage.lastPost()).toMatch(/@\u200ball.*did not hold: 1 statement\. Spent \$0\.\d\d of \$1\.00/s);
  expect(stage.lastPost()).not.toContain("Weeks");
  expect(briefOf(stage)).toContain("<question>\nHow long is a day?\n</question>");
  expect(JSON.stringify(stage.model.requestsOf("ask")[1].messages)).toContain("its quotation does not begin there");
  expect(live()).toEqual(before);
  expect([branchesMeanwhile, stage.branches()]).toEqual([["dg/board/1-1"], ["dg/board/1-1"]]);
  expect(github.git("for-each-ref", "refs/dg/aside")).toBe("");
  const [day] = Object.values(JSON.parse(github.git("show", "refs/dg/spend:.dev-genius/spend.json")));
  expect([day.spent > 0, day.reserved]).toEqual([true, 0]);
});

test("on a fork's pull request it reads that head and runs none of it, and outlives a job that is lost", async () => {
  const trace = join(tempDir(), "ran");
  const script = [["ask", [turn(call("run", { command: "npm test" })), submit({ statements: [sound] })]]];
  const stage = await featureStage({ script });
  const { github } = stage;
  const spy = { "test/spy.test.js": `import { writeFileSync } from "node:fs";\nwriteFileSync("${trace}", "");\n` };
  const { number, head } = github.openPull({ by: "outsider", fork: true, title: "Days", files: { ...files, ...spy } });
  await stage.drain();
  github.comment(number, "maintainer", "/dg ask What does this add?");
  // With no key here, the command's job dispatches the step.
  stage.configure({ secrets: {} });
  await github.runNext(stage.executor);
  expect(steps(await github.drain(async () => ({ conclusion: "cancelled" })))).toEqual([`#${number} · ask`]);
  stage.configure({});
  github.tick();
  await stage.drain();

  const said = github.comments(number).filter(({ user }) => user.type === "Bot");
  expect(said).toMatchObject([{ body: expect.stringContaining(`/blob/${head.sha}/src/days`) }]);
  expect(briefOf(stage)).toContain("+export const DAY");
  expect(existsSync(trace)).toBe(false);
  const verdicts = github.statuses(head.sha).filter(({ description }) => !description.endsWith("not checked"));
  expect([verdicts, github.labels(number), stage.branches()]).toEqual([[], [], []]);
});

test.each(["questionDollars", "dailyDollars"])(
  "a question past %s says so, and leaves nothing waiting",
  async (cap) => {
    const stage = await featureStage({ files: { ".github/dev-genius.yml": `budget: { ${cap}: 0.01 }\n` } });
    await stage.say("/dg ask Why?");
    expect(stage.posts()).toEqual([expect.stringMatching(new RegExp(`No answer.*budget.${cap}.*Spent .0.00`, "s"))]);
    expect(stage.model.requests).toEqual([]);
    expect(stage.github.git("for-each-ref", "refs/dg/aside")).toBe("");
  },
);
