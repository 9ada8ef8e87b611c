import type { Starter } from "../domain/outputs/documents.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { formatManifest, MANIFEST, parseManifest, scriptsOf } from "./install/manifest.ts";

// How tests are set up in a repository that has none. Code writes it, so no model chooses how its own work is tested.

export const STARTER_TESTS: Record<Starter, { runner: string; test: string }> = {
  node: { runner: "node:test", test: "npm test" },
  python: { runner: "unittest", test: "python3 -m unittest" },
  go: { runner: "go test", test: "go test ./..." },
};

const FILES: Record<Starter, Record<string, string>> = {
  node: { ".gitignore": "node_modules/\n" },
  python: { ".gitignore": "__pycache__/\n", "tests/__init__.py": "" },
  go: { "go.mod": "module app\n\ngo 1.22\n" },
};

/** `treeish` with what it lacks of the starter. Nothing that it has is replaced, but for npm's placeholder of a test script. */
export async function withStarter(repository: Repository, treeish: string, starter: Starter): Promise<string> {
  const present = await repository.files(treeish);
  const edits = Object.entries(FILES[starter]).filter(([path]) => !present.has(path));
  const text = starter === "node" ? await repository.read(treeish, MANIFEST) : undefined;
  const manifest = text === null ? { name: "app", private: true, type: "module" } : parseManifest(text ?? null);
  if (manifest && /^$|no test specified/.test(scriptsOf(manifest).test ?? ""))
    edits.push([
      MANIFEST,
      formatManifest({ ...manifest, scripts: { ...scriptsOf(manifest), test: "node --test" } }, text ?? ""),
    ]);
  return edits.length > 0 ? repository.edit(treeish, edits) : repository.treeOf(treeish);
}
