import { posix } from "node:path";
import { load } from "js-yaml";
import picomatch from "picomatch";
import { valuesOf } from "../../runners/shared/flags.ts";
import { type Step, unquote, withoutFlags } from "../../script.ts";
import { hasTestName, isTestSupport } from "../../sides.ts";
import { isUnder, type View } from "../../view.ts";
import type { Ecosystem } from "../ecosystem.ts";
import { MANIFEST, manifestIn, scriptsOf } from "./manifest.ts";
import { scriptCall, scriptsReached, withHooks } from "./scripts.ts";

const CHOOSER = /^(-[wFC]|--(workspace|filter|scope|prefix|cwd|dir))$/;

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

/** The script that a command runs in other packages, and their folders. */
function elsewhere({ words }: Step, dir: string, view: View): { name: string; folders: string[] } | null {
  const [program = "", ...rest] = words.filter((word) => word !== "npx");
  if (!/^(npm|pnpm|yarn|turbo|lerna)$/.test(program)) return null;
  const chosen = [...valuesOf(rest, CHOOSER), ...(rest[0] === "workspace" ? [unquote(`${rest[1]}`)] : [])];
  const isAll =
    /^(turbo|lerna)$/.test(program) || rest.some((word) => /^(-r|-ws|--recursive|(--)?workspaces)$/.test(word));
  const name = withoutFlags(rest.slice(rest[0] === "workspace" ? 2 : 0), /^(-|(run|workspaces|foreach)$)/, CHOOSER)[0];
  if (!name || (!isAll && chosen.length === 0)) return null;
  const isChosen = (folder: string): boolean =>
    chosen.length === 0 ||
    [`${manifestIn(view, folder).name}`, posix.relative(dir, folder)].some((one) => picomatch.isMatch(one, chosen));
  const named = chosen
    .map((path) => posix.join(dir, path))
    .filter((folder) => view.texts.has(`${folder}/package.json`));
  return { name: unquote(name), folders: [...new Set([...membersOf(view, dir).filter(isChosen), ...named])] };
}

export const follow: Ecosystem["follow"] = (step, view, from) => {
  const far = elsewhere(step, from, view);
  const near = far ? null : scriptCall(step, scriptsOf(manifestIn(view, from)));
  const called =
    far?.folders.map((dir) => ({ dir, name: far.name })) ?? near?.names.map((name) => ({ dir: from, name }));
  const calls = called?.map(({ dir, name }) => {
    const scripts = scriptsOf(manifestIn(view, dir));
    const textOf = (script: string): string => [scripts[script], ...((script === name && near?.extra) || [])].join(" ");
    return { dir, name, texts: withHooks(name, scripts).map(textOf) };
  });
  return calls?.length ? { prefix: near?.prefix ?? [], calls } : null;
};
