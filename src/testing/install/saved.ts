import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { mkdir, mkdtemp, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { digest } from "../../syntax/canonical.ts";
import { removeTree } from "../../workspace/remove.ts";
import type { ShellOptions, ShellResult } from "../../workspace/sandbox/shell.ts";
import type { CleanCheckout } from "../clean-checkout.ts";
import { quote } from "../script.ts";
import { type Install, type InstallOptions, install } from "./installer.ts";
import { type InstallStore, MAX_ARCHIVE_BYTES } from "./stores.ts";

export interface InstallCache {
  store: InstallStore;
  /** The shell's HOME, which set-up fills too. */
  home: string;
  /** The digests of the archives that may be believed, by what each was made for. */
  known: Map<string, string>;
  /** The settings that set-up's commands run under. */
  settings: unknown;
  /** No agent has had HOME, even if it is not empty. */
  isUntouched?: boolean;
}

type Options = InstallOptions & { cache: InstallCache };

/** Restores what the same set-up left in the same folders, or else installs, and saves that where it may. */
export async function setUp(
  o: InstallOptions & { cache?: InstallCache },
  plan: Install,
  clean: CleanCheckout,
  missingParts: () => string[],
): Promise<void> {
  const { cache } = o;
  const saves =
    cache?.store.put && (cache.isUntouched || (cache.store.own && (await readdir(cache.home)).length === 0));
  const cached = cache && plan.command && (saves || cache.known.size > 0) ? { ...o, cache } : undefined;
  let unsaved: string | undefined;
  await clean.setUp(plan.tree, async (root) => {
    for (const text of missingParts()) o.onProgress?.(text);
    if (cached) {
      const key = await keyOf(cached, plan, root);
      const known = cached.cache.known.get(key);
      if (known && (await attempt(o, "restored", (file) => restore(cached, known, clean, file)))) return [];
      unsaved = key;
    }
    return install(o, plan, root);
  });
  // What got round a failure should be tried the usual way again.
  const key = saves && clean.detours.length === 0 && unsaved;
  if (cached && key) await attempt(o, "saved", (file) => save(cached, key, clean, file));
}

/** With no service and no network. In the sandbox, an archive can name no file that set-up could not have written. */
function run(o: InstallOptions, script: string, options: Omit<ShellOptions, "seconds">): Promise<ShellResult> {
  return (o.shell.beneath ?? o.shell).run(script, { ...options, seconds: o.seconds });
}

/** The tree, the commands, the folders, the system and the toolchains. */
async function keyOf(o: Options, plan: Install, root: string): Promise<string> {
  const versions = plan.parts.map(([{ ecosystem }]) => ecosystem.version);
  const { output } = await run(o, ['echo "$PATH"', "uname -sm", "cat /etc/os-release", ...versions].join("\n"), {
    root,
  });
  const { home, settings } = o.cache;
  return digest(JSON.stringify([plan.tree, plan.command, o.environment, settings, root, home, output]));
}

/** A failure only costs time. */
async function attempt(o: InstallOptions, done: string, work: (file: string) => Promise<void>): Promise<boolean> {
  const folder = await mkdtemp(join(o.scratch, "archive-"));
  try {
    await work(join(folder, "set-up.tar"));
    o.onProgress?.(`Set-up was ${done}.`);
    return true;
  } catch (error) {
    o.shell.machine?.signal?.throwIfAborted();
    o.onProgress?.(`Set-up was not ${done}: ${(error as Error).message}`);
    return false;
  } finally {
    removeTree(folder);
  }
}

async function digestOf(file: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(file), hash);
  return hash.digest("hex");
}

async function save(o: Options, key: string, { root, kept, built }: CleanCheckout, file: string): Promise<void> {
  const { home, store, known } = o.cache;
  const list = `${file}.list`;
  // The sandbox makes that folder if it is missing, and lets nothing write there.
  const left = [...kept, ...built].filter((path) => path !== ".github");
  const paths = [home, ...left.map((path) => join(root, path))];
  await writeFile(list, paths.map((path) => `.${path}\0`).join(""));
  await writeFile(file, "");
  const script = `ulimit -c 0 -f ${MAX_ARCHIVE_BYTES / 1024}; cd / && tar -cf ${quote(file)} --null -T ${quote(list)}`;
  const { exitCode, output } = await run(o, script, { root, readable: [list], writable: [file] });
  if (exitCode !== 0)
    throw new Error(`it could not be packed into ${MAX_ARCHIVE_BYTES / 1024 ** 3} GB. ${output.slice(-300)}`.trim());
  const made = await digestOf(file);
  await store.put?.(made, file);
  known.set(key, made);
}

async function restore(o: Options, wanted: string, clean: CleanCheckout, file: string): Promise<void> {
  const { home, store } = o.cache;
  await store.get(wanted, file);
  if ((await digestOf(file)) !== wanted) throw new Error("the archive is not the one that was saved.");
  const script = `cd / && tar -xpf ${quote(file)} --no-same-owner`;
  // As root, tar would count on writing into read-only folders, such as those of Go's module cache.
  const { exitCode, output } = await run(o, script, { root: clean.root, readable: [file], unprivileged: true });
  if (exitCode === 0) return;
  // An install would take a file that was cut short for a whole one.
  for (const path of await clean.untracked()) removeTree(join(clean.root, path));
  removeTree(home);
  await mkdir(home);
  throw new Error(`the archive could not be unpacked. ${output.slice(-300)}`);
}
