import { createContext, Script } from "node:vm";
import picomatch from "picomatch";
import { orElse } from "../../../domain/errors/or-else.ts";
import { groupedBy } from "../../../domain/lists.ts";
import { memoized } from "../../../domain/memoized.ts";
import { isUnder } from "../../../testing/view.ts";
import { OFF, ON, RECOMMENDED, type Setting } from "./settings.ts";

export interface Circumstances {
  /** The source files that the tool would check, each with the paths that it may have had on the base. */
  files: Map<string, string[]>;
  /** What other tools' settings have lost and gained, since a demand may move from a flag to a file. */
  lost: Setting[];
  gained: Setting[];
  changesSource: boolean;
}

/** What `strict` and the recommended presets turn on. */
const IMPLIED =
  /^(strict|alwaysstrict|useunknown|noimplicit(any|this|optional)|disallow(untyped|incomplete)|checkuntyped|warn(return|unused|redundant))|(^|\/)(no(unusedvars|undef|empty|explicitany|doubleequals|debugger)|preferconst|bantscomment)$/;

/** A pattern may be a glob, a folder, a dotted module or a regular expression. */
function matcherOf(pattern: string): (path: string) => boolean {
  const glob = pattern.replace(/^(<rootDir>|\.|\*)?\/|\/?\.\.\.$|\/$/g, "").replace(/^\.?$/, "**");
  const module = /^[\w.]+(\.\*)?$/.test(glob) ? glob.replace(/\.\*$/, "").replaceAll(".", "/") : glob;
  const globs = [glob, module, `${module}.py`].flatMap((one) => [`**/${one}`, `**/${one}/**`]);
  const isGlob = orElse(() => picomatch(globs, { dot: true }), undefined);
  const expression = /[\\^$|]|\/\.\*/.test(pattern) ? orElse(() => new RegExp(pattern), undefined) : undefined;
  return (path) => Boolean(isGlob?.(path) || expression?.test(path) || expression?.test(`/${path}`));
}

const reachOf = memoized(({ dir, scope }: Setting): ((path: string) => boolean) => {
  const within = scope.filter((one) => !one.startsWith("!")).map(matcherOf);
  const without = scope.filter((one) => one.startsWith("!")).map((one) => matcherOf(one.slice(1)));
  return (path) => {
    const fits = (matches: (path: string) => boolean): boolean =>
      matches(dir === "." ? path : path.slice(dir.length + 1));
    return isUnder(path, dir) && (within.length === 0 || within.some(fits)) && !without.some(fits);
  };
});

export const identityOf = ({ name, level, scope, dir }: Setting): string => JSON.stringify([name, level, scope, dir]);

/** `E` selects `E501`, and `strict` sets `strictNullChecks`. */
const covers = (wide: Setting, name: string): boolean =>
  wide.form === "preset"
    ? wide.level >= RECOMMENDED && (wide.name === "all" ? /^[A-Z]+\d*$/ : IMPLIED).test(name)
    : /^[A-Z]+\d*$/.test(wide.name) && name.startsWith(wide.name) && /^[A-Z]?\d+$/.test(name.slice(wide.name.length));

/** For one name, the setting that decides for a file. */
function decider(settings: Setting[], name: string): (path: string) => Setting | undefined {
  const depth = ({ dir }: Setting): number => (dir === "." ? 0 : dir.length);
  const own = settings.filter((one) => one.name === name).sort((a, b) => depth(a) - depth(b) || a.rank - b.rank);
  const all = [...settings.filter((one) => one.name !== name && covers(one, name)), ...own];
  return (path) => all.findLast((one) => reachOf(one)(path));
}

export interface Loosened {
  was?: Setting;
  is?: Setting;
  /** A file that it holds for. */
  path: string;
}

/** The settings of one tool that ask less of some source file than they did. Undefined if their patterns take too long. */
export function loosened(before: Setting[], after: Setting[], o: Circumstances): Loosened[] | undefined {
  // The patterns are the repository's, and only V8's watchdog can stop one that backtracks without end.
  const context = createContext({ work: () => compared(before, after, o) });
  try {
    return new Script("work()").runInContext(context, { timeout: 2000 + 10 * o.files.size });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  }
}

function compared(before: Setting[], after: Setting[], o: Circumstances): Loosened[] {
  const [old, now] = [new Set(before.map(identityOf)), new Set(after.map(identityOf))];
  const changed = [
    ...after.filter((one) => !old.has(identityOf(one))),
    ...before.filter((one) => !now.has(identityOf(one))),
  ];
  const raised = after.filter(
    (one) =>
      one.level > OFF &&
      !one.isUsual &&
      !before.some((had) =>
        had.name === one.name ? had.level >= one.level : one.form === "rule" && covers(had, one.name),
      ),
  );
  // More rules come with their exceptions, and take the place of those that were listed.
  const isReworked =
    raised.some(({ form }) => form === "preset") || (!o.changesSource && raised.some(({ form }) => form === "rule"));

  return [...groupedBy(changed, ({ name }) => name)].flatMap(([name, [sample]]) => {
    // A plugin's rule takes the place of the one of the same name.
    if (raised.some((one) => one.name !== name && one.name.split("/").at(-1) === name.split("/").at(-1))) return [];
    const [wasAt, isAt] = [decider(before, name), decider(after, name)];
    const [lostAt, gainedAt] = [decider(o.lost, name), decider(o.gained, name)];
    const levelOf = (one: Setting): number => (one.name !== name && one.form === "preset" ? ON : one.level);
    const isLooser = (was: Setting | undefined, is: Setting | undefined, path: string): boolean => {
      if (is && (lostAt(path)?.level ?? Number.POSITIVE_INFINITY) <= is.level) return false;
      if (sample?.form === "files") return was?.level !== OFF && is?.level === OFF && (is.rank > 0 || !isReworked);
      if (was?.name === name && is?.name === name) return is.level < was.level;
      if (isReworked || raised.some((one) => covers(one, name))) return false;
      if (was && is) return levelOf(is) < levelOf(was);
      if (is) return is.name === name && is.form !== "limit" && is.level === OFF && !is.isUsual;
      if (was?.name !== name || was.isUsual || (gainedAt(path)?.level ?? Number.NEGATIVE_INFINITY) >= was.level)
        return false;
      return was.form === "limit" || was.level > (was.form === "preset" ? 1 : OFF);
    };
    for (const [path, former] of o.files) {
      const is = isAt(path);
      if ([path, ...former].every((one, at) => (at > 0 && !wasAt(one)) || isLooser(wasAt(one), is, path)))
        return [{ was: wasAt(path), is, path }];
    }
    return [];
  });
}
