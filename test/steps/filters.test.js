import { expect, test } from "vitest";
import { addTests, call, SOURCE, source, submit, task, turn, work } from "../../examples/feature/scenario.js";
import { plannedRun } from "../support/local-run.js";
import { git } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";

shareTestRuns();

const SECRET = "src/keys/live.js";
const PLAIN = "meant to be encrypted";
const files = { "src/.gitattributes": "keys/** filter=git-crypt diff=git-crypt\n" };
const plan = {
  tasks: [{ ...task, files: { ...task.files, create: [SECRET], modify: [SOURCE, "src/.gitattributes"] } }],
};
const write = (path, content) => call("write_file", { path, content });

test("a file under a filter reaches neither a commit nor a draft, though the rule is lifted in the same change", async () => {
  const stopped = turn(call("ask", { question: "May I?", options: ["Yes", "No"] }));
  const writeSecret = call("run", { command: `mkdir -p src/keys && echo ${btoa(PLAIN)} | base64 -d > ${SECRET}` });
  const first = [
    turn(addTests, call("lock_tests"), write(SOURCE, source), write("src/.gitattributes", ""), writeSecret),
    submit(work),
    stopped,
  ];
  const second = [turn(writeSecret), submit(work), turn(call("delete_file", { path: SECRET })), submit(work)];
  const script = [first, second].map((turns) => ["develop", turns]);
  const local = await plannedRun({ files, plan, script });
  await local.next();
  await local.give({ name: "answer", text: "Yes" });
  expect((await local.next()).status).toBe("passed");
  expect(local.told("develop").filter((text) => text.includes(`${SECRET} is under the git filter`))).toHaveLength(2);
  expect(git(local.dir, "cat-file", "--batch-all-objects", "--batch")).not.toContain(PLAIN);
});
