import { posix } from "node:path";
import { toolchainOf } from "../toolchains/stated.ts";
import { foldersWith, hasTests, outermost, type View } from "../view.ts";
import type { Ecosystem } from "./ecosystem.ts";
import { setupOf } from "./node/install.ts";
import { hasDependencies, manifestIn } from "./node/manifest.ts";

const SIGNS = /^(bunfig\.toml|bun\.lockb?)$/;

function homesIn(view: View): string[] {
  const namesBun = (dir: string): boolean =>
    /"(@types\/bun|bun-types|bun@[^"]*)"/.test(view.texts.get(posix.join(dir, "package.json")) ?? "");
  return outermost([...foldersWith(view, SIGNS), ...foldersWith(view, /^package\.json$/).filter(namesBun)]);
}

/** Bun runs tests with no script. A project that has one is Node's, with Bun as its package manager. */
export const bun: Ecosystem = {
  name: "Bun",
  code: /\.([cm]?[jt]sx?|vue|svelte)$/,
  manifests: ["bunfig.toml"],
  files: [],
  version: "bun --version",
  projects: (view, isAlone) =>
    (isAlone ? homesIn(view) : [])
      .filter((dir) => hasTests(view, dir, /\.[cm]?[jt]sx?$/))
      .map((dir) => ({
        dir,
        test: "bun test",
        setup: (own) => (hasDependencies(manifestIn(own, dir)) ? setupOf(own, dir) : null),
      })),
  toolchains: async (view, dir) => [await toolchainOf(view, dir, "bun", {})],
};
