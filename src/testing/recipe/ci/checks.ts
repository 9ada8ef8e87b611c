import { distinct } from "../../../domain/lists.ts";
import { CHECK_KINDS, type Recipe } from "../../../domain/outputs/recipe.ts";
import { comparesFiles, reachedBy } from "../follow.ts";
import type { Chosen } from "./choose.ts";
import { ASSERTS, INSTALLS_BUILD, MENDS, NEEDS_NETWORK, PLUMBING, TIDIES } from "./programs.ts";
import { leavesOf, purposeOf, type Tree } from "./purpose.ts";
import type { Entry, Reading } from "./reading.ts";
import { trackedAbove } from "./shell.ts";

type Reason = Recipe["leftOut"][number]["reason"];

const isCheck = ({ purpose }: Entry): boolean => CHECK_KINDS.some((kind) => kind === purpose);
const starts = ({ leaves }: Entry, pattern: RegExp): boolean =>
  leaves.some(({ words }) => pattern.test(words.join(" ")));
const isGit = ({ leaves }: Entry): boolean =>
  leaves.every(({ purpose, words }) => purpose === "none" || words[0] === "git");
const isPlumbing = ({ leaves }: Entry): boolean =>
  leaves.every(({ purpose, words }) => purpose === "none" || PLUMBING.test(words.join(" ")));
const outside = (entry: Entry): Entry => ({
  ...entry,
  leaves: entry.leaves.map((leaf) => ({ ...leaf, isOutside: true })),
});
const saysFix = ({ text }: Entry): boolean => /\bfix\b(?!.*--dry-run)/.test(text);

/** A script's name does not say: `lint` may mend, and `types` may generate. */
function mayWrite(entry: Entry, tree: Tree): boolean {
  const { purpose, text, dir } = entry;
  if (starts(entry, TIDIES)) return true;
  if (isPlumbing(entry)) return false;
  if (purpose === "format") return saysFix(entry);
  if (purpose !== "lint" && purpose !== "types") return /^(prepare|build|generate)$/.test(purpose);
  return reachedBy(text, dir, tree.view).some(({ words, dir: folder, isFollowed }) => {
    const line = words.join(" ");
    return (
      MENDS.test(line) || (!isFollowed && /^(prepare|build|generate)$/.test(purposeOf(leavesOf(line, folder, tree))))
    );
  });
}

/** A job's entries. Whatever may write before it asks git for changes is a generator, whatever its name. */
function withGenerators({ entries }: Reading, tree: Tree): Entry[] {
  return entries.flatMap((entry, index): Entry[] => {
    const later = entries.slice(index + 1);
    const end = later.findIndex(({ text }) => comparesFiles(text));
    if (end < 0 || !mayWrite(entry, tree)) return [entry];
    const between = later.slice(0, end + 1).filter((next) => !isGit(next));
    const isBeforeTests = between.some(({ purpose }) => purpose === "test");
    const generator: Entry = { ...entry, purpose: "generate", isCompared: true };
    if (!isCheck(entry)) return [isBeforeTests ? outside(generator) : generator];
    const isLast = !isBeforeTests && between.every(({ source }) => source === entry.source);
    const onlyWrites = entry.purpose === "generate" || saysFix(entry) || (entry.purpose === "build" && isLast);
    return onlyWrites ? [generator] : [entry, generator];
  });
}

const withJobs = (readings: Reading[], tree: Tree): Chosen[] =>
  readings.flatMap((reading) => withGenerators(reading, tree).map((entry) => ({ reading, entry })));

function toolsOf({ dir, leaves, purpose, text, isCompared }: Entry): string {
  const programs = leaves.map(({ words }) => words.slice(0, 3).join(" ").replace(/ -.*/, ""));
  return `${dir} ${Boolean(isCompared)} ${purpose === "build" ? text : programs}`;
}

const builderOf = ({ dir }: Entry, checks: Chosen[], { paths }: Tree): Reading | undefined =>
  checks.find(({ entry }) => entry.purpose === "build" && trackedAbove(entry.dir, paths) === trackedAbove(dir, paths))
    ?.reading;

