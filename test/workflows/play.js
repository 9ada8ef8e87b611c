// Plays comments through the shipped workflows and the probe action, and prints what happened.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { actExecutor, nodeExecutor, startGitHub } from "../standins/github/index.js";
import { removeTempDirs, tempDir } from "../support/repos.js";
import { installWith } from "./install.js";

const [kind, ...comments] = process.argv.slice(2);
const executor = { act: actExecutor, node: nodeExecutor }[kind]({
  secrets: { ANTHROPIC_API_KEY: "dummy-key", DEV_GENIUS_REGISTRY_TOKEN: "dummy-registry-token" },
  vars: { ANTHROPIC_BASE_URL: "http://127.0.0.1:1" },
});
const from = await installWith(readFileSync(join(import.meta.dirname, "probe-action.mjs")));
const files = { "src/index.js": "", ".gitignore": "dist\n" };
const github = await startGitHub({ dir: tempDir(), from, files, defaultBranch: "trunk" });
try {
  github.openIssue({ title: "Add a greeting" });
  for (const body of comments) github.comment(1, "maintainer", body);
  const jobs = await github.drain(executor);
  const reports = github.comments(1).filter(({ user }) => user.type === "Bot");
  console.log(JSON.stringify({ jobs, seen: reports.map(({ body }) => JSON.parse(body)) }));
} finally {
  await github.close();
  removeTempDirs();
}
