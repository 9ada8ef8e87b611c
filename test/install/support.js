import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { execa } from "execa";
import { cleanEnv, git, tempDir } from "../support/repos.js";

export const STEP = ".github/workflows/dev-genius-step.yml";
export const RECORD = ".github/actions/dev-genius/installed";

export const read = (dir, path) => readFileSync(join(dir, path), "utf8");

/** Every file of a checkout, with its text. */
export function contents(dir) {
  const files = readdirSync(dir, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((file) => relative(dir, join(file.parentPath, file.name)));
  return Object.fromEntries(paths.filter((path) => !path.startsWith(".git/")).map((path) => [path, read(dir, path)]));
}

const AS_TERMINAL = "--import=data:text/javascript,process.stdin.isTTY=process.stdout.isTTY=true";

/** Runs the `dg` that was built into `built`. With `typed`, a person at a terminal types that. */
export function dgOf(built, env = {}) {
  const base = { ...cleanEnv, HOME: tempDir(), ...env };
  return (cwd, args, more, typed) =>
    execa(process.execPath, [...(typed ? [AS_TERMINAL] : []), join(built, "dg.mjs"), ...args.split(" ")], {
      ...{ cwd, env: { ...base, ...more }, extendEnv: false },
      ...{ reject: false, all: true, ...(typed ? { input: typed } : { stdin: "ignore" }) },
    });
}

/** The clone of someone who is an admin of the stand-in's repository, as the user `owner`. */
export function adminClone(github) {
  const [dir, token] = [tempDir(), github.tokenFor("owner")];
  git(dir, "clone", "--quiet", github.gitDir, ".");
  git(dir, "remote", "set-url", "origin", github.cloneUrl);
  async function push() {
    git(dir, "add", ".github");
    git(dir, "commit", "--quiet", "--message", "Change Dev-Genius");
    const header = `http.extraHeader=Authorization: Basic ${btoa(`x-access-token:${token}`)}`;
    await execa("git", ["-c", header, "push", "origin", "HEAD"], { cwd: dir, env: cleanEnv, extendEnv: false });
  }
  return { dir, push, env: { GH_ENTERPRISE_TOKEN: token } };
}

export const USERS = { owner: "admin", maintainer: "write", outsider: "read" };
