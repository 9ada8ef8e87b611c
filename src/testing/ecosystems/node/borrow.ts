import * as fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { removeTree } from "../../../workspace/remove.ts";
import { isInside } from "../../../workspace/sandbox/toolchains.ts";
import type { LocalInstall, Places } from "../ecosystem.ts";
import { manifestIn } from "./manifest.ts";
import { membersOf } from "./workspaces.ts";

/** Tools write into these, and nothing may be written into the checkout. */
const CACHES = /^\.(cache|vite|vite-temp|vitest|tmp|package-lock\.json)$/;

/** A folder of links to each package. A link to the project's own code is turned to the tree being judged. */
function linkPackages(places: Places, from: string, to: string, own: Map<unknown, string>, scope = ""): void {
  fs.mkdirSync(to, { recursive: true });
  for (const name of fs.readdirSync(from)) {
    const [source, target] = [join(from, name), join(to, name)];
    if (CACHES.test(name) || !fs.existsSync(source) || fs.lstatSync(target, { throwIfNoEntry: false })) continue;
    if (!scope && (name.startsWith("@") || name === ".bin")) linkPackages(places, source, target, own, `${name}/`);
    else {
      const real = fs.realpathSync(source);
      const inTree = isInside(real, places.checkout) && !relative(places.checkout, real).includes("node_modules");
      const folder = own.get(scope + name) ?? (inTree ? relative(places.checkout, real) : undefined);
      fs.symlinkSync(folder === undefined ? real : join(places.root, folder), target);
    }
  }
}

export function borrow(places: Places, dir: string): LocalInstall | null {
  const { checkout, root, view } = places;
  const folders = [dir, ...membersOf(view, dir)];
  const own = new Map(folders.map((folder) => [manifestIn(view, folder).name, folder]));
  const above = (folder: string): string[] => [
    join(folder, "node_modules"),
    ...(folder === "/" ? [] : above(dirname(folder))),
  ];
  const installed = (folder: string): string[] => above(join(checkout, folder)).filter((path) => fs.existsSync(path));
  const lacking = folders.flatMap((folder) => {
    const { dependencies, devDependencies } = manifestIn(view, folder);
    const names = [dependencies, devDependencies].flatMap((list) => Object.keys(list ?? {}));
    return names.filter((name) => !own.has(name) && !installed(folder).some((path) => fs.existsSync(join(path, name))));
  });
  if (lacking.length > 0 && installed(dir).length === 0) return null;
  return {
    isComplete: lacking.length === 0,
    link() {
      for (const folder of folders) {
        const target = join(root, folder, "node_modules");
        removeTree(target);
        const sources = installed(folder).filter(
          (path) => folder === dir || path === join(checkout, folder, "node_modules"),
        );
        for (const source of sources) linkPackages(places, source, target, own);
      }
      // A package that is new in the workspace has no link yet.
      for (const [name, folder] of [...own].filter(([name, folder]) => name && folder !== dir)) {
        const link = join(root, dir, "node_modules", `${name}`);
        fs.mkdirSync(dirname(link), { recursive: true });
        if (!fs.lstatSync(link, { throwIfNoEntry: false })) fs.symlinkSync(join(root, folder), link);
      }
    },
  };
}
