import { expect, test } from "vitest";
import { waitComment } from "../../src/report/github/comments.ts";
import { Links } from "../../src/report/github/links.ts";
import { planChanges } from "../../src/report/sections/plan-changes.ts";
import { PLAIN } from "../../src/text/escape.ts";
import { History, PLAN } from "../support/histories.js";

const [task] = PLAN.tasks;
const [first, ...others] = task.criteria;
const withTask = (changes) => ({ ...PLAN, tasks: [{ ...task, ...changes }] });

test.each([
  ["new ids", withTask({ criteria: task.criteria.map((each) => ({ ...each, id: `${each.id}0` })) }), []],
  ["a retired criterion", { ...PLAN, retiredCriteria: [first.id] }, [`Drops criterion ${first.id}: ${first.text}`]],
  [
    "a weaker check",
    withTask({ criteria: [{ ...first, check: "inspection" }, ...others] }),
    [`by inspection) Before: ${first.text}`],
  ],
  [
    "another file and task",
    {
      ...PLAN,
      tasks: [
        { ...task, files: { ...task.files, create: ["b.js"] } },
        { ...task, id: "T-002", title: "More", criteria: [] },
      ],
    },
    ["also touches b.js", "Adds task T-002: More"],
  ],
])("the difference that is made by %s", (_, plan, lines) => {
  expect(planChanges(PLAN, plan, PLAIN)).toEqual(lines.map((line) => expect.stringContaining(line)));
});

test("a plan that needs approval again is shown as its difference from the approved one, drops first", () => {
  const run = new History();
  run.passUntil();
  run.say({ name: "approve" });
  run.outputs.plan = { ...run.outputs.plan, plan: withTask({ criteria: others, title: "Ask @all" }) };
  run.reject("BLOCKER").passUntil();
  const comment = waitComment(run.state, run.state.wait, new Links("https://github.com/acme/demo", run.state));
  expect(comment).toMatch(
    /Changes from plan 1, which maintainer approved\s+- Drops criterion AC-1: .*- Changes task T-001/s,
  );
  expect(comment).not.toMatch(/### Requirements|@all/);
  expect(comment).toContain("`/dg approve 2`");
});
