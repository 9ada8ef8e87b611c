import { expect, test } from "vitest";
import { commitlintIn, refusalsIn } from "../../src/conventions/commits/commitlint.ts";
import { styleOf } from "../../src/conventions/commits/customs.ts";
import { historySquashes } from "../../src/conventions/commits/history.ts";
import { signOffSource } from "../../src/conventions/commits/sign-off.ts";
import { commitBody, landingBody, mergeMethods, pullTitle } from "../../src/report/commits/pull-request.ts";
import { fullSubject, purposeOf, subjectFaults, subjectOf } from "../../src/report/commits/subject.ts";
import { commitMessage, runOfCommit } from "../../src/steps/shared/commits.ts";
import { signedOffAs } from "../../src/text/commits.ts";
import { commitFiles, makeRepo } from "../support/repos.js";
import { customsOf, documents, past } from "./history.js";

const FIX = { kind: "bugfix", title: "Keep the last part", files: ["src/parser/parts.js", "README.md"] };
const styleFrom = (files, commits = [], setting) => {
  const read = documents(files);
  return styleOf(read, commits, commitlintIn(read), setting);
};
const titleCheck = (inputs) => ({
  ".github/workflows/title.yml": `jobs:\n  title:\n    steps:\n      - uses: amannn/action-semantic-pull-request@v5\n        with: ${JSON.stringify(inputs)}\n`,
});

test.each([
  [["feat: add a", "fix(cli): mend b (#4)", "chore: tidy"], "fix: keep the last part"],
  [["feat(parser): add a", "docs: say b"], "fix(parser): keep the last part"],
  [["feat(cli): Add a", "fix(http): Mend b"], "fix(parser): Keep the last part"],
  [["Feat: Add a", "Fix: Mend b"], "Fix: Keep the last part"],
  [["[New] add a", "[Fix] mend b", "[meta] tidy"], "[Fix] keep the last part"],
  [["net/http: add a", "parser: mend b", "docs: say c"], "parser: keep the last part"],
  [["BUG: mend a", "ENH: add b", "MAINT: tidy", "API: drop c", "TYP: say d"], "BUG: keep the last part"],
  [["feat(PROJ-1): add a", "fix(PROJ-2): mend b"], "fix: keep the last part"],
  [["add a", "mend b"], "keep the last part"],
  [["Add a.", "`b` is mended."], "Keep the last part."],
])("after %j comes %j", (subjects, expected) => {
  expect(subjectOf(styleFrom({}, past(subjects)), FIX)).toBe(expected);
});

test.each([
  ["a mixture", past(["feat: add a", "fix: mend b", "Tidy up"])],
  ["too few", past(["feat: add a"], {}, 4)],
  ["a habit that has been given up", [...past(["Tidy up", "tidy"], {}, 8), ...past(["feat: add a"], {}, 100)]],
  ["bots", past(["chore(deps): bump a"], { author: "renovate[bot] <a@example.test>" })],
  ...["PROJ-9N: Add a", "[KAFKA-9N] Add a", "gh-9N: Add a", "9N: Add a", "wordN: add a"].map((form) => [
    form,
    past(Array.from({ length: 20 }, (_, index) => form.replace("N", index))),
  ]),
  ["tickets that recur", past(["PROJ-1: Add a", "PROJ-2: Add b"])],
  ["types in capitals that code does not know", past(["NF: add a", "BF: mend b", "RF: tidy"])],
  ["emoji", past(["✨ Add a"])],
])("nothing is inferred from %s", (_, commits) => {
  expect(styleFrom({}, commits)).toBeUndefined();
});

test("bots, merges and releases do not hide a habit", () => {
  const noise = [
    ...past(["Bump a from 1 to 2"], { author: "dependabot[bot] <a@example.test>" }),
    ...past(["Bring in main"], { parents: 2 }),
    ...past(["v1.2.3", "Release 2.0.0", 'Revert "feat: add a"']),
  ];
  expect(styleFrom({}, [...noise, ...past(["feat: add a"])])).toMatchObject({ prefix: "type", usualLength: 50 });
});

test.each([
  [{ ".commitlintrc.json": '\ufeff{"extends": ["@commitlint/config-conventional"]}\r\n' }, "fix: keep the last part"],
  [{ "package.json": '{"commitlint": {"extends": "@commitlint/config-angular"}}' }, "fix: keep the last part"],
  [
    {
      ".commitlintrc.yml":
        "rules:\r\n  type-enum: [2, always, [feature, bug]]\r\n  subject-case: [2, always, sentence-case]",
    },
    "bug: Keep the last part",
  ],
  [
    {
      "commitlint.config.ts": `export default {
        extends: ["@commitlint/config-conventional"],
        rules: {
          // "scope-empty": [2, "always"],
          "scope-enum": [RuleConfigSeverity.Error, "always", [
            'cli', // the command
            'parser',
          ]],
          "header-max-length": [2, "always", 27],
          "type-enum": [2, "always", [...types]],
        },
      };`,
    },
    "fix(parser): keep the last",
  ],
  [titleCheck({}), "fix: keep the last part"],
  [
    titleCheck({ types: "feat\nbugfix\n", scopes: "core\nui\n", requireScope: true }),
    "bugfix(core): keep the last part",
  ],
  [titleCheck({ subjectPattern: "^[A-Z].+$" }), "fix: Keep the last part"],
  [{ ".github/semantic.yml": "titleOnly: true" }, "fix: keep the last part"],
])("a check outranks history, case %#", (files, expected) => {
  expect(subjectOf(styleFrom(files, past(["Add a"])), FIX)).toBe(expected);
});

