import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** All that the product and git inherit in a test. */
export const cleanEnv = { PATH: process.env.PATH, TMPDIR: tmpdir() };

const gitEnv = {
  ...cleanEnv,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  // Git's housekeeping goes on in the background, and would write to a folder that is being removed.
  GIT_CONFIG_PARAMETERS: "'gc.auto=0' 'maintenance.auto=false' 'core.fsync=none'",
  GIT_AUTHOR_NAME: "maintainer",
  GIT_AUTHOR_EMAIL: "maintainer@example.test",
  GIT_COMMITTER_NAME: "maintainer",
  GIT_COMMITTER_EMAIL: "maintainer@example.test",
};

export function git(cwd, ...args) {
  return execFileSync("git", args, { cwd, env: gitEnv, encoding: "utf8", stdio: "pipe" }).trimEnd();
}

const folders = [];

/** A new folder that `removeTempDirs` deletes. */
export function tempDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "dg-test-")));
  folders.push(dir);
  return dir;
}

export function removeTempDirs() {
  for (const dir of folders.splice(0)) rmSync(dir, { recursive: true, force: true });
}

/** Writes `{path: content}`; null deletes. */
export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    const target = join(dir, path);
    mkdirSync(dirname(target), { recursive: true });
    if (content === null) rmSync(target);
    else writeFileSync(target, content);
  }
}

export function commitFiles(dir, files, message = "Change") {
  writeFiles(dir, files);
  git(dir, "add", "--all");
  git(dir, "commit", "--quiet", "--allow-empty", "--message", message);
  return git(dir, "rev-parse", "HEAD");
}

/** A repository with one commit on `main`. */
export function makeRepo(files) {
  const dir = tempDir();
  git(dir, "init", "--quiet", "--initial-branch=main");
  commitFiles(dir, files, "Start");
  return dir;
}
