import { describe, expect, test } from "vitest";
import { submit } from "../../examples/feature/scenario.js";
import { compare, marksOf } from "../../src/steps/review/news.ts";
import { repeats, whatStands } from "../../src/steps/review/repeats.ts";
import { withSuggestion } from "../../src/steps/review/suggesting.ts";
import { readFileDiff } from "../../src/steps/shared/diff.ts";
import { proseAndCode } from "../../src/text/blocks.ts";
import { bridgeGit } from "../support/git-bridge.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const found = (file, line, impact, more) => {
  return { file, line, impact, severity: "High", category: "correctness", confidence: 90, fix: "Mend it.", ...more };
};

describe("a suggestion", () => {
  const hunks = "@@ -1,2 +1,4 @@\n a\r\n+  b\r\n+c\r\n a\r\n@@ -20 +22 @@\n-old\n+z\n";
  const placed = (line, more) => withSuggestion(found("./a.js", line, "Wrong", more), [readFileDiff("a.js", hunks)]);

  test.each([
    ["several lines, whatever the line that was named", 1, "  b\nc\n", "d", [2, 3, ["d"]]],
    ["the named one of two alike", 4, "a", "x\n\ny", [4, 4, ["x", "", "y"]]],
    ["a deletion", 22, "z", "", [22, 22, []]],
    ["neither of two alike", 2, "a", "x", undefined],
    ["no lines that are indented otherwise", 2, "b", "x", undefined],
    ["no lines of two hunks", 4, "a\nz", "x", undefined],
    ["no line that is gone", 22, "old", "x", undefined],
    ["no change", 3, "c", "c", undefined],
  ])("is for %s", (_, line, before, after, expected) => {
    const { suggestion } = placed(line, { replacement: { before, after } });
    expect(suggestion && Object.values(suggestion)).toEqual(expected);
  });

  test("in the prose counts only if it has one line, and is otherwise plain code", () => {
    expect(placed(3, { fix: "So:\n```suggestion\n  d\n```" })).toMatchObject({
      fix: "So:",
      suggestion: { line: 3, lastLine: 3, newLines: ["  d"] },
    });
    const { fix, suggestion } = placed(3, { fix: "So, @all:\n~~~suggestion\nd\n  e\n~~~" });
    expect([suggestion, proseAndCode(fix)]).toEqual([undefined, "So, @\u200ball:\n\n```\nd\n  e\n```"]);
  });
});

describe("what is new in a file", () => {
  const diffOf = (rows, first = 1) => readFileDiff("a.js", `@@ -1 +${first},9 @@\n${rows.split(",").join("\n")}\n`);
  const added = Array.from({ length: 20 }, (_, index) => `+line ${index}`).join();
  const since = (before, after, first) => compare(marksOf([diffOf(before)])[0].marks, diffOf(after, first));

  test.each([
    ["nothing, where only the base has changed", " a, b,+x, c", " z, b,+x, c", /^$/],
    ["one line of a long addition", added, added.replace("line 9", "nine"), /^== a.js\n7\t.*\n10\*\t\+nine\n.*…$/s],
    ["a guard that was taken out again", " a,+guard,+x", " a,+x", /no longer here: 1\)\n2\t\+x/],
    ["a guard that was moved", " a,+guard, use, b", " a, use,+guard, b", /\*\t\+guard/],
    ["a deletion", " a,+x, b, c", " a,+x,-b, c", /\*\t-b/],
  ])("is %s", (_, before, after, expected) => {
    expect(since(before, after).news).toMatch(expected);
  });

  test("has each earlier line's place", () => {
    expect(since(" a,+x,+y", " a,+w,+x,+z", 11).places).toEqual([
      { line: 11, isKept: true },
      { line: 13, isKept: true },
      { line: 14, isKept: false },
    ]);
  });

  test("is all or nothing in a very large one", () => {
    const large = "+x,".repeat(5_001);
    expect([since(large, large, 9).news, since(large, `${large}+y`).news.length > 20_000]).toEqual(["", true]);
  });
});

