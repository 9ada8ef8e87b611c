import { posix } from "node:path";
import { load } from "js-yaml";
import picomatch from "picomatch";
import { hasTestName, isTestSupport } from "../../sides.ts";
import { isUnder, type View } from "../../view.ts";
import { MANIFEST, manifestIn, scriptsOf } from "./manifest.ts";
import { scriptsReached } from "./scripts.ts";

/** The folders of a workspace's packages, each after those that it depends on. */
export function membersOf(view: View, dir: string): string[] {
  const { workspaces } = manifestIn(view, dir);
  const pnpm = view.texts.get(posix.join(dir, "pnpm-workspace.yaml"))?.trim();
  const listed: unknown = pnpm ? load(pnpm) : workspaces;
  const globs = [Array.isArray(listed) ? listed : (listed as { packages?: unknown } | undefined)?.packages]
    .flat()
    .filter((glob) => typeof glob === "string");
  const isMember = picomatch(
    globs.filter((glob) => !glob.startsWith("!")).map((glob) => posix.join(dir, glob).replace(/\/$/, "")),
    { ignore: globs.filter((glob) => glob.startsWith("!")).map((glob) => posix.join(dir, glob.slice(1))) },
  );
  const members = [...view.texts.keys()]
    .filter((path) => path.endsWith(`/${MANIFEST}`))
    .map(posix.dirname)
    .filter((folder) => folder !== dir && isMember(folder));
  const byName = new Map(members.map((folder) => [manifestIn(view, folder).name, folder]));
  const [seen, ordered] = [new Set<string>(), [] as string[]];
  function visit(folder: string | undefined): void {
    if (!folder || seen.has(folder)) return;
    seen.add(folder);
    for (const name of Object.keys(manifestIn(view, folder).dependencies ?? {})) visit(byName.get(name));
    ordered.push(folder);
  }
  for (const folder of members) visit(folder);
  return ordered;
}

/** The folders to build before the tests, since those load files that git does not hold. */
export async function needingBuild(view: View, dir: string): Promise<string[]> {
  const members = membersOf(view, dir);
  const builds = (folder: string): boolean => {
    const scripts = scriptsOf(manifestIn(view, folder));
    return Boolean(scripts.build) && (members.includes(folder) || !scriptsReached("npm test", scripts).has("build"));
  };
  const tracked = new Set([...view.files.keys()].flatMap((path) => [path, posix.dirname(path)]));
  const isBuilt = (folder: string): boolean => {
    const { main, exports } = manifestIn(view, folder);
    const entries = JSON.stringify([main, exports]).match(/[\w./-]+\.[cm]?js/g) ?? [];
    return entries.some((entry) => !tracked.has(posix.join(folder, entry)));
  };
  const built = members.filter((folder) => builds(folder) && isBuilt(folder));
  if (!builds(dir) || built.length > 0) return built;
  const isTest = (path: string): boolean =>
    isUnder(path, dir) && /\.[cm]?[jt]sx?$/.test(path) && (hasTestName(path) || isTestSupport(path));
  const loadsOutput = [...(await view.read(isTest))].some(([path, text]) =>
    [...text.matchAll(/(?:from|require\(|import\(?) ?["']([^"'\n]+)["']/g)].some(([, name = ""]) => {
      const target = posix.join(posix.dirname(path), name).replace(/\/$/, "");
      if (name === manifestIn(view, dir).name || (name.startsWith(".") && target === dir)) return isBuilt(dir);
      const output = name.startsWith(".") && /^(.*\/)?(dist|build|lib|out)(?=\/|$)/.exec(target)?.[0];
      return output && ![...tracked].some((file) => isUnder(file, output) || file.startsWith(`${output}.`));
    }),
  );
  return loadsOutput || /\b(dist|build|out)\//.test(`${scriptsOf(manifestIn(view, dir)).test}`) ? [dir] : [];
}
