import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { distinct, groupedBy } from "../../../domain/lists.ts";
import type { ProofFinding } from "../../../domain/outputs/proof.ts";
import { viewOf } from "../../../testing/ecosystems/index.ts";
import { dependenciesDiffer } from "../../../testing/install/trees.ts";
import { isUnder, type View } from "../../../testing/view.ts";
import { undone } from "../../../workspace/git/changes.ts";
import type { Repository } from "../../../workspace/git/repository.ts";
import { linesOnlyIn, onlyIn } from "../../expectations/side-by-side.ts";
import { isProduct } from "../unfinished/product.ts";
import { type Command, commandsBy, holdsCommands } from "./commands.ts";
import { dropped, flagsOf, shown } from "./dropped.ts";
import { identityOf, type Loosened, loosened } from "./looser.ts";
import { type Setting, settingsIn } from "./settings.ts";
import { checkedBy, type Tool, toolsIn } from "./tools.ts";

const MAY_MATTER =
  /\.(jsonc?|ya?ml|toml|ini|cfg|(ba)?sh)$|lint|config|rc(\.\w+)?$|ignore$|flake8|(make|just)file|husky/i;
/** A floor that a Makefile, a script or CI keeps in a variable. */
const FLOOR = /^[ \t]*(?:export +)?((?=\w*cov)\w*(?:min|threshold|floor|under)\w*) *[:?]?[=:] *["']?(\d+)/gim;

/** How one tree is checked. */
interface Checks {
  view: View;
  starters: Map<string, Command[]>;
  /** With the flags of each program that a script or CI starts. */
  tools: Map<string, Tool>;
}

async function checksIn(tree: View, dirs: string[], isWanted: (path: string) => boolean): Promise<Checks> {
  const view = { ...tree, texts: new Map([...tree.texts, ...(await tree.read(holdsCommands))]) };
  const [starters, tools] = [await commandsBy(view, dirs), await toolsIn(view, isWanted)];
  const add = (id: string, name: string, settings: Setting[]): unknown =>
    tools.set(id, { name, kind: "lint", checks: checkedBy(name), files: [], data: [], settings });
  const paths = [...view.files.keys()];
  for (const [starter, commands] of starters)
    for (const [program, same] of groupedBy(
      commands.filter(({ isIdle }) => !isIdle),
      ({ program }) => program,
    )) {
      // Where a program is started several times, the strictest run decides.
      const flags = same.flatMap((one) => flagsOf(one, paths)).sort((a, b) => a.level - b.level);
      add(`${starter} ${program}`, program, flags);
    }
  for (const [file, text] of view.texts)
    for (const [, key = "", floor] of /\.(json|toml)$/.test(file) ? [] : text.matchAll(FLOOR)) {
      const settings = settingsIn({ total: floor }, { kind: "coverage", dir: ".", files: [file] }).map((one) => ({
        ...one,
        key,
      }));
      add(key, "Coverage", settings);
    }
  return { view, starters, tools };
}

/** What has become looser, the files that may say so, and a word of the line. */
type Weakening = [message: string, files: string[], word: string];

function worded(tool: string, { was, is, path }: Loosened): Weakening {
  const said = ({ key, value }: Setting): string => `${key}: ${value}`.slice(0, 120);
  const files = [...(was?.files ?? []), ...(is?.files ?? [])];
  if (!is || (was && is.name !== was.name && is.form === "preset"))
    return [`The settings of ${tool} no longer have "${was && said(was)}".`, files, ""];
  const word = /^[\d.%]+$|^(true|false|off|warn)$/i.test(is.value) ? is.key : is.value;
  if (is.form === "files") return [`${tool} no longer checks ${path}, because of "${said(is)}".`, files, word];
  const from = was?.name === is.name ? `, where it had "${said(was)}"` : "";
  return [`${tool} asks less of the source with "${said(is)}"${from}.`, files, word];
}

function looserSettings(before: Checks, after: Checks, changed: string[]): Weakening[] {
  const onlyOn = (one: Checks, other: Checks): Setting[] =>
    [...one.tools].flatMap(([id, { settings }]) => onlyIn(settings, other.tools.get(id)?.settings ?? [], identityOf));
  const [lost, gained] = [onlyOn(before, after), onlyOn(after, before)];
  const deleted = changed.filter((path) => !after.view.files.has(path) && isProduct(path));
  const source = [...after.view.files.keys()].filter(isProduct);
  const runs = ({ starters }: Checks, name: string): boolean =>
    [...starters.values()].flat().some(({ program }) => program.startsWith(name));
  return [...new Map([...before.tools, ...after.tools])].flatMap(([id, { name, kind, checks, files }]): Weakening[] => {
    const [was, is] = [before.tools.get(id), after.tools.get(id)];
    const isReplaced = [...after.tools].some(
      ([other, tool]) => tool.kind === kind && tool.files.length > 0 && !before.tools.has(other),
    );
    // A tool that comes or goes is judged with the commands.
    if ((!was || !is) && (files.length === 0 || /config\..+\.json$/.test(id))) return [];
    if (was ? !is && (isReplaced || runs(before, name) !== runs(after, name)) : !runs(before, name)) return [];
    const [old, now] = [was?.settings ?? [], is?.settings ?? []];
    const found = loosened(old, now, {
      files: new Map(
        source.filter((path) => checks.test(path)).map((path) => [path, before.view.files.has(path) ? [] : deleted]),
      ),
      lost: lost.filter((one) => !old.includes(one)),
      gained: [...gained, ...(files.length === 0 ? (after.tools.get(name)?.settings ?? []) : [])].filter(
        (one) => !now.includes(one),
      ),
      changesSource: changed.some(isProduct),
    });
    if (!found)
      return [[`The file patterns of ${name} take too long to match, so what it checks is not known.`, files, ""]];
    const isReworded = was && is && (was.version !== is.version || (name === "tsc" && isReplaced));
    return found.filter((one) => !isReworded || (one.was && one.is?.rank)).map((one) => worded(name, one));
  });
}

/** The checks of a tree and of its base. Undefined if no file differs that could hold any. */
async function readChecks(
  repository: Repository,
  base: string,
  head: string,
  changed: string[],
): Promise<[Checks, Checks] | undefined> {
  if (!changed.some((path) => MAY_MATTER.test(path))) return undefined;
  const [before, after] = await Promise.all([viewOf(repository, base), viewOf(repository, head)]);
  const dirs = [...new Set([".", ...changed.filter((path) => before.texts.has(path)).map(posix.dirname)])];
  // A package that comes or goes has settings of its own.
  const lasts = (path: string): boolean =>
    [before, after].every(
      ({ files }) => files.has(path) || [...files.keys()].some((one) => isUnder(one, posix.dirname(path))),
    );
  return Promise.all([
    checksIn(
      before,
      dirs.filter((dir) => lasts(`${dir}/.`)),
      lasts,
    ),
    checksIn(after, dirs, lasts),
  ]);
}

export const weakenedCheck = (message: string, file: string, line?: number): ProofFinding => ({
  code: "weakened-check",
  level: "needs-approval",
  message,
  fix: "Meet the check as it was, or have a maintainer approve the change.",
  file,
  line,
});

export interface Weakened {
  findings: ProofFinding[];
  /** Where reading finds nothing: the linters' changed settings, and the head with the base's in their place. */
  doubt?: { files: string[]; tree: string };
}

/** Compares what the linters, type checkers, coverage floors, scripts, hooks and CI of two trees demand. */
export async function findWeakened(repository: Repository, base: string, head: string): Promise<Weakened> {
  const changes = await repository.changes(base, head);
  const changed = changes.map(({ path }) => path);
  const [before, after] = (await readChecks(repository, base, head, changed)) ?? [];
  if (!before || !after) return { findings: [] };
  const lost = distinct(dropped(before.starters, after.starters), ({ command }) => shown(command));
  const all = [
    ...looserSettings(before, after, changed),
    ...lost.map(({ starter, command, idle }): Weakening => {
      const message = `${starter} ${idle ? "can no longer be failed by" : "no longer runs"} "${shown(command)}".`;
      return [message, (idle ?? command).files, ""];
    }),
  ];
  const findings: ProofFinding[] = [];
  for (const [message, files, word] of distinct(all, ([message]) => message)) {
    const file = files.findLast((path) => changed.includes(path));
    if (!file) continue;
    const [was, is] = [(await repository.read(base, file)) ?? "", (await repository.read(head, file)) ?? ""];
    const [lines, added] = [is.split("\n"), linesOnlyIn(is, was)];
    const own = word ? lines.findIndex((line) => line.includes(word) && added.includes(line)) : -1;
    const first = was.split("\n").findIndex((line, at) => line !== lines[at]);
    findings.push(
      weakenedCheck(message, file, is ? Math.min(lines.length, (own < 0 ? Math.max(first, 0) : own) + 1) : undefined),
    );
  }
  if (findings.length > 0 || !changed.some(isProduct)) return { findings };

  const linters = [...before.tools].flatMap(([id, was]) => {
    const is = after.tools.get(id);
    return was.kind === "lint" && is && !isDeepStrictEqual(was.data, is.data) ? [...was.files, ...is.files] : [];
  });
  const edited = changes.filter(({ path }) => linters.includes(path));
  // Another version of a linter may not read the old settings.
  if (edited.length === 0 || (await dependenciesDiffer(repository, base, head))) return { findings };
  return {
    findings,
    doubt: { files: edited.map(({ path }) => path), tree: await repository.edit(head, undone(edited)) },
  };
}
