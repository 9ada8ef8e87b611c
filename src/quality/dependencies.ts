import { z } from "zod";
import { type Quality, SEVERITIES } from "../settings/quality.ts";
import { dependencyKey, isDependencyList } from "../testing/ecosystems/dependencies.ts";
import { isLockfile } from "../testing/install/managers.ts";
import { isManifest, parseManifest } from "../testing/install/manifest.ts";
import { parseJson } from "../testing/report.ts";
import type { Testbed } from "../testing/testbed.ts";
import { count, some } from "../text/wording.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { isNodeLockfile, lockedPackages } from "./lockfiles.ts";
import { type Checked, type Fault, notRun, ran } from "./result.ts";

const Advisory = z.object({ title: z.string(), url: z.string(), severity: z.string(), range: z.string() });
const Audit = z.object({
  // A name in `via` is a vulnerable package that this one needs, and has an entry of its own.
  vulnerabilities: z.record(z.string(), z.object({ via: z.array(z.union([Advisory, z.string()])) })),
});
const Refusal = z.object({ message: z.string().optional(), error: z.object({ summary: z.string() }).optional() });
const Ranges = z.record(z.string(), z.string()).catch({});

// Offline, npm reports a clean audit without asking.
const FLAGS = "--package-lock-only --package-lock --no-offline --fetch-retries=1 --fetch-timeout=30000";
const REGISTRY_RANGE = /^(npm:(@[\w.-]+\/)?[\w.-]+@)?[\w\s.*^~<>=|+-]*$/;

interface Additions {
  /** `name@version` from lockfiles. */
  pinned: string[];
  /** `name@range` from manifests, where no lockfile says more. */
  ranged: string[];
  /** Files that may add packages which npm's registry knows nothing of. */
  unread: string[];
}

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

async function additions(testbed: Testbed, repository: Repository, base: string, tree: string): Promise<Additions> {
  const found: Additions = { pinned: [], ranged: [], unread: [] };
  for (const { path, after: exists } of await repository.changes(base, tree)) {
    if (
      !exists ||
      testbed.sideOf(path) === "tests" ||
      !(isManifest(path) || isLockfile(path) || isDependencyList(path))
    )
      continue;
    const [before, after] = [await repository.read(base, path), await repository.read(tree, path)];
    if (dependencyKey(path, before) === dependencyKey(path, after)) continue;
    const locked = isNodeLockfile(path) && lockedPackages(path, after);
    if (locked) found.pinned.push(...beyond(locked, lockedPackages(path, before) ?? []));
    else if (!isManifest(path)) found.unread.push(path);
    else {
      const lockfiles = [...(await repository.files(tree)).keys()].filter(isNodeLockfile);
      if (lockfiles.some((lockfile) => path.startsWith(lockfile.replace(/[^/]+$/, "")))) continue;
      const added = beyond(listedIn(after), listedIn(before));
      found.ranged.push(...added.filter((spec) => REGISTRY_RANGE.test(split(spec)[1])));
      if (added.some((spec) => !REGISTRY_RANGE.test(split(spec)[1]))) found.unread.push(path);
    }
  }
  return found;
}

/** A project of the added packages alone, so that one client audits for every package manager, and old advisories stay out. */
function projectOf({ pinned, ranged }: Additions): Record<string, string> {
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

/** Asks the registry about the packages that the change adds. It needs the network, so it comes before any of the change has run. */
export async function checkDependencies(
  { testbed, repository, base }: { testbed: Testbed; repository: Repository; base: string },
  tree: string,
  severity: Quality["severity"],
): Promise<Checked> {
  const added = await additions(testbed, repository, base, tree);
  const total = added.pinned.length + added.ranged.length;
  const unread =
    added.unread.length > 0 &&
    `Only packages from an npm registry are audited, and ${some(added.unread)} may add others.`;
  if (total === 0) return notRun("dependencies", unread || "No package was added.");

  const resolve = added.ranged.length > 0 ? `npm install ${FLAGS} --no-audit --legacy-peer-deps >&2 && ` : "";
  const answer = await testbed.askRegistry(projectOf(added), `${resolve}npm audit --json ${FLAGS}`);
  const audit = parseJson(Audit, answer);
  if (!audit) {
    const refusal = parseJson(Refusal, answer);
    const why = refusal?.message || refusal?.error?.summary || "npm is missing, or could not resolve the packages";
    return notRun("dependencies", `The audit gave no answer: ${why.slice(0, 200)}`);
  }

  const refused: string[] = SEVERITIES.slice(SEVERITIES.indexOf(severity));
  const faults = Object.entries(audit.vulnerabilities).flatMap(([name, { via }]) =>
    via.flatMap((advisory): Fault[] => {
      if (typeof advisory === "string" || !refused.includes(advisory.severity)) return [];
      const text = `The change adds ${name}, whose versions ${advisory.range} have a ${advisory.severity} advisory: ${advisory.title} (${advisory.url})\nOnly the plan can choose another version or package: call \`blocked\` with BLOCKER, and pass this on.`;
      return [{ text, identity: [name, advisory.url] }];
    }),
  );
  const summary = `${count(faults.length, "advisory", "advisories")} rated ${severity} or above for ${count(total, "added package")}.`;
  if (unread && faults.length === 0) return notRun("dependencies", `${unread} ${summary}`);
  return ran("dependencies", summary, faults, { value: faults.length, limit: 0 });
}
