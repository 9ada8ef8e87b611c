import type { Starter } from "../domain/outputs/documents.ts";
import type { Repository } from "../workspace/git/repository.ts";
import type { StarterKit } from "./ecosystems/ecosystem.ts";
import { ECOSYSTEMS } from "./ecosystems/index.ts";

// How tests are set up in a repository that has none. Code writes it, so no model chooses how its own work is tested.

export function starterKit(name: Starter): StarterKit & { path: string } {
  const { starter, manifests } = ECOSYSTEMS.find(({ starter }) => starter?.name === name) ?? {};
  if (!starter || !manifests) throw new Error(`No ecosystem has the starter ${name}.`);
  return { ...starter, path: manifests[0] };
}

/** `treeish` with what it lacks of the starter. */
export async function withStarter(repository: Repository, treeish: string, starter: Starter): Promise<string> {
  const [{ files, manifest, path }, present] = [starterKit(starter), await repository.files(treeish)];
  const edits = Object.entries(files).filter(([name]) => !present.has(name));
  const text = manifest?.(await repository.read(treeish, path));
  if (text) edits.push([path, text]);
  return edits.length > 0 ? repository.edit(treeish, edits) : repository.treeOf(treeish);
}
