import { isDeepStrictEqual } from "node:util";
import { UNKNOWN, Unknown } from "./expressions.ts";

export type Cell = Record<string, unknown>;

/** GitHub's own limit. */
const MOST_CELLS = 256;
const UNSTABLE =
  /nightly|beta|alpha|canary|\brc|\drc|[\d-]dev\b|\b(head|next|tip|main|master|edge|ea|pre|devel|debug)\b|\d\.\d+t\b/i;
const UNUSUAL =
  /pypy|graal|jruby|truffle|lowest|oldest|minim|msrv|\bmin\b|arm|aarch|i686|386|x86\b|musl|alpine|wasm|[atm]san\b|sanitiz|valgrind/i;
const RISKY = /experiment|unstable|allow.?fail|continue.on|nightly|canary/i;
const VERSION = /^(?:[~^v]|py|node|go|[a-z]+-(?=\d+\.))?(\d+(\.(\d+|x|\*))*|stable|oldstable|latest|current|lts\/.*)$/;
const SHARD = /shard|split|chunk|partition|group|index|batch|slice|part$/i;
const PLATFORM = /(^|\.)(os|platform|runner|runs-on|arch)$/i;

const isRecord = (value: unknown): value is Cell =>
  typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Unknown);
const records = (list: unknown): Cell[] => (Array.isArray(list) ? list.filter(isRecord) : []);

function matches(value: unknown, wanted: unknown): boolean {
  if (!isRecord(value) || !isRecord(wanted)) return `${JSON.stringify(value)}` === `${JSON.stringify(wanted)}`;
  return Object.entries(wanted).every(([key, one]) => matches(value[key], one));
}

/** The cells of a matrix, by GitHub's rules for `exclude` and `include`. */
function cellsOf(matrix: Cell): Cell[] {
  const { include, exclude, ...axes } = matrix;
  let product: Cell[] = Object.keys(axes).length > 0 ? [{}] : [];
  for (const [key, values] of Object.entries(axes))
    product = product
      .flatMap((cell) => (Array.isArray(values) ? values : [UNKNOWN]).map((value) => ({ ...cell, [key]: value })))
      .slice(0, MOST_CELLS * 4);
  const cells = product.filter((cell) => !records(exclude).some((one) => matches(cell, one)));
  const added = records(include).filter((extra) => {
    const fitting = cells.filter((cell) =>
      Object.keys(axes).every((key) => !(key in extra) || isDeepStrictEqual(cell[key], extra[key])),
    );
    for (const cell of fitting) Object.assign(cell, extra);
    return fitting.length === 0;
  });
  return [...cells, ...added].slice(0, MOST_CELLS);
}

function entriesOf(cell: Cell, above = ""): [key: string, value: string][] {
  return Object.entries(cell).flatMap(([key, value]) =>
    isRecord(value) ? entriesOf(value, `${above}${key}.`) : [[above + key, `${value}`]],
  );
}

/** How far a cell is from a plain and stable set-up. */
export function oddness(cell: Cell): number {
  const scores = entriesOf(cell).map(([key, value]) => {
    if (UNSTABLE.test(value) || (RISKY.test(key) && value === "true")) return 4;
    if (UNUSUAL.test(value) || (UNUSUAL.test(key) && value === "true")) return 2;
    // Node's odd releases are short-lived.
    return Number(/node/i.test(key) && Number.parseInt(value, 10) % 2 === 1);
  });
  return scores.reduce<number>((sum, score) => sum + score, 0);
}

const isShard = ([key, value]: [string, string]): boolean => SHARD.test(key) && /^\d+(\/\d+)?$/.test(value);
const isVersion = (entry: [string, string]): boolean => !isShard(entry) && VERSION.test(entry[1]);

/** Names the share of the tests that a cell runs. Empty unless they are sharded. */
export const shardOf = (cell: Cell): string => entriesOf(cell).filter(isShard).join();

function byAge(a: Cell, b: Cell): number {
  const others = new Map(entriesOf(b).filter(isVersion));
  const rank = (version: string): string =>
    /^(stable|lts\/\*)$/.test(version) ? "999" : /^\D*$|^lts/.test(version) ? "0" : version.replace(/^\D+/, "");
  // The versions of two different things, each named beside it, say nothing of age.
  for (const [key, value] of entriesOf(a).filter((entry) => isVersion(entry) && !entry[0].endsWith(".version"))) {
    const order = rank(others.get(key) ?? value).localeCompare(rank(value), "en", { numeric: true });
    if (order !== 0) return order;
  }
  return 0;
}

/** The last of a long row of versions is often on trial, and not released yet. `cells` has the newest first. */
function trialsIn(cells: Cell[]): string[] {
  const all = cells.filter((cell) => oddness(cell) === 0).flatMap((cell) => entriesOf(cell).filter(isVersion));
  return entriesOf(cells.find((cell) => oddness(cell) === 0) ?? {})
    .filter(
      ([key, value]) => /\d/.test(value) && new Set(all.flatMap(([own, one]) => (own === key ? one : []))).size >= 5,
    )
    .map((entry) => entry.join());
}

/** The plainest and most recent cell first. Of those that differ only in versions and machines, just that one. */
export function chooseCells(matrix: unknown, isUsable: (cell: Cell) => boolean): Cell[] {
  const cells = isRecord(matrix) ? cellsOf(matrix) : [];
  if (cells.length === 0) return [matrix === undefined ? {} : { "*": UNKNOWN }].filter(isUsable);
  const usable = cells.filter(isUsable).sort(byAge);
  const trials = trialsIn(usable);
  const isTrial = (cell: Cell): number => Number(entriesOf(cell).some((entry) => trials.includes(entry.join())));
  const ranked = usable.sort((a, b) => oddness(a) - oddness(b) || isTrial(a) - isTrial(b));
  const kinds = ranked.map((cell) =>
    entriesOf(cell)
      .filter((entry) => !isVersion(entry) && !PLATFORM.test(entry[0]))
      .join(),
  );
  const least = oddness(ranked[0] ?? {});
  return ranked.filter((cell, index) => kinds.indexOf(`${kinds[index]}`) === index && oddness(cell) < least + 4);
}
