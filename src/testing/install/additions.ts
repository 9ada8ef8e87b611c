import { posix } from "node:path";
import { Dependency } from "../../domain/outputs/plan.ts";
import { SYMLINK_MODE } from "../../workspace/git/repository.ts";
import type { Addition, Ecosystem } from "../ecosystems/ecosystem.ts";
import { ECOSYSTEMS } from "../ecosystems/index.ts";
import type { View } from "../view.ts";

interface Target {
  manifest: string;
  ecosystem: Ecosystem;
}

function targetsIn({ files }: View): Target[] {
  return ECOSYSTEMS.flatMap((ecosystem) =>
    [...files.keys()]
      .filter((path) => ecosystem.adding?.manifests.test(path))
      .map((manifest) => ({ manifest, ecosystem })),
  );
}

/** For a dependency that names no manifest: one for each ecosystem at the top of the tree. */
export function usualManifests(view: View): string[] {
  const top = targetsIn(view).filter(({ manifest }) => posix.dirname(manifest) === ".");
  return ECOSYSTEMS.flatMap((ecosystem) => {
    const own = top.filter((one) => one.ecosystem === ecosystem).map(({ manifest }) => manifest);
    return (
      ecosystem.manifests.find((name) => own.includes(name)) ?? own.toSorted((a, b) => a.length - b.length)[0] ?? []
    );
  });
}

/** Package managers take a name or a version with such an ending for a file. */
const ARCHIVE = /\.(t[gbx]z|tar(\.\w+)?|zip|whl|git)(\[.*)?$/i;

/** How a dependency gets into its manifest, or why it cannot. */
export function additionOf(view: View, dependency: Dependency): (Target & Addition) | { refusal: string } {
  const { name, version, manifest = usualManifests(view)[0] } = dependency;
  const refused = (why: string): { refusal: string } => ({ refusal: `${name} cannot be added: ${why}.` });
  if (!manifest) return refused("it names no manifest, and there is none at the top of the repository");
  if (!view.files.has(manifest)) return refused(`${manifest} does not exist`);
  if (view.files.get(manifest)?.mode === SYMLINK_MODE) return refused(`${manifest} is a link`);
  const ecosystem = ECOSYSTEMS.find(({ adding }) => adding?.manifests.test(manifest));
  if (!ecosystem?.adding) return refused(`${manifest} is not a manifest that takes dependencies`);
  const isPlain = Dependency.safeParse(dependency).success && !ARCHIVE.test(name) && !ARCHIVE.test(version);
  if (!isPlain || !ecosystem.adding.names.test(name))
    return refused(`${manifest} takes a registry's name and version, such as ${ecosystem.adding.example} and ^1.2.3`);
  const addition = ecosystem.adding.add(view, manifest, dependency);
  return "refusal" in addition ? refused(addition.refusal) : { manifest, ecosystem, ...addition };
}
