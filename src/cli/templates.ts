import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Problem } from "../domain/errors/problem.ts";
import { nearest } from "../settings/tidy.ts";
import { copyOf, isUntouched, TEMPLATES } from "../steps/templates.ts";
import { TEAM_FOLDER } from "../workspace/git/team-files.ts";
import type { Terminal } from "./terminal.ts";
import { UserRepository } from "./user-repository.ts";

/** Copies the named prompts and templates, or all, into the checkout. A file that somebody has edited stays. */
export async function copyTemplates(names: string[], terminal: Terminal): Promise<void> {
  const wanted = names.flatMap(pathsNamed);
  const { root } = await UserRepository.find(process.cwd());
  for (const [path, template] of TEMPLATES) {
    if (wanted.length > 0 && !wanted.includes(path)) continue;
    const outcome = await copy(join(root, TEAM_FOLDER, path), copyOf(template));
    terminal.print(`${outcome.padEnd(12)} ${TEAM_FOLDER}/${path}`);
  }
  terminal.print("", "An edit takes effect once it is committed on the default branch.");
}

async function copy(file: string, text: string): Promise<string> {
  const bytes = await readFile(file).catch((error) => (error.code === "ENOENT" ? null : Promise.reject(error)));
  const present = bytes && new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
  if (present === text) return "up to date";
  if (present !== null && !isUntouched(present)) return "edited, kept";
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, text, { flag: present === null ? "wx" : "w" });
  return present === null ? "written" : "updated";
}

function pathsNamed(typed: string): string[] {
  const nameOf = (path: string): string =>
    path
      .normalize("NFKC")
      .toLowerCase()
      .replace(/^.*\/|\.md$/g, "");
  const paths = [...TEMPLATES.keys()];
  const found = paths.filter((path) => nameOf(path) === nameOf(typed));
  if (found.length > 0) return found;
  const meant = nearest(nameOf(typed), paths.map(nameOf));
  const fix = meant ? `Did you mean ${meant}?` : `There are: ${paths.map(nameOf).join(", ")}.`;
  throw new Problem("usage", `There is no prompt or template ${typed}.`, fix);
}
