import { posix } from "node:path";
import { z } from "zod";
import { parseJson } from "../../report.ts";

const NpmLock = z.object({
  packages: z.record(z.string(), z.object({ name: z.string().optional(), version: z.string().optional() })),
});
const NAME = String.raw`(?:@[\w.-]+/)?[\w.-]+`;
const VERSION = String.raw`\d+\.\d+\.\d+[\w.+-]*`;
// Lockfile versions 6 and 9. The packages are the only keys at this depth that end in a version.
const PNPM_ENTRY = new RegExp(`^ {2}['"]?/?(${NAME})@(${VERSION})[('":]`, "gm");
const YARN_ENTRY = new RegExp(
  String.raw`^"?(?:${NAME}@npm:(?=${NAME}@))?(${NAME})@(?!workspace:|link:|portal:|file:).*:\r?\n {2}version:? "?(${VERSION})`,
  "gm",
);

function npmPackages(text: string): string[] | null {
  const lock = parseJson(NpmLock, text);
  if (!lock) return null;
  return Object.entries(lock.packages).flatMap(([place, { name, version }]) =>
    version && place.includes("node_modules/") ? `${name ?? place.split("node_modules/").at(-1)}@${version}` : [],
  );
}

const matching = (entry: RegExp, text: string): string[] =>
  [...text.matchAll(entry)].map(([, name, version]) => `${name}@${version}`);

const READERS = new Map<string, (text: string) => string[] | null>([
  ["package-lock.json", npmPackages],
  ["npm-shrinkwrap.json", npmPackages],
  ["pnpm-lock.yaml", (text) => (/^lockfileVersion: ['"]?[6-9]/m.test(text) ? matching(PNPM_ENTRY, text) : null)],
  ["yarn.lock", (text) => matching(YARN_ENTRY, text)],
]);

export function isNodeLockfile(path: string): boolean {
  return READERS.has(posix.basename(path));
}

/** Each `name@version` that a lockfile pins. Null for a format that cannot be read. */
export function lockedPackages(path: string, text: string | null): string[] | null {
  return text === null ? [] : (READERS.get(posix.basename(path))?.(text) ?? null);
}
