import { posix } from "node:path";
import { z } from "zod";
import { parseJson } from "../../report.ts";
import type { Audit, Package } from "../ecosystem.ts";
import { isNodeLockfile, lockedPackages } from "./lockfiles.ts";
import { MANIFEST, parseManifest } from "./manifest.ts";

const Advisory = z.object({ title: z.string(), url: z.string(), severity: z.string(), range: z.string() });
const Answer = z.object({
  // A name in `via` is a vulnerable package that this one needs, and has an entry of its own.
  vulnerabilities: z.record(z.string(), z.object({ via: z.array(z.union([Advisory, z.string()])) })),
});
const Refusal = z.object({ message: z.string().optional(), error: z.object({ summary: z.string() }).optional() });
const Ranges = z.record(z.string(), z.string()).catch({});

// Offline, npm reports a clean audit without asking.
const FLAGS = "--package-lock-only --package-lock --no-offline --fetch-retries=1 --fetch-timeout=30000";
const REGISTRY_RANGE = /^(npm:(@[\w.-]+\/)?[\w.-]+@)?[\w\s.*^~<>=|+-]*$/;

function listedIn(manifest: string | null): string[] {
  const lists = ["dependencies", "devDependencies", "optionalDependencies"];
  return lists
    .flatMap((list) => Object.entries(Ranges.parse(parseManifest(manifest)?.[list])))
    .map(([name, range]) => `${name}@${range}`);
}

function split(spec: string): [name: string, version: string] {
  const at = spec.indexOf("@", 1);
  return [spec.slice(0, at), spec.slice(at + 1)];
}

function beyond(after: string[], before: string[]): string[] {
  const known = new Set(before);
  return [...new Set(after)].filter((item) => !known.has(item));
}

/** A project of the added packages alone, so that one client audits for every package manager, and old advisories stay out. */
function projectOf(pinned: string[], ranged: string[]): Record<string, string> {
  const aliased = (spec: string): string => (split(spec)[1].startsWith("npm:") ? split(spec)[1] : `npm:${spec}`);
  // Two versions of a package need two names.
  const dependencies = Object.fromEntries([...pinned, ...ranged].map((spec, index) => [`p${index}`, aliased(spec)]));
  const places = pinned.map(split).map(([name, version], index) => [`node_modules/p${index}`, { name, version }]);
  const packages = { "": { dependencies }, ...Object.fromEntries(places) };
  return {
    "package.json": JSON.stringify({ dependencies }),
    "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages }),
  };
}

export const audit: Audit = {
  source: "an npm registry",

  added(path, before, after, paths) {
    const each = (specs: string[], isPinned: boolean): Package[] => specs.map((spec) => ({ spec, isPinned }));
    const locked = isNodeLockfile(path) && lockedPackages(path, after);
    if (locked) return { packages: each(beyond(locked, lockedPackages(path, before) ?? []), true) };
    if (posix.basename(path) !== MANIFEST) return null;
    const isLocked = paths.some((one) => isNodeLockfile(one) && path.startsWith(one.replace(/[^/]+$/, "")));
    const added = isLocked ? [] : beyond(listedIn(after), listedIn(before));
    const ranged = added.filter((spec) => REGISTRY_RANGE.test(split(spec)[1]));
    return { packages: each(ranged, false), hasOthers: ranged.length < added.length };
  },

  async advisories(packages, testbed) {
    const specs = (pinned: boolean): string[] =>
      packages.flatMap(({ spec, isPinned }) => (isPinned === pinned ? spec : []));
    const resolve = specs(false).length > 0 ? `npm install ${FLAGS} --no-audit --legacy-peer-deps >&2 && ` : "";
    const text = await testbed.askRegistry(projectOf(specs(true), specs(false)), `${resolve}npm audit --json ${FLAGS}`);
    const answer = parseJson(Answer, text);
    if (answer)
      return Object.entries(answer.vulnerabilities).flatMap(([name, { via }]) =>
        via.flatMap((advisory) => (typeof advisory === "string" ? [] : { name, ...advisory })),
      );
    const { message, error } = parseJson(Refusal, text) ?? {};
    return { refusal: message || error?.summary || "npm is missing, or could not resolve the packages" };
  },
};
