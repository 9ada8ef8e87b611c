import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { orElse } from "../../../domain/errors/or-else.ts";
import { formatJson } from "../../../text/json.ts";
import { RUNNERS } from "../../runners/index.ts";
import type { View } from "../../view.ts";
import type { Parts } from "../ecosystem.ts";
import { scriptsReached } from "./scripts.ts";

export const MANIFEST = "package.json";

const Manifest = z.looseObject({ scripts: z.record(z.string(), z.unknown()).optional() });
type Manifest = z.infer<typeof Manifest>;

const PACKAGE_LISTS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
const DEPENDENCY_KEYS = [...PACKAGE_LISTS, "peerDependenciesMeta", "overrides", "resolutions", "workspaces"];
const INSTALL_KEYS = [...DEPENDENCY_KEYS, "dependenciesMeta", "pnpm", "packageManager", "allowScripts"];
const INSTALL_SCRIPTS = ["preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"];
const RUNNER_KEYS = RUNNERS.flatMap(({ manifestKey }) => manifestKey ?? []);
const HARNESS_KEYS = ["vitest", ...RUNNER_KEYS, "c8", "nyc"];
const ENTRY_KEYS = ["main", "module", "exports", "imports", "bin", "type"];

/** A replacer that drops the conditions which only a type checker reads. */
function withoutTypes(_: string, value: unknown): unknown {
  if (!value || typeof value !== "object" || Array.isArray(value)) return value;
  const kept = Object.entries(value).filter(([key]) => !/^types(@|$)/.test(key));
  return kept.length === 1 && kept[0]?.[0] === "default" ? withoutTypes("", kept[0][1]) : Object.fromEntries(kept);
}

/** Null when it is missing or broken. */
export function parseManifest(text: string | null): Manifest | null {
  const value: unknown = orElse(() => JSON.parse(text ?? ""), null);
  // The value itself is returned because zod would reorder its keys.
  return Manifest.safeParse(value).success ? (value as Manifest) : null;
}

export function manifestIn({ texts }: View, dir: string): Manifest {
  return parseManifest(texts.get(posix.join(dir, MANIFEST)) ?? null) ?? {};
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

function harnessPart(manifest: Manifest, testCommand: string): Manifest {
  const scripts = scriptsOf(manifest);
  return { ...pick(manifest, HARNESS_KEYS), scripts: pick(scripts, scriptsReached(testCommand, scripts)) };
}

export const parts: Parts = {
  install(text) {
    const manifest = parseManifest(text) ?? {};
    const scripts = scriptsOf(manifest);
    const reached = INSTALL_SCRIPTS.flatMap((name) => [name, ...scriptsReached(scripts[name] ?? "", scripts)]);
    return { ...pick(manifest, INSTALL_KEYS), scripts: pick(scripts, reached) };
  },
  entries: (text) => JSON.stringify(pick({ type: "commonjs", ...parseManifest(text) }, ENTRY_KEYS), withoutTypes),
  runners(text) {
    const settings = pick(parseManifest(text) ?? {}, RUNNER_KEYS);
    return Object.values(settings).some(Boolean) ? JSON.stringify(settings) : null;
  },
  withPackages(text, from) {
    const theirs = parseManifest(from);
    const ours = parseManifest(text) ?? { name: theirs?.name, version: theirs?.version };
    return theirs && formatJson({ ...ours, ...dependencyPart(theirs) }, text ?? "");
  },
  withHarness(text, from, command) {
    const [own, other, test] = [parseManifest(text), parseManifest(from), `${command}; npm test`];
    const harness = other && harnessPart(other, test);
    if (!own || !harness || isDeepStrictEqual(harnessPart(own, test), harness)) return null;
    const scripts = scriptsOf({ scripts: { ...own.scripts, ...harness.scripts } });
    // What is reachable now and was not in `from` is a pre or post hook that has been added.
    for (const name of scriptsReached(test, scripts)) if (!harness.scripts?.[name]) delete scripts[name];
    return formatJson({ ...own, ...harness, scripts }, text ?? "");
  },
};