test("code chooses the type, a title may choose the scope, and names keep their case", () => {
  const style = styleFrom({}, [], "conventional");
  const task = (kind, modify) => ({ kind, title: "Say more", files: { create: [], modify, test: [] } });
  expect(subjectOf(style, { ...FIX, title: "feat(cli): Keep it." })).toBe("fix(cli): keep it");
  expect(subjectOf(style, { ...FIX, title: "URL parts stay" })).toBe("fix: URL parts stay");
  expect(subjectOf(style, purposeOf(task("untestable", ["README.md"])))).toBe("docs: say more");
  expect(subjectOf(style, purposeOf(task("refactor", ["a.js"])))).toBe("refactor: say more");
  expect(subjectOf(styleFrom(titleCheck({}), [], "plain"), FIX)).toBe(FIX.title);
});

test("a change takes no area, scope or type that is another's", () => {
  const root = { ...FIX, files: ["src/index.js"] };
  expect(subjectOf(styleFrom({}, past(["http: add a", "cli: mend b"])), root)).toBe("keep the last part");
  expect(subjectOf(styleFrom({}, past(["feat(http): add a"])), root)).toBe("fix: keep the last part");
  const listed = styleFrom(titleCheck({ scopes: "ui\nhttp", requireScope: true }));
  expect(subjectFaults(listed, fullSubject(listed, root))).toEqual([expect.stringContaining("one of ui, http")]);
  const capitals = styleFrom({}, past(["MAINT: tidy", "BUG: mend a", "ENH: add b"]));
  const types = ["feature", "refactor", "chore", "docs"].map((kind) => subjectOf(capitals, { kind, title: "a" }));
  expect(types).toEqual(["ENH: a", "MAINT: a", "MAINT: a", "DOCS: a"]);
});

test("a name in capitals goes back to the planner if a check refuses it, and not for a habit", () => {
  const refused = (style, title = "URL fragments are kept") =>
    subjectFaults(style, fullSubject(style, { ...FIX, title })).length > 0;
  const lint = (rules) =>
    styleFrom({ ".commitlintrc.json": JSON.stringify({ extends: "@commitlint/config-conventional", rules }) });
  const action = { ".github/workflows/a.yml": "jobs: { a: { steps: [uses: wagoid/commitlint-github-action@v6] } }" };
  expect([lint(), styleFrom(action)].map((style) => refused(style))).toEqual([true, true]);
  const lenient = [lint({ "subject-case": [1, "never", "sentence-case"] }), styleFrom({}, past(["fix: mend a"]))];
  expect(lenient.map((style) => refused(style))).toEqual([false, false]);
  expect(["`URL` parts stay", "Keep URL parts", "2 URLs stay"].filter((title) => refused(lint(), title))).toEqual([]);
  expect(refused(lint({ "subject-case": [2, "always", "sentence-case"] }), "parseUrl keeps parts")).toBe(true);
});