test("a graver finding, or another on a rewritten line, is no repeat, and silence mends only a rewritten line", () => {
  const earlier = (id, rewritten) => ({ finding: found("a.js", 3, "Leaks", { id }), rewritten });
  expect(repeats(found("a.js", 3, "It is never closed"), earlier("F-1", false))).toBe(true);
  expect(repeats(found("a.js", 3, "It is closed twice"), earlier("F-1", true))).toBe(false);
  expect(repeats(found("a.js", 3, "Leaks", { severity: "Critical" }), earlier("F-1", false))).toBe(false);
  const reported = [false, true, true, false, false].map((rewritten, index) => earlier(`F-${index}`, rewritten));
  const settled = [
    { id: "F-3", mendedIn: "b.js", why: "Guarded" },
    { id: "F-4", why: "Mistaken" },
  ];
  expect(whatStands(reported, { upheld: new Set(["F-2"]), settled })).toMatchObject({
    standing: [{ id: "F-0" }, { id: "F-2" }],
    closed: [{ id: "F-1" }, { id: "F-3" }],
    withdrawn: [expect.stringContaining("Mistaken")],
  });
});

test("later reviews read only what is new, through a merge of the base and a force-push, and repeat nothing", async () => {
  const filler = Array.from({ length: 12 }, (_, index) => `// ${index}\n`).join("");
  const [HELD, OLD] = ["export const DAY =\n  43_200_000;\n", "export const OLD = 1;\n"];
  const MENDED = "// ```\nexport const DAY = `@all` && 86_400_000;";
  const day = found("src/days.js", 14, "A day is 24 hours.", { replacement: { before: HELD, after: MENDED } });
  const week = found("src/weeks.js", 1, "A week is 7 days.", { severity: "Low" });
  const stage = await featureStage({
    files: { "src/days.js": filler },
    script: [
      ["review", [submit({ findings: [day] })]],
      ["review", [submit({ findings: [{ ...day, line: 15, impact: "Half a day." }, week] })]],
      ["review", [submit({ findings: [week] })]],
    ],
  });
  const { github, model } = stage;
  const branch = "days";
  const { number } = github.openPull({ title: "Days", branch, files: { "src/days.js": filler + HELD, "old.js": OLD } });
  const review = async (focus = "") => {
    github.comment(number, "maintainer", `/dg review ${focus}`);
    await stage.drain();
    const { state } = github.statuses(branch).find(({ context }) => context === "dg/6-review");
    const brief = model.requestsOf("review").at(-1).messages[0].content[0].text;
    return { state, brief, body: github.reviews(number).at(-1).body, threads: github.threads(number) };
  };

  const first = await review("the units");
  expect(first.brief).toContain("<focus>\nthe units\n</focus>");
  expect(first.threads).toMatchObject([{ line: 14, comments: [{ start_line: 13 }] }]);
  expect(first.threads[0].comments[0].body).toContain(`\n\`\`\`\`suggestion\n${MENDED}\n\`\`\`\``);

  const top = `// From the base\n${filler}`;
  github.commit({ "src/days.js": top, "base.js": "" });
  github.updateBranch(number);
  const merged = await review();
  expect(merged.body).toMatch(/Nothing is new.*still open: `src\/days\.js:15` \(High\)/s);
  expect([merged.state, model.requests.length]).toEqual(["failure", 1]);

  github.commit({ "src/weeks.js": "export const WEEK = 6;\n" }, { branch });
  const added = await review();
  expect(added.brief).toContain("+export const WEEK");
  expect(added.brief).not.toMatch(/43_200|OLD|From the base/);
  expect([added.state, added.threads.map(({ path }) => path)]).toEqual(["failure", ["src/days.js", "src/weeks.js"]]);

  const rebased = github.commit({ "later.js": "export const LATER = 1;\n" });
  github.git("update-ref", `refs/heads/${branch}`, rebased);
  const files = { "src/days.js": `${top}${MENDED}\n`, "old.js": OLD, "src/weeks.js": "export const WEEK = 6;\n" };
  github.commit(files, { branch });
  const forced = await review();
  expect(forced.brief).toContain("86_400_000");
  expect(forced.brief).not.toMatch(/OLD|LATER|const WEEK/);
  expect([forced.state, forced.threads.length]).toEqual(["success", 2]);
  expect(forced.body).toContain("Mended: 1 earlier finding.");
});
