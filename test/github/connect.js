import { onTestFinished } from "vitest";
import { connectGitHub } from "../../src/github/client.ts";
import { startGitHub } from "../standins/github/index.js";
import { everyScope } from "../standins/github/world.js";
import { tempDir } from "../support/repos.js";

export function clientOf(server, permissions = everyScope("write")) {
  const { apiUrl, serverUrl, owner, name } = server;
  return connectGitHub({ token: server.jobToken(permissions), apiUrl, serverUrl, owner, repo: name });
}

/** A stand-in with issue 1 and pull request 2, which adds three lines, and a job's client for it. */
export async function withPull({ fork, ...options } = {}) {
  const server = await startGitHub({ dir: tempDir(), files: { "README.md": "Hello\n" }, ...options });
  onTestFinished(() => server.close());
  server.openIssue({ title: "Add a greeting" });
  const by = fork ? "outsider" : "maintainer";
  const { head } = server.openPull({ by, fork, title: "Greet", body: "Closes #1", files: { "a.js": "1\n2\n3\n" } });
  return { server, github: clientOf(server), sha: head.sha, branch: head.ref };
}