test("a name with @ survives, and mentions nobody however it is cut or wrapped", () => {
  const style = styleFrom({}, [], "conventional");
  const titled = (title, maxLength) => subjectOf({ ...style, maxLength }, { ...FIX, title });
  expect(titled("Parse @media rules")).toBe("fix: parse `@media` rules");
  expect(titled("Allow `@types/node` and vite@5")).toBe("fix: allow `@types/node` and vite@5");
  const title = "Tell ``@a b`` `c`@d and `e @f g` or ` @h";
  for (let most = 8; most < 75; most++) {
    expect(titled(title, most).length).toBeLessThanOrEqual(most);
    for (const text of [titled(title, most), commitBody(`${"x".repeat(most)} ${title}`, 100)])
      expect(text.replace(/`[^`\n]+`/g, " ")).not.toMatch(/(?<!\w)@\w/);
  }
});

test("what a check would refuse is named", () => {
  const style = { ...styleFrom(titleCheck({ subjectPattern: "^[a-z ]+$" })), maxLength: 20 };
  expect(subjectFaults(style, fullSubject(style, { ...FIX, title: "Keep the last 2 parts" }))).toHaveLength(2);
  const report =
    "✖   subject may not end with full stop [subject-full-stop]\n✖   references may not be empty [references-empty]\n⚠   too long [header-max-length]\n\n✖   found 2 problems, 1 warnings";
  expect(refusalsIn(report)).toEqual(["subject may not end with full stop [subject-full-stop]"]);
});

test.each([
  [{ ".github/dco.yml": "" }, true],
  [{ ".github/workflows/a.yml": "steps:\n  - uses: tim-actions/dco@v1" }, true],
  [{ "CONTRIBUTING.md": "Use `git commit -s`.\r\n" }, true],
  [{ "docs/contributing.rst": "Commits that are not signed off cannot be merged." }, true],
  ...[
    "All commits must be signed off with your real name (no pseudonyms).",
    "Use `git commit -sm 'msg'`.",
    "Sign off on each commit, and do not use a nickname.",
    "Don't forget to sign your\ncommits off.",
  ].map((text) => [{ "CONTRIBUTING.md": text }, true]),
  ...[
    "A maintainer has to sign off on the design before you commit to a large change.",
    "Your commits need sign-off from two reviewers.",
    "No sign-off is needed on commits.",
    "Please don't sign off your commits.",
    "Use `git commit --squash`.",
  ].map((text) => [{ "CONTRIBUTING.md": text }, false]),
  [{ "CONTRIBUTING.md": "You do not need a Signed-off-by line." }, false],
  [{ "CONTRIBUTING.md": "## Developer's Certificate of Origin 1.1\n\nSign with `git commit -S`." }, false],
])("%j asks for a sign-off: %s", (files, asks) => {
  expect(signOffSource(documents(files), [])).toBe(asks ? Object.keys(files)[0] : undefined);
});

test("history shows a sign-off, and squashing", () => {
  const signed = past(["Add a (#1)"], { body: "Signed-off-by: A <a@example.test>\n" }, 10);
  expect([signOffSource(documents(), signed), historySquashes(signed)]).toEqual(["history", true]);
  const mixed = [...signed, ...past(["Add b"], {}, 5), ...past(["Merge b"], { parents: 2 }, 5)];
  expect([signOffSource(documents(), mixed), historySquashes(mixed)]).toEqual([undefined, false]);
});

test("a run's messages carry the sign-off, and the one that lands has none of the report", () => {
  const by = "Dev-Genius <bot@example.test>";
  const files = { create: [], modify: ["a.js"], test: [] };
  const stateWith = (...outputs) => ({
    run: "1-1",
    request: { title: "It breaks", issue: { number: 1 } },
    scan: { history: { subjects: styleFrom({}, [], "conventional"), signOff: { by } } },
    plan: {
      summary: "Fixes #7 for @all.",
      tasks: [
        { kind: "refactor", title: "Split", files },
        { ...FIX, files },
      ],
    },
    units: new Map(outputs.map((accepted, index) => [index, { accepted }])),
  });
  const message = commitMessage(stateWith(), "Merge main");
  expect(message).toBe(`chore: merge main\n\nDev-Genius-Run: 1-1\nSigned-off-by: ${by}\n`);
  expect(runOfCommit(message)).toBe("1-1");
  expect(signedOffAs(message, "app <b>")).toBe(message.replace(by, "app <b>"));
  expect(pullTitle(stateWith())).toBe("fix: keep the last part");
  expect(pullTitle(stateWith({ kind: "plan", title: "Mend the parts" }))).toBe("fix: mend the parts");
  expect(landingBody(stateWith())).toBe(`Fixes no. 7 for \`@all\`.\n\nCloses #1\n\nSigned-off-by: ${by}`);
  expect(landingBody(stateWith({ kind: "coverage", rows: [{ status: "missing" }] }))).toContain("Part of #1");
  expect(mergeMethods(stateWith({ kind: "work", commits: [{ phase: "red" }] }))).toEqual(["squash"]);
  expect(mergeMethods(stateWith({ kind: "work", commits: [{ phase: "red", onBoard: true }] }))).toHaveLength(3);
});

test("a repository is read through git, a broken file is named, and settings override", async () => {
  const dir = makeRepo({ ".commitlintrc.json": "{ broken", ".github/dco.yml": "" });
  for (const name of "abcde") commitFiles(dir, { [`${name}.js`]: "", "CHANGELOG.md": name }, `feat: add ${name}`);
  commitFiles(dir, {}, "fix: mend a");
  expect(await customsOf(dir)).toMatchObject({
    subjects: { source: "history", prefix: "type" },
    signOff: { source: ".github/dco.yml", by: "Dev-Genius <dev-genius.bot@users.noreply.github.com>" },
    changelog: { form: "file", path: "CHANGELOG.md" },
    unread: [{ path: ".commitlintrc.json" }],
  });
  const overridden = await customsOf(dir, { subjects: "plain", signOff: false, changelog: "none" });
  expect(overridden).toMatchObject({ subjects: { prefix: "none" }, signOff: undefined, changelog: undefined });
});

test.each([
  ["Titles follow [Conventional Commits](https://www.conventionalcommits.org).", [], "type"],
  ["We do not use Conventional Commits.", [], undefined],
  ["Use conventional commits.", past(["Keep the last part"], {}, 60), "none"],
])("CONTRIBUTING says %s", (text, commits, prefix) => {
  expect(styleFrom({ ".github/CONTRIBUTING.md": text }, commits)?.prefix).toBe(prefix);
});

test("a tool that releases by the commits' types asks for them", () => {
  const files = { "package.json": '{"devDependencies": {"semantic-release": "22"}}' };
  expect(styleFrom(files)).toMatchObject({ prefix: "type", source: "package.json" });
});
