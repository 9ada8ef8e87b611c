import { posix } from "node:path";
import { z } from "zod";
import type { Toolchain } from "../../../domain/outputs/recipe.ts";
import { type Stated, toolchainOf } from "../../toolchains/stated.ts";
import type { View } from "../../view.ts";
import { managerOf } from "./managers.ts";
import { MANIFEST, manifestIn } from "./manifest.ts";

const PNPM_FOR_LOCKFILE: Record<string, string> = { "5": "7", "6": "8" };

const Versions = z.record(z.string(), z.string().optional().catch(undefined)).catch({});

/** Volta's pin, or else the range under `engines`, in the project's manifest or the top one. */
function stated(view: View, dir: string, name: string): Stated {
  for (const folder of [dir, "."]) {
    const { packageManager, volta, engines } = manifestIn(view, folder);
    const declared = new RegExp(`^${name}@(\\d+\\.\\d+\\.\\d+(?:-[\\w.]+)?)`).exec(`${packageManager}`)?.[1];
    const version = declared ?? Versions.parse(volta)[name] ?? Versions.parse(engines)[name];
    if (version) return { file: posix.join(folder, MANIFEST), version };
  }
  return { file: posix.join(dir, MANIFEST) };
}

/** pnpm refuses the lockfile of another major version, so that counts for more than a range. */
async function statedManager(view: View, dir: string, name: string, lockfile: string | null): Promise<Stated> {
  const own = stated(view, dir, name);
  if (name !== "pnpm" || /^\d/.test(own.version ?? "")) return own;
  const file = posix.join(dir, `${lockfile}`);
  const lock = (await view.read((path) => path === file)).get(file) ?? "";
  const version = PNPM_FOR_LOCKFILE[`${/lockfileVersion: \D?(\d+)/.exec(lock)?.[1]}`];
  return version ? { file, version } : { file, version: ">=9 <11", ...(own.version && own) };
}

export async function toolchains(view: View, dir: string): Promise<Toolchain[]> {
  const { name, lockfile } = managerOf(view, dir);
  const node = await toolchainOf(view, dir, "node", stated(view, dir, "node"), [".nvmrc"]);
  const manager = await toolchainOf(view, dir, name, await statedManager(view, dir, name, lockfile));
  // npm comes with Node.
  return name === "npm" && !/^\d/.test(manager.version ?? "") ? [node] : [node, manager];
}
