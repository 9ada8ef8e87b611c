import { posix } from "node:path";
import { RUNNERS } from "../../runners/index.ts";
import { valuesOf } from "../../runners/shared/flags.ts";
import { isTestSupport } from "../../sides.ts";
import { isUnder } from "../../view.ts";
import { oddness, shardOf } from "./matrix.ts";
import type { Leaf, Tree } from "./purpose.ts";
import type { Entry, Reading } from "./reading.ts";
import { trackedAbove } from "./shell.ts";

export interface Chosen {
  reading: Reading;
  entry: Entry;
}

/** The tests that one runner is told to run. */
interface Part {
  runner?: string;
  /** Of the runner or its kin, or else of the script that hides it. */
  name: string;
  dir: string;
  /** Folders and files, each narrowed by the runner's selectors. */
  scopes: string[];
}

interface Candidate extends Chosen {
  parts: Part[];
  cost: number;
  /** It repeats the tests under other conditions, or lacks a step that cannot run here. */
  isVariant: boolean;
}

const anyOf = (...names: string[]): RegExp => new RegExp(`(^|[^a-z])(${names.join("|")})([^a-z]|$)`, "i");
const SPECIAL = anyOf(
  "e2e|end.to.end|browsers?|playwright|cypress|karma|selenium|storybook|visual|smoke|android|ios",
  "bench\\w*|perf|performance|codspeed|fuzz\\w*|mutation|miri|valgrind|sanitizers?|[atm]san",
  "downstream|ecosystem|external|examples?|docs?|wasm|musl|pypy|cross(?!.(env|platform))|(free|open|net)bsd|nightly|canary",
);
const VARIANT = anyOf(
  "compat\\w*|legacy|old(est)?|min(imal|imum)?|msrv|lowest|bun|deno|alternative|multiple|latest|next",
);
const SECOND_BEST = anyOf("cov|coverage|integration|release|lint|static");
const ONLY_CHECKS = /^job (lint|static|typing|types|mypy)$/;
/** Flags by which runners take a part of the tests. */
const SELECTOR =
  /^(-[pkmct]|-pl|--(package|projects?|filter|testsuite|config|configuration|test|tag|group|manifest-path))$/;
const KIND = /^--(doc|lib|bins|doctest-modules)$/;
const NOT_A_SCOPE = /^--?(cov|source|ignore|r|require|c|config)$/;

