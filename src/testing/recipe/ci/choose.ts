import { posix } from "node:path";
import { valuesOf } from "../../runners/shared/flags.ts";
import { isUnder } from "../../view.ts";
import { oddness, shardOf } from "./matrix.ts";
import type { Leaf } from "./purpose.ts";
import type { Entry, Reading } from "./reading.ts";

export interface Chosen {
  reading: Reading;
  entry: Entry;
}

const SPECIAL =
  /(^|[^a-z])(e2e|end.to.end|browsers?|playwright|cypress|karma|selenium|storybook|visual|bench\w*|perf|performance|codspeed|fuzz\w*|downstream|ecosystem|smoke|examples?|docs?|mutation|miri|valgrind|sanitizers?|[atm]san|wasm|android|ios|cross|(free|open|net)bsd|nightly|canary)([^a-z]|$)/i;
const SECOND_BEST =
  /(^|[^a-z])(cov|coverage|integration|compat\w*|legacy|old\w*|min\w*|msrv|lowest|bun|deno|release|latest|next)([^a-z]|$)/i;
/** Flags by which runners take a part of the tests. */
const SELECTOR =
  /^(-p|-pl|-k|-m|-c|-t|--(package|projects?|filter|testsuite|config|configuration|test|tag|group|manifest-path))$/;
const KIND = /^--(doc|lib|bins|doctest-modules)$/;

/** The folders and files that a runner is told to test, each narrowed by its selectors. */
function scopesOf({ words, dir }: Leaf, paths: Set<string>): string[] {
  const rest = words.slice(1);
  const selectors = [...valuesOf(rest, SELECTOR), ...rest.filter((word) => KIND.test(word))];
  const named = rest
    .filter(
      (word, index) => !word.startsWith("-") && !/^--?(cov|ignore|r|require|c|config)$/.test(`${rest[index - 1]}`),
    )
    // The word after `go` or `cargo` is a subcommand, though a folder may have its name.
    .filter((word, index) => !(index === 0 && word === "test"))
    .map((word) => posix.join(dir, word.replace(/(^|\/)([^/]*[*{].*|\.\.\.)?$/, "")))
    .filter((path) => paths.has(path));
  return (named.length > 0 ? named : [dir]).map((path) => posix.join(path, ...selectors.map((one) => `[${one}]`)));
}

const testsOf = ({ entry }: Chosen): Leaf[] => entry.leaves.filter(({ purpose }) => purpose === "test");
const nameOf = ({ runner, words }: Leaf): string =>
  runner ?? words.filter((word, index) => index === 0 || /^\w.*(test|spec)|^(test|spec)/.test(word)).join();
const isBlocked = ({ reading }: Chosen): boolean =>
  reading.leftOut.some(({ reason }) => reason === "machine" || reason === "secret");

function isSpecial(one: Chosen): boolean {
  const { reading, entry } = one;
  const said = [reading.instance.title, entry.stepName, entry.dir, entry.text.replace(/ -\S+/g, "")];
  return (
    reading.isDownstream ||
    SPECIAL.test(said.join(" ")) ||
    testsOf(one).every(({ words }) => SPECIAL.test(`${words[0]}`))
  );
}

function cost(one: Chosen): number {
  const { title, cell, isOptional } = one.reading.instance;
  return 8 * Number(isOptional) + 2 * oddness(cell) + 2 * Number(SECOND_BEST.test(title)) + Number(isBlocked(one));
}

function shareToolchain(a: Reading, b: Reading): boolean {
  const [ours, theirs] = [a.toolchains, b.toolchains];
  return (
    ours.length === 0 || theirs.length === 0 || ours.some(({ name }) => theirs.some((other) => other.name === name))
  );
}

/** Whether the tests of `one` are all run by the `others`. */
function isCovered(one: Chosen, others: Chosen[], paths: Set<string>): boolean {
  const { instance } = one.reading;
  const signature = ({ entry }: Chosen): string => JSON.stringify([entry.text, entry.env]);
  // Where the sharding could not be taken out, each shard is a part.
  const rivals = others.filter(
    (other) =>
      other.reading.instance.job !== instance.job ||
      shardOf(other.reading.instance.cell) === shardOf(instance.cell) ||
      signature(other) === signature(one),
  );
  return testsOf(one).every((leaf) =>
    scopesOf(leaf, paths).every((scope) =>
      rivals.some((rival) =>
        testsOf(rival).some((other) => {
          if (other.dir !== leaf.dir) return false;
          const isOtherJob = rival.reading.instance.job !== instance.job;
          // What cannot be seen through, or cannot be set up, adds nothing to another job in the same language.
          if (
            isOtherJob &&
            (!leaf.runner || !other.runner || isBlocked(one)) &&
            shareToolchain(one.reading, rival.reading)
          )
            return true;
          return nameOf(other) === nameOf(leaf) && scopesOf(other, paths).some((wider) => isUnder(scope, wider));
        }),
      ),
    ),
  );
}

/** The test commands that cover the repository, each test once. `paths` are its files and folders. */
export function chooseTests(readings: Reading[], paths: Set<string>): Chosen[] {
  const all = readings.flatMap((reading) =>
    reading.entries.filter(({ purpose }) => purpose === "test").map((entry) => ({ reading, entry })),
  );
  const ordinary = all.filter((one) => !isSpecial(one));
  const ranked = (ordinary.length > 0 ? ordinary : all).toSorted((a, b) => cost(a) - cost(b));
  let chosen: Chosen[] = [];
  for (const one of ranked) {
    if (isCovered(one, chosen, paths) || (chosen.length > 0 && one.reading.instance.isOptional)) continue;
    chosen = [...chosen.filter((other) => cost(other) < cost(one) || !isCovered(other, [one], paths)), one];
  }
  return all.filter((one) => chosen.includes(one));
}
