import { type Quality, SEVERITIES } from "../settings/quality.ts";
import type { Advisory, Audit, Package } from "../testing/ecosystems/ecosystem.ts";
import { dependencyKey, ECOSYSTEMS, namesPackages } from "../testing/ecosystems/index.ts";
import type { Testbed } from "../testing/testbed.ts";
import { count, some } from "../text/wording.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { type Checked, type Fault, notRun, ran } from "./result.ts";

const AUDITS = ECOSYSTEMS.flatMap(({ audit }) => audit ?? []);

interface Additions {
  packages: Map<Audit, Package[]>;
  /** Files that may add packages which no audit knows of. */
  unread: string[];
}

async function additions(testbed: Testbed, repository: Repository, base: string, tree: string): Promise<Additions> {
  const found: Additions = { packages: new Map(), unread: [] };
  for (const { path, after: exists } of await repository.changes(base, tree)) {
    if (!exists || testbed.sideOf(path) === "tests" || !namesPackages(path)) continue;
    const [before, after] = [await repository.read(base, path), await repository.read(tree, path)];
    if (dependencyKey(path, before) === dependencyKey(path, after)) continue;
    const paths = [...(await repository.files(tree)).keys()];
    const [read] = AUDITS.flatMap((audit) => {
      const added = audit.added(path, before, after, paths);
      return added ? { audit, ...added } : [];
    });
    if (!read || read.hasOthers) found.unread.push(path);
    if (read?.packages.length)
      found.packages.set(read.audit, [...(found.packages.get(read.audit) ?? []), ...read.packages]);
  }
  return found;
}

/** Asks the registry about the packages that the change adds. It needs the network, so it comes before any of the change has run. */
export async function checkDependencies(
  { testbed, repository, base }: { testbed: Testbed; repository: Repository; base: string },
  tree: string,
  severity: Quality["severity"],
): Promise<Checked> {
  const added = await additions(testbed, repository, base, tree);
  const total = [...added.packages.values()].flat().length;
  const sources = AUDITS.map(({ source }) => source).join(" or ");
  const unread =
    added.unread.length > 0 && `Only packages from ${sources} are audited, and ${some(added.unread)} may add others.`;
  if (total === 0) return notRun("dependencies", unread || "No package was added.");

  const advisories: Advisory[] = [];
  for (const [audit, packages] of added.packages) {
    const answer = await audit.advisories(packages, testbed);
    if ("refusal" in answer) return notRun("dependencies", `The audit gave no answer: ${answer.refusal.slice(0, 200)}`);
    advisories.push(...answer);
  }

  const refused: string[] = SEVERITIES.slice(SEVERITIES.indexOf(severity));
  const faults = advisories.flatMap(({ name, ...advisory }): Fault[] => {
    if (!refused.includes(advisory.severity)) return [];
    const text = `The change adds ${name}, whose versions ${advisory.range} have a ${advisory.severity} advisory: ${advisory.title} (${advisory.url})\nOnly the plan can choose another version or package: call \`blocked\` with BLOCKER, and pass this on.`;
    return [{ text, identity: [name, advisory.url] }];
  });
  const summary = `${count(faults.length, "advisory", "advisories")} rated ${severity} or above for ${count(total, "added package")}.`;
  if (unread && faults.length === 0) return notRun("dependencies", `${unread} ${summary}`);
  return ran("dependencies", summary, faults, { value: faults.length, limit: 0 });
}