function partOf({ words: [program = "", ...rest], dir: start, runner }: Leaf, paths: Set<string>): Part {
  const dir = trackedAbove(start, paths);
  const selectors = [...valuesOf(rest, SELECTOR), ...rest.filter((word) => KIND.test(word))].map((one) => `[${one}]`);
  const named = rest
    .filter((word, index) => !word.startsWith("-") && !NOT_A_SCOPE.test(`${rest[index - 1]}`))
    // After `go` or `cargo` that is a subcommand, though a folder may have its name.
    .filter((word, index) => index > 0 || word !== "test" || !/^(go|cargo|deno|bun|dotnet)$/.test(program))
    .flatMap((word) => {
      const path = posix.join(dir, word.replace(/(^|\/)([^/]*[*{].*|\.\.\.)?$/, ""));
      // Tests that a build makes are a part of their own, though git does not hold them.
      return paths.has(path) || (/\/.*\.[cm]?js$/.test(word) && /test|spec/.test(word)) ? path : [];
    });
  const kin = RUNNERS.find((one) => one.name === runner)?.kin;
  const name = kin ?? runner ?? [program, ...rest.filter((word) => /^(?!-).*(test|spec)/.test(word))].join();
  return {
    runner,
    name,
    dir,
    scopes: (named.length > 0 ? named : [dir]).map((path) => posix.join(path, ...selectors)),
  };
}

export const isSpecialJob = ({ instance, isDownstream }: Reading): boolean =>
  isDownstream || SPECIAL.test(instance.title);

function isSpecial({ reading, entry, parts }: Candidate): boolean {
  const said = [entry.stepName, entry.dir, entry.text.replace(/ -\S+/g, "")].join(" ");
  const isAside = ({ name, dir }: Part): boolean => SPECIAL.test(`${name} ${dir}`) || isTestSupport(dir);
  return (
    isSpecialJob(reading) ||
    SPECIAL.test(said) ||
    ONLY_CHECKS.test(reading.instance.source.place ?? "") ||
    parts.every(isAside)
  );
}

function candidateOf(reading: Reading, entry: Entry, paths: Set<string>): Candidate {
  const { title, cell, isOptional } = reading.instance;
  const parts = entry.leaves.filter(({ purpose }) => purpose === "test").map((leaf) => partOf(leaf, paths));
  const isBlocked = reading.leftOut.some(({ reason }) => reason === "machine" || reason === "secret");
  const isVariant = isBlocked || isOptional || VARIANT.test(title);
  const isHidden = !parts.some(({ runner }) => runner);
  // Among equals, the job with the least to set up is the plainest.
  const steps = reading.entries.filter(({ purpose }) => purpose === "setup" || purpose === "prepare").length;
  const faults =
    8 * Number(isOptional) +
    oddness(cell) +
    2 * Number(VARIANT.test(title)) +
    Number(SECOND_BEST.test(title) || /--no-default-features/.test(entry.text));
  return { reading, entry, parts, isVariant, cost: faults + Number(isBlocked) + 1.5 * Number(isHidden) + steps / 100 };
}

function shareToolchain({ toolchains: ours }: Reading, { toolchains: theirs }: Reading): boolean {
  return ours.length * theirs.length === 0 || ours.some(({ name }) => theirs.some((other) => other.name === name));
}

/** Whether `rival` runs this scope of one of `one`'s parts. */
function runs(rival: Candidate, one: Candidate, part: Part, scope: string): boolean {
  const [ours, theirs] = [one.reading.instance, rival.reading.instance];
  const signature = ({ entry }: Candidate): string => JSON.stringify([entry.text, entry.env]);
  // Where the sharding could not be taken out, each shard is needed.
  if (ours.job === theirs.job && shardOf(ours.cell) !== shardOf(theirs.cell) && signature(one) !== signature(rival))
    return false;
  return rival.parts.some((other) => {
    if (other.dir !== part.dir) return false;
    if (other.name === part.name && other.scopes.some((wider) => isUnder(scope, wider))) return true;
    // Beside a known runner, a script of the same job is an extra, unless it is a part that the matrix names.
    if (ours.job === theirs.job)
      return ours === theirs && !part.runner && Boolean(other.runner) && /\.\w+$/.test(part.name);
    return one.isVariant || ((!part.runner || !other.runner) && shareToolchain(one.reading, rival.reading));
  });
}

function isCovered(one: Candidate, rivals: Candidate[]): boolean {
  return one.parts.every((part) => part.scopes.every((scope) => rivals.some((rival) => runs(rival, one, part, scope))));
}

/** The test commands that cover the repository, each test once. */
export function chooseTests(readings: Reading[], { paths, projects }: Tree): Chosen[] {
  const all = readings.flatMap((reading) =>
    reading.entries.filter(({ purpose }) => purpose === "test").map((entry) => candidateOf(reading, entry, paths)),
  );
  const ordinary = all.filter((one) => !isSpecial(one));
  const hasOrdinary = ordinary.length > 0 || projects.some(({ test }) => test);
  let chosen: Candidate[] = [];
  for (const one of (hasOrdinary ? ordinary : all).toSorted((a, b) => a.cost - b.cost)) {
    if (isCovered(one, chosen) || (chosen.length > 0 && one.reading.instance.isOptional)) continue;
    chosen = [...chosen.filter((other) => !isCovered({ ...other, isVariant: false }, [one])), one];
  }
  return all.filter((one) => chosen.includes(one));
}
