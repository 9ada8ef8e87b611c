// Takes the action's place: a command dispatches a step, and each job comments with what it was given.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const { env } = process;
if (env.INPUT_TOOLCHAINS === "true") process.exit(Object.values(env).includes("dummy-key") ? 1 : 0);
const event = JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, "utf8"));

async function post(path, body) {
  const response = await fetch(`${env.GITHUB_API_URL}/repos/${env.GITHUB_REPOSITORY}${path}`, {
    method: "POST",
    headers: { authorization: `token ${env["INPUT_GITHUB-TOKEN"]}` },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
}

const seen = {
  env,
  hasSource: existsSync("src"),
  gitConfig: readFileSync(".git/config", "utf8"),
  sandboxWorks: spawnSync("bwrap", ["--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "true"]).status === 0,
};
await post("/issues/1/comments", { body: JSON.stringify(seen) });
if (event.comment?.body === "/dg fail") throw new Error("Asked to fail");
if (!env.INPUT_STEP) {
  const inputs = { run: "1-1", step: "plan", title: "#1 · gate 1 · planner" };
  await post("/actions/workflows/dev-genius-step.yml/dispatches", { ref: event.repository.default_branch, inputs });
}
