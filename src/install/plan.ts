import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../domain/errors/problem.ts";
import { findSettingsFile } from "../settings/file.ts";
import { SETTINGS_PATH } from "../settings/schema.ts";
import { GitError } from "../workspace/git/git.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { type FileChange, normalised, readOwn } from "./disk.ts";
import { type Choices, formatRecord, type Installed, RECORD_PATH } from "./record.ts";
import { withoutSavingJob, withSavingJob } from "./saving-job.ts";
import type { Wanted } from "./templates.ts";
import { thaw } from "./thaw.ts";

/** A person's checkout. */
export interface Place {
  root: string;
  /** Reads the checkout's objects. */
  repository: Repository;
  /** The tree of its last commit. */
  tree: string;
  installed: Installed | null;
}

/** Where a merge with conflicts is left. GitHub does not take it for a workflow. */
const conflictPath = (path: string): string => `${path}.conflict`;

async function mergeThreeWays(
  { git, dir }: Repository,
  ...texts: [yours: string, original: string, wanted: string]
): Promise<{ text: string; clean: boolean }> {
  const files = texts.map((_, index) => join(dir, `merge-${index}`));
  for (const [index, text] of texts.entries()) await writeFile(`${files[index]}`, text);
  const labels = ["yours", "as installed", "new version"].flatMap((label) => ["-L", label]);
  try {
    return { text: await git(["merge-file", "--stdout", "--diff3", ...labels, ...files]), clean: true };
  } catch (error) {
    if (error instanceof GitError && error.stdout) return { text: error.stdout, clean: false };
    throw error;
  }
}

async function planEditable(place: Place, path: string, wanted: string): Promise<FileChange[]> {
  const [raw, installed] = [await readOwn(place.root, path), place.installed?.originals[path]];
  if (raw === null) return [{ path, verb: "create", text: wanted }];
  const found = normalised(raw);
  if (found === wanted || installed === undefined || installed === wanted) return [];
  const asBefore = (text: string): string => (raw.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
  if (found === installed) return [{ path, verb: "update", text: asBefore(wanted) }];
  const target = withoutSavingJob(installed) === installed ? withoutSavingJob(wanted) : wanted;
  const { text: merged, clean } = await mergeThreeWays(place.repository, ...thaw(found, installed, target), target);
  const text = target === wanted ? merged : withSavingJob(merged, wanted);
  if (clean) return text === found ? [] : [{ path, verb: "merge", text: asBefore(text), note: "your edits are kept" }];
  return [{ path: conflictPath(path), verb: "conflict", text: asBefore(text), note: "your file stays as it is" }];
}

/** Deletes what init wrote, unless that would lose an edit that git does not hold. */
async function planRemoval(place: Place, paths: string[]): Promise<FileChange[]> {
  const changes: FileChange[] = [];
  for (const path of paths) {
    const [raw, original] = [await readOwn(place.root, path), place.installed?.originals[path]];
    if (raw === null) continue;
    const isEdited = original !== undefined && normalised(raw) !== original;
    if (isEdited && normalised(raw) !== normalised((await place.repository.read(place.tree, path)) ?? "")) {
      const fix = "Commit those edits, or undo them, and run this again.";
      throw new Problem(
        "usage",
        `${path} would be removed with edits that are not committed. Nothing was changed.`,
        fix,
      );
    }
    changes.push({ path, verb: "remove", text: null, note: isEdited ? "your edits stay in git's history" : undefined });
  }
  return changes;
}

export async function refuseOpenConflicts({ root, installed }: Place): Promise<void> {
  for (const path of Object.keys(installed?.originals ?? {})) {
    if ((await readOwn(root, conflictPath(path))) === null) continue;
    const fix = `Settle the marked lines in ${conflictPath(path)}, and move it over ${path}.`;
    throw new Problem("usage", `The last upgrade of ${path} conflicts with your edits.`, fix);
  }
}

function ownPaths(installed: Installed | null): string[] {
  const paths = [...(installed?.generated ?? []), ...Object.keys(installed?.originals ?? {})];
  return paths.filter((path) => path !== SETTINGS_PATH);
}

async function refuseOthersFiles({ root, installed }: Place, files: Map<string, string>): Promise<void> {
  const own = ownPaths(installed);
  const others: string[] = [];
  for (const [path, wanted] of files) {
    const found = await readOwn(root, path);
    if (found !== null && !own.includes(path) && normalised(found) !== normalised(wanted)) others.push(path);
  }
  if (others.length === 0) return;
  throw new Problem(
    "usage",
    "dg init would replace files that it did not write. Nothing was changed.",
    "Move or delete them, and run it again.",
    others.join("\n"),
  );
}

/** What makes the checkout hold `wanted`. Writes nothing there. */
export async function planInstall(
  place: Place,
  { generated, editable, settings }: Wanted,
  choices: Choices & { version: string },
): Promise<FileChange[]> {
  const { root, installed } = place;
  if (installed && installed.version.localeCompare(choices.version, "en", { numeric: true }) > 0) {
    const message = `Dev-Genius ${installed.version} is installed here, and this dg is the older ${choices.version}.`;
    throw new Problem("usage", message, "Upgrade dg, and run it again.");
  }
  await refuseOpenConflicts(place);
  const wanted = new Map([...generated, ...editable]);
  await refuseOthersFiles(place, wanted);

  const changes: FileChange[] = [];
  async function replace(path: string, text: string): Promise<void> {
    const found = await readOwn(root, path);
    if (found === null || normalised(found) !== normalised(text))
      changes.push({ path, text, verb: found === null ? "create" : "update" });
  }
  for (const [path, text] of editable) changes.push(...(await planEditable(place, path, text)));
  const startsSettings = !installed && (await findSettingsFile((path) => readOwn(root, path))).text === null;
  if (startsSettings) changes.push({ path: SETTINGS_PATH, verb: "create", text: settings });
  for (const [path, text] of generated) await replace(path, text);
  const stale = ownPaths(installed).filter((path) => !wanted.has(path));
  changes.push(...(await planRemoval(place, stale)));

  const firstSettings = startsSettings ? settings : installed?.originals[SETTINGS_PATH];
  const originals = { ...Object.fromEntries(editable), ...(firstSettings && { [SETTINGS_PATH]: firstSettings }) };
  const record: Installed = { ...choices, generated: [...generated.keys()], originals };
  // Last, so that an interrupted upgrade still merges from the old originals.
  await replace(RECORD_PATH, formatRecord(record));
  return changes;
}

export async function planUninstall(place: Place): Promise<FileChange[]> {
  const { root, installed } = place;
  await refuseOpenConflicts(place);
  const settings = await readOwn(root, SETTINGS_PATH);
  const isYours = settings !== null && normalised(settings) !== installed?.originals[SETTINGS_PATH];
  return [
    ...(isYours ? [{ path: SETTINGS_PATH, verb: "keep", note: "it holds your settings" } as const] : []),
    ...(await planRemoval(place, [...ownPaths(installed), ...(isYours ? [] : [SETTINGS_PATH]), RECORD_PATH])),
  ];
}
