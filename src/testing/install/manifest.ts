import { z } from "zod";
import { scriptsReached } from "../script.ts";

export const MANIFEST = "package.json";

const Manifest = z.looseObject({ scripts: z.record(z.string(), z.unknown()).optional() });
export type Manifest = z.infer<typeof Manifest>;

const PACKAGE_LISTS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
const DEPENDENCY_KEYS = [...PACKAGE_LISTS, "peerDependenciesMeta", "overrides", "resolutions", "workspaces"];
const INSTALL_KEYS = [...DEPENDENCY_KEYS, "dependenciesMeta", "pnpm", "packageManager", "allowScripts"];
const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"];
const RUNNER_KEYS = ["vitest", "jest", "mocha", "c8", "nyc"];
const ENTRY_KEYS = ["main", "module", "exports", "imports", "bin", "type"];

export function isManifest(path: string): boolean {
  return path === MANIFEST || path.endsWith(`/${MANIFEST}`);
}

/** Null when it is missing or broken. */
export function parseManifest(text: string | null): Manifest | null {
  try {
    const value: unknown = JSON.parse(text ?? "");
    // The value itself is returned because zod would reorder its keys.
    return Manifest.safeParse(value).success ? (value as Manifest) : null;
  } catch {
    return null;
  }
}

/** Writes a manifest with the indentation and line ends of `like`. */
export function formatManifest(manifest: Manifest, like: string): string {
  const text = `${JSON.stringify(manifest, null, /\n([ \t]+)/.exec(like)?.[1] ?? 2)}\n`;
  return like.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}

export function scriptsOf(manifest: Manifest): Record<string, string> {
  const entries = Object.entries(manifest.scripts ?? {});
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"));
}

export function hasDependencies(manifest: Manifest): boolean {
  return [...PACKAGE_LISTS, "workspaces"].some((key) => Object.keys(manifest[key] ?? {}).length > 0);
}

function pick(from: Record<string, unknown>, keys: Iterable<string>): Record<string, unknown> {
  return Object.fromEntries([...keys].map((key) => [key, from[key]]));
}

/** A missing list is `undefined` here, so that spreading this over a manifest removes it. */
export function dependencyPart(manifest: Manifest): Manifest {
  return pick(manifest, DEPENDENCY_KEYS);
}

export function installPart(manifest: Manifest): Manifest {
  const scripts = scriptsOf(manifest);
  const reached = INSTALL_SCRIPTS.flatMap((name) => [name, ...scriptsReached(scripts[name] ?? "", scripts)]);
  return { ...pick(manifest, INSTALL_KEYS), scripts: pick(scripts, reached) };
}

/** What decides which code an import of the package loads. */
export function entryPart(manifest: Manifest): Manifest {
  return pick(manifest, ENTRY_KEYS);
}

export function harnessPart(manifest: Manifest, testCommand: string): Manifest {
  const scripts = scriptsOf(manifest);
  return { ...pick(manifest, RUNNER_KEYS), scripts: pick(scripts, scriptsReached(testCommand, scripts)) };
}

/** `manifest` with the test scripts and runner settings of `from`. */
export function withHarness(manifest: Manifest, from: Manifest, testCommand: string): Manifest {
  const harness = harnessPart(from, testCommand);
  const scripts = scriptsOf({ scripts: { ...manifest.scripts, ...harness.scripts } });
  // What is reachable now and was not in `from` is a pre or post hook that has been added.
  for (const name of scriptsReached(testCommand, scripts)) if (!harness.scripts?.[name]) delete scripts[name];
  return { ...manifest, ...harness, scripts };
}