/** The checks whose tools are worth installing. Jobs and cells repeat one with other flags, and build in many ways. */
export function mainChecks(checking: Reading[], others: Reading[], tree: Tree): Chosen[] {
  const firstCells = (readings: Reading[]): Reading[] =>
    distinct(readings, ({ instance: { source } }) => `${source.file} ${source.place}`);
  // A job that builds the docs is not run, but what it keeps up to date in git is.
  const comparing = others.filter(({ entries }) => entries.some(({ text }) => comparesFiles(text)));
  const all = [
    ...withJobs(firstCells(checking), tree),
    ...withJobs(firstCells(comparing), tree).filter(({ entry }) => entry.purpose === "generate"),
  ].filter(({ entry }) => isCheck(entry) && !INSTALLS_BUILD.test(entry.text) && (entry.isCompared || !saysFix(entry)));
  const kept = all.filter(({ reading, entry }) => entry.purpose !== "build" || reading === builderOf(entry, all, tree));
  return distinct(kept, ({ entry }) => toolsOf(entry));
}

/** Why an entry is no check, given those that are. Undefined if it can be one. */
function whyNot({ reading, entry }: Chosen, checks: Chosen[], tree: Tree): Reason | undefined {
  const { entries, leftOut } = reading;
  if (entry.purpose === "test") return "tests";
  if (INSTALLS_BUILD.test(entry.text)) return "machine";
  if (isCheck(entry)) {
    const twin = checks.find((one) => toolsOf(one.entry) === toolsOf(entry))?.reading;
    const rival = entry.purpose === "build" ? builderOf(entry, checks, tree) : twin;
    return rival && rival !== reading ? "variant" : undefined;
  }
  if (comparesFiles(entry.text) && isGit(entry)) return "unwritten";
  if (entry.purpose === "none") return starts(entry, NEEDS_NETWORK) || !starts(entry, ASSERTS) ? "network" : undefined;
  const isServing =
    entries.slice(entries.indexOf(entry)).some(({ purpose }) => purpose === "test") ||
    leftOut.some(({ reason }) => reason === "publishes");
  return entry.purpose === "setup" || isPlumbing(entry) || isServing ? "prepares" : undefined;
}

/** A step of no known kind is judged as a linter is. It may try out what its job has built, and may do anything. */
function asCheck({ reading: { entries }, entry }: Chosen): Entry {
  if (isCheck(entry)) return entry.purpose === "format" && saysFix(entry) ? { ...entry, purpose: "lint" } : entry;
  const builds = entries
    .slice(0, entries.indexOf(entry))
    .filter(({ purpose, dir, text }) => purpose === "build" && dir === entry.dir && !INSTALLS_BUILD.test(text));
  return outside({ ...entry, purpose: "lint", preamble: [...builds.map(({ text }) => text), ...entry.preamble] });
}

/** Every entry of the checking jobs that is neither `used` nor a main check becomes a check too, or is listed. */
export function otherSteps(
  checking: Reading[],
  main: Chosen[],
  used: Entry[],
  tree: Tree,
): { extras: Entry[]; leftOut: Recipe["leftOut"] } {
  const keyOf = ({ dir, text, isCompared }: Entry): string => `${dir} ${Boolean(isCompared)} ${text}`;
  const done = new Set([...used, ...main.map(({ entry }) => entry)].map(keyOf));
  const checks = [...main];
  const leftOut: Recipe["leftOut"] = [];
  for (const reading of checking) {
    let isWritten = false;
    for (const entry of withGenerators(reading, tree)) {
      isWritten ||= entry.purpose === "generate" || entry.purpose === "format";
      // Such checks are compared with git anyway.
      const isImplied = isWritten && isGit(entry) && (comparesFiles(entry.text) || starts(entry, /^git add\b/));
      if (isImplied || done.has(keyOf(entry))) continue;
      done.add(keyOf(entry));
      const reason = whyNot({ reading, entry }, checks, tree);
      if (reason) leftOut.push({ text: entry.text, reason, source: entry.source });
      else checks.push({ reading, entry: asCheck({ reading, entry }) });
    }
  }
  return { extras: checks.slice(main.length).map(({ entry }) => entry), leftOut };
}
