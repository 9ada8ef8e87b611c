import * as fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { removeTree } from "../../workspace/remove.ts";
import type { Shell } from "../../workspace/sandbox/shell.ts";
import { isInside } from "../../workspace/sandbox/toolchains.ts";
import { dependencyKey, isDependencyList } from "../ecosystems/dependencies.ts";
import { manifestIn, membersOf } from "../ecosystems/node.ts";
import { isUnder, type Project, type View } from "../ecosystems/project.ts";
import { requirementsOf } from "../ecosystems/python.ts";
import { quote } from "../script.ts";
import { isTestSupport } from "../sides.ts";
import { isLockfile } from "./managers.ts";
import { isManifest } from "./manifest.ts";

interface Places {
  shell: Shell;
  /** The person's checkout, which is only read. */
  checkout: string;
  /** Where `view` is checked out. */
  root: string;
  view: View;
}

/** What is installed on a person's machine already, and could stand in for set-up. */
export interface Offer {
  /** It was installed from the same dependency files, and lacks nothing that they name. */
  fits: boolean;
  take(): void;
}

/** Tools write into these, and nothing may be written into the checkout. */
const CACHES = /^\.(cache|vite|vite-temp|vitest|tmp|package-lock\.json)$/;

const textAt = (path: string): string | null => (fs.existsSync(path) ? fs.readFileSync(path, "utf8") : null);

function hasSameLists({ checkout, root, view }: Places, dir: string): boolean {
  return [...view.files.keys()]
    .filter(
      (path) =>
        isUnder(path, dir) && !isTestSupport(path) && (isManifest(path) || isLockfile(path) || isDependencyList(path)),
    )
    .every(
      (path) => dependencyKey(path, textAt(join(root, path))) === dependencyKey(path, textAt(join(checkout, path))),
    );
}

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

function nodeOffer(places: Places, dir: string): Offer | null {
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
    fits: lacking.length === 0 && hasSameLists(places, dir),
    take() {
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

const LACKING = "import sys, importlib.metadata as m; [m.version(name) for name in sys.argv[1:]]";

/** The first interpreter that has the runner: the active one, the project's own, the one on PATH, or pytest's. */
async function pythonOffer(places: Places, { dir, test }: Project): Promise<Offer | null> {
  const { shell, checkout, root, view } = places;
  const names = requirementsOf(view.texts.get(join(dir, "pyproject.toml")))
    .filter((line) => !line.includes(";"))
    .flatMap((line) => /^[\w.-]+/.exec(line) ?? []);
  const own = [dir, "."].flatMap((folder) => [".venv", "venv"].map((name) => quote(join(checkout, folder, name))));
  const runner = test?.includes("pytest") ? "import importlib.util as u; assert u.find_spec('pytest')" : "";
  const poetry = view.files.has(join(dir, "poetry.lock"))
    ? `"$(cd ${quote(join(checkout, dir))} && poetry env info --path)"`
    : "";
  const script = `exec 2>/dev/null; for prefix in "$VIRTUAL_ENV" ${own.join(" ")} ${poetry} PATH "$(dirname "$(realpath "$(command -v pytest)")")/.."; do
    python="$prefix/bin/python3"; [ "$prefix" = PATH ] && python=python3
    [ -n "$prefix" ] && "$python" -B -c ${quote(runner)} || continue
    echo "$prefix"; ${names.length > 0 ? `"$python" -B -c ${quote(LACKING)} ${names.join(" ")} &&` : ""} echo complete; exit
  done`;
  const [prefix, state] = (await shell.run(script, { root, seconds: 60 })).output.split("\n");
  if (!prefix) return null;
  return {
    fits: state === "complete" && hasSameLists(places, dir),
    take() {
      removeTree(join(root, dir, ".venv"));
      if (prefix !== "PATH") fs.symlinkSync(prefix, join(root, dir, ".venv"));
      // A build writes this file into the package, and git ignores it.
      for (const path of [...view.files.keys()]
        .filter((path) => path.endsWith("/__init__.py"))
        .map((path) => join(dirname(path), "_version.py")))
        if (!view.files.has(path) && fs.existsSync(join(checkout, path)))
          fs.copyFileSync(join(checkout, path), join(root, path));
    },
  };
}

export async function offerOf(places: Places, project: Project): Promise<Offer | null> {
  if (project.kind === "node") return nodeOffer(places, project.dir);
  if (project.kind === "python") return pythonOffer(places, project);
  // Go, Cargo and Maven use their own caches, and fetch what those lack.
  return { fits: true, take: () => undefined };
}
