import { posix } from "node:path";
import type { Found } from "../../ecosystems/index.ts";
import { RUNNERS } from "../../runners/index.ts";
import { commandsIn, folderAfter, fromProgram, startOf } from "../../script.ts";
import type { ScriptCall } from "../../tasks/task-runner.ts";
import type { View } from "../../view.ts";
import { follow, installIn } from "../follow.ts";
import {
  NEEDS_NETWORK,
  type Purpose,
  purposeOfCommand,
  purposeOfName,
  purposeOfTool,
  REPORTERS,
  reachesOutside,
} from "./programs.ts";

/** One program that a command comes to start. */
export interface Leaf {
  purpose: Purpose;
  /** From the program on, without quotes. */
  words: string[];
  dir: string;
  /** The test runner, where it is known. */
  runner?: string;
  /** An install as it is written, if it can be run apart from the target that holds it. */
  install?: string;
  /** It may alter what is outside the checkout. */
  isOutside?: boolean;
}

/** A tree, with its projects and the shell scripts that CI names. */
export interface Tree {
  view: View;
  /** Its files and folders. */
  paths: Set<string>;
  projects: Found[];
  scripts: Map<string, string>;
}

const WITHOUT_TESTS = /-DskipTests|-Dmaven\.test\.skip|--no-run\b|-x test\b|--collect-only/;
const PRECEDENCE = "publishes machine test setup lint types format build generate report prepare".split(
  " ",
) as Purpose[];

export function purposeOf(leaves: Leaf[]): Purpose {
  return PRECEDENCE.find((purpose) => leaves.some((leaf) => leaf.purpose === purpose)) ?? "none";
}

/** An install that repeats a project's own is needless. In any other folder it is not. */
function installing(written: string[], dir: string, { projects }: Tree): Purpose | undefined {
  const { ecosystem, kind } = installIn(written) ?? {};
  const isRepeat = kind === "own" && projects.some((found) => found.ecosystem === ecosystem && found.dir === dir);
  return kind && (isRepeat || kind === "toolchain" ? "none" : "setup");
}

/** What a script does: by its text where that is clear, else by its name. */
function summary(self: Leaf, name: string, inner: Leaf[]): Leaf[] {
  const having = (pattern: RegExp): Leaf[] => inner.filter(({ purpose }) => pattern.test(purpose));
  const hazard = having(/publishes|report/).length > 0 ? "publishes" : having(/machine/)[0]?.purpose;
  if (hazard) return [{ ...self, purpose: hazard }];
  if (inner.some(({ runner }) => runner)) return having(/test|setup/);
  const isOnly = (pattern: RegExp): boolean =>
    having(pattern).length > 0 && having(pattern).length + having(/none/).length === inner.length;
  // Whatever its name, it could only wait for a registry.
  if (having(/none/).length === inner.length && inner.some(({ words }) => NEEDS_NETWORK.test(words.join(" "))))
    return inner;
  const named = purposeOfName(name);
  // A script called test may only lint.
  if (named && !(named === "test" && isOnly(/lint|types|format/))) return [{ ...self, purpose: named }];
  return inner.length > 0 ? inner : [self];
}

/** The shell scripts that a word may name. Of one such as `$(dirname $0)/a.sh`, only the end is known. */
function scriptsAt(word: string, dir: string, { scripts }: Tree): ScriptCall[] {
  const end = /^.*[$`)][^/]*(?:\/\.\.?)*(\/.+)$/.exec(word)?.[1];
  return [...scripts]
    .filter(([path]) => (end ? `/${path}`.endsWith(end) : path === posix.join(dir, word)))
    .map(([name, text]) => ({ name, dir, texts: [text] }));
}

const outsideIf = (isOutside: boolean, leaves: Leaf[]): Leaf[] =>
  isOutside ? leaves.map((leaf) => ({ ...leaf, isOutside })) : leaves;

function leavesOfCommand(written: string[], dir: string, tree: Tree, active: string[]): Leaf[] {
  const [path = "", ...rest] = fromProgram(written);
  const isScript = /^(-\w*c|eval)$/.test(`${written[startOf(written) - 1]}`);
  if (isScript) return leavesOf(path, dir, tree, active);
  const words = [posix.basename(path), ...rest];
  const line = words.join(" ");
  const leaf = (purpose: Purpose, more?: Partial<Leaf>): Leaf => ({ purpose, words, dir, ...more });
  const operands = rest.filter((one) => !one.startsWith("-"));
  const runner = RUNNERS.find((one) => one.find(written) >= 0)?.name;
  const file = posix.join(dir, path);
  if (!path) return [leaf(runner ? "test" : "none", { runner })];
  const install = installing(written, dir, tree);
  const said = purposeOfCommand(line);
  // The repository's own program may have any name, but a wrapper publishes when it is told to.
  const isOwn = path.includes("/") && tree.view.files.has(file);
  const known = said === "publishes" ? said : (install ?? (isOwn ? undefined : said));
  if (REPORTERS.test(known && operands.length <= 2 ? line : path)) return [leaf(known === "none" ? known : "report")];
  if (known) return [leaf(line.includes("--dry-run") ? "none" : known, { install: install && written.join(" ") })];

  const followed = follow({ text: written.join(" "), words: written }, tree.view, dir);
  const tool = purposeOfTool(line);
  if (runner && !followed) return [WITHOUT_TESTS.test(line) ? leaf("build") : leaf("test", { runner })];
  if (tool && !followed)
    return [leaf(tool, { runner: tool === "test" && !/^(rake|make)/.test(line) ? words[0] : undefined })];
  const calls = followed?.calls ?? scriptsAt(/^(source|\.)$/.test(path) ? `${rest[0]}` : path, dir, tree);
  const inner = calls.flatMap(({ name, dir: folder, texts }) => {
    const key = `${folder} ${name}`;
    return active.includes(key) ? [] : texts.flatMap((text) => leavesOf(text, folder, tree, [...active, key]));
  });
  const isExact = followed && !followed.isRough;
  const name = [words[0], ...operands.slice(0, followed ? undefined : 2).filter((one) => !/[/=]/.test(one))].join(" ");
  const found = summary(
    leaf(tool ?? "prepare"),
    name,
    inner.map((one) => (isExact ? one : { ...one, install: undefined })),
  );
  // Where what an isolated target runs cannot be taken out of it, it cannot run without the network.
  if (followed?.isIsolated && !isExact && purposeOf(found) !== "publishes") return [leaf("machine")];
  return outsideIf(
    inner.some(({ isOutside }) => isOutside),
    found,
  );
}

/** The programs that shell text starts, seen through the repository's own scripts. */
export function leavesOf(text: string, start: string, tree: Tree, active: string[] = []): Leaf[] {
  let dir = start;
  const leaves = commandsIn(text).flatMap((words) => {
    dir = folderAfter(words, dir) ?? dir;
    return leavesOfCommand(words, dir, tree, active);
  });
  return outsideIf(reachesOutside(text), leaves);
}
