import { cpSync } from "node:fs";
import { join } from "node:path";
import { commitFiles, git, tempDir } from "../support/repos.js";
import { EXAMPLES } from "./stage.js";

/** The folder that a scenario's repository starts from. */
export function repoOf({ empty, history }) {
  const example = join(EXAMPLES, "feature/repo");
  if (!history) return empty ? tempDir() : example;
  const dir = tempDir();
  cpSync(example, dir, { recursive: true });
  git(dir, "init", "--quiet", "--initial-branch=main");
  for (const subject of history) commitFiles(dir, {}, subject);
  return dir;
}
