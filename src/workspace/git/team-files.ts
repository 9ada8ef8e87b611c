import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Problem } from "../../domain/errors/problem.ts";
import { type Git, records } from "./git.ts";
import type { Remote } from "./remote.ts";

export const TEAM_FOLDER = ".github/dev-genius";

const MAX_FILES = 500;
const MAX_FILE_BYTES = 1_000_000;
const MAX_TOTAL_BYTES = 10_000_000;
const EXECUTABLE_MODE = "100755";

export interface TeamFile {
  bytes: Buffer;
  /** Decoded as UTF-8, with no byte order mark and with LF line ends. */
  text: string;
  executable: boolean;
}

/** All that a team keeps in `.github/dev-genius/`, by path from that folder. */
export type TeamFiles = ReadonlyMap<string, TeamFile>;

/** The files on a branch of the remote, as this job last saw it. */
export async function fetchTeamFiles(remote: Remote, branch: string): Promise<TeamFiles> {
  const tip = await remote.headAsSeen(branch);
  return tip ? readTeamFiles((await remote.fetchPaths(tip, [`${TEAM_FOLDER}/`])).git, tip) : new Map();
}

export async function readTeamFiles(git: Git, commit: string): Promise<TeamFiles> {
  const listed = records(await git(["ls-tree", "-r", "-l", "-z", commit, "--", `${TEAM_FOLDER}/`])).map((record) => {
    const tab = record.indexOf("\t");
    const [mode = "", , sha = "", size = ""] = record.slice(0, tab).split(/ +/);
    return { path: record.slice(tab + 1), mode, sha, size: Number(size) };
  });
  checkLimits(listed);
  const contents = await git.contents(listed.map(({ sha }) => sha));
  const fileAt = (index: number, mode: string): TeamFile =>
    teamFile(contents[index] as Buffer, mode === EXECUTABLE_MODE);
  return new Map(listed.map(({ path, mode }, index) => [path.slice(TEAM_FOLDER.length + 1), fileAt(index, mode)]));
}

export function teamFile(bytes: Buffer, executable: boolean): TeamFile {
  return { bytes, text: new TextDecoder().decode(bytes).replaceAll("\r\n", "\n"), executable };
}

/** The files of one folder, by path from it. */
export function filesUnder(files: TeamFiles, folder: string): TeamFiles {
  const inside = [...files].filter(([path]) => path.startsWith(`${folder}/`));
  return new Map(inside.map(([path, file]) => [path.slice(folder.length + 1), file]));
}

export async function writeTeamFiles(files: TeamFiles, dir: string): Promise<void> {
  await mkdir(dir, { recursive: true });
  for (const [path, { bytes, executable }] of files) {
    await mkdir(dirname(join(dir, path)), { recursive: true });
    await writeFile(join(dir, path), bytes, { mode: executable ? 0o755 : 0o644 });
  }
}

export function checkLimits(listed: { path: string; mode: string; size: number }[]): void {
  const refuse = (message: string, fix = "Keep only prompts, templates, packs and plugins there."): never => {
    throw new Problem("settings", message, fix);
  };
  if (listed.length > MAX_FILES) refuse(`${TEAM_FOLDER}/ holds ${listed.length} files, and the limit is ${MAX_FILES}.`);
  for (const { path, mode, size } of listed) {
    // Git stores a `..` if it is asked to.
    if (!mode.startsWith("100") || path.split("/").includes(".."))
      refuse(`${path} is a link or a submodule.`, "Put the file itself there.");
    if (size > MAX_FILE_BYTES) refuse(`${path} is ${size} bytes long, and the limit is ${MAX_FILE_BYTES}.`);
  }
  const total = listed.reduce((sum, { size }) => sum + size, 0);
  if (total > MAX_TOTAL_BYTES) refuse(`${TEAM_FOLDER}/ holds ${total} bytes, and the limit is ${MAX_TOTAL_BYTES}.`);
}
