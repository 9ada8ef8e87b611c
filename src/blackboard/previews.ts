import { posix } from "node:path";
import { records } from "../workspace/git/git.ts";
import type { Remote } from "../workspace/git/remote.ts";
import type { Edit } from "../workspace/git/repository.ts";

const VERCEL = "vercel.json";
const NO_DEPLOYMENT = `${JSON.stringify({ git: { deploymentEnabled: false } })}\n`;
const VERCEL_SIGN = /(^|\/)vercel\.(json|ts)$/;
const PROJECT_SIGN =
  /(^|\/)(package\.json|index\.html|requirements\.txt|pyproject\.toml|go\.mod|Gemfile|hugo\.\w+|mkdocs\.yml)$/;
const NOT_DEPLOYED = /(^|\/)(\.[^/]+|node_modules|vendor|fixtures|testdata)\//;
const MOST_FOLDERS = 100;

/** Keeps CI and preview hosts from building a board's commit. Cloudflare Pages looks only at the start of the message. */
export function unbuiltMessage(subject: string): string {
  return `[CF-Pages-Skip] ${subject}\n\n[skip ci]\n`;
}

/** Vercel obeys no message, only a file in its project's root folder. Which that is only Vercel knows, so each likely one gets it. */
export function vercelOptOuts(paths: string[]): [string, Edit][] {
  const depth = (path: string): number => path.split("/").length;
  const likely = paths.filter((path) => PROJECT_SIGN.test(path) && !NOT_DEPLOYED.test(path));
  const signs = [...paths.filter((path) => VERCEL_SIGN.test(path)), ...likely.sort((a, b) => depth(a) - depth(b))];
  const folders = new Set([".", ...signs.map((path) => posix.dirname(path))]);
  return [...folders].slice(0, MOST_FOLDERS).map((folder) => [posix.join(folder, VERCEL), NO_DEPLOYMENT]);
}

/** The names of a commit's files, without fetching the files. */
export async function pathsOf(remote: Remote, commit: string): Promise<string[]> {
  const listing = await remote.fetchPaths(commit, [VERCEL]);
  return records(await listing.git(["ls-tree", "-r", "-z", "--name-only", commit]));
}
