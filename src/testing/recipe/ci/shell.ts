import { posix } from "node:path";
import { asWord, isAssignment, isCompound, splitScript } from "../../script.ts";

/** A command of CI, and what it needs of the shell that it ran in. */
export interface Placed {
  text: string;
  dir: string;
  env: Record<string, string>;
  /** Commands that must come before it in the same shell, such as an `export`. */
  preamble: string[];
}

export const WORKSPACE = "$GITHUB_WORKSPACE";
const PLACES = /\$\{?(GITHUB_WORKSPACE|RUNNER_TEMP)\b\}?/g;
/** These only change how a log looks, or name a tool, a server or a place that CI's own machines have. */
const FOR_CI_ALONE =
  /COLOR|^(SCCACHE_|TURBO_|NX_CLOUD|ACTIONS_|UV_PYTHON)|^(TERM|HOME|PATH|GOPROXY|RUSTC_WRAPPER|CMAKE_\w+_LAUNCHER|UV_SYSTEM_PYTHON)$/;
const SHARDING =
  / (--(shard|splits|group|partition|shard-id|num-shards|test-group(-count)?)|--test-shard)[ =]["']?(\w+:)?\d+(\/\d+)?["']?(?= |$)/g;
const ENDINGS =
  /(\s+2>&1)?\s*\|&?\s*(tee|(\S*\/)?(coveralls|codecov))\b[^|;&\n]*$|\s*\|\|\s*(true|:|\w+=\S+|echo [^;|&]*)$/;

export const mentions = (text: string, name: string): boolean =>
  new RegExp(`\\$\\{?${name.replace(/\W/g, "\\$&")}\\b`).test(text);

/** A variable that can be set for every command, as it stands. */
export const isPlain = (name: string, value: string): boolean => isWanted(name) && !value.match(PLACES);
const isWanted = (name: string): boolean => isAssignment(`${name}=`) && !FOR_CI_ALONE.test(name);

/** A test command that runs every shard, and whose exit code is its own. */
export const forAllTests = (text: string): string => text.replace(SHARDING, "").replace(ENDINGS, "");

/** A folder that a build makes is not in a checkout. */
export const trackedAbove = (dir: string, paths: Set<string>): string =>
  dir === "." || paths.has(dir) ? dir : trackedAbove(posix.dirname(dir), paths);

function wordFor(value: string): string {
  if (!value.match(PLACES)) return asWord(value);
  return `"${value.replace(/["\\`]|\$(?!\{?(GITHUB_WORKSPACE|RUNNER_TEMP))/g, "\\$&")}"`;
}

/** The command as it can run alone, given the variables that are set for all. */
export function standalone(
  { text, dir, env, preamble }: Placed,
  shared: Record<string, string>,
  paths: Set<string>,
): { text: string; dir: string } {
  const own = Object.entries(env).filter(([name, value]) => isWanted(name) && shared[name] !== value);
  const settings = own.map(([name, value]) => `${name}=${wordFor(value)}`).join(" ");
  const isSimple = splitScript(text)[0]?.words.join(" ") === text && !isCompound(text);
  const isDirect = isSimple && preamble.length === 0 && !own.some(([name]) => mentions(text, name));
  // GitHub's shell stops at the first failure, in a loop too.
  const body = isCompound(text) && !text.startsWith("(") ? `(set -e; ${text}\n)` : text;
  const parts = isDirect
    ? [`${settings} ${body}`.trim()]
    : [...(settings ? [`export ${settings}`] : []), ...preamble, body];
  const top = `$PWD${dir === "." ? "" : dir.replace(/[^/]+\/?/g, "/..")}`;
  const home = trackedAbove(dir, paths);
  const whole = [...(home === dir ? [] : [`cd ${asWord(posix.relative(home, dir))}`]), ...parts].join("; ");
  return { text: whole.replace(PLACES, (_, name) => (name === "RUNNER_TEMP" ? "/tmp" : top)), dir: home };
}
