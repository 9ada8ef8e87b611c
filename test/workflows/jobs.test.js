import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { runInLoopbackNamespace } from "../standins/github/index.js";
import { needs } from "../support/needs.js";

const PLAY = join(import.meta.dirname, "play.js");
const COMMENTS = ["Thanks!", "/dg fail", "Please:\n\u3000/DG plan"];

function expectConversation(stdout) {
  const { jobs, seen } = JSON.parse(stdout);
  expect(jobs).toMatchObject([
    { name: "Add a greeting", conclusion: "failure", log: expect.stringContaining("Asked to fail") },
    { name: "Add a greeting", conclusion: "success" },
    { name: "#1 · gate 1 · planner", conclusion: "success" },
  ]);
  const [, command, step] = seen;
  expect(command.env).toMatchObject({ GITHUB_EVENT_NAME: "issue_comment", INPUT_RUN: "", INPUT_STEP: "" });
  expect(JSON.stringify(command)).not.toMatch(/dummy-key|dummy-registry-token/);
  expect(step.env).toMatchObject({
    GITHUB_RUN_ID: String(jobs[2].runId),
    INPUT_RUN: "1-1",
    INPUT_STEP: "plan",
    INPUT_SANDBOX: "true",
    "INPUT_ANTHROPIC-API-KEY": "dummy-key",
    "INPUT_ANTHROPIC-BASE-URL": "http://127.0.0.1:1",
    "INPUT_REGISTRY-TOKEN": "dummy-registry-token",
  });
  for (const job of [command, step]) {
    expect(job.hasSource).toBe(false);
    expect(job.gitConfig).not.toMatch(/authorization/i);
  }
  return step;
}

test("only a step gets the secrets, and no job has the source or a token on disk", async () => {
  expectConversation((await execa(process.execPath, [PLAY, "node", ...COMMENTS])).stdout);
});

test("the same holds under act, where the sandbox works too", async (context) => {
  needs(context, "act", "bubblewrap", "unshare");
  const step = expectConversation((await runInLoopbackNamespace(PLAY, ["act", ...COMMENTS])).stdout);
  expect(step.sandboxWorks).toBe(true);
});
