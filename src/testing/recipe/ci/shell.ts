import { isAssignment, quote, splitScript } from "../../script.ts";

/** A command of CI, and what it needs of the shell that it ran in. */
export interface Placed {
  text: string;
  dir: string;
  env: Record<string, string>;
  /** Commands that must come before it in the same shell, such as an `export`. */
  preamble: string[];
}

const PLACES = /\$\{?(GITHUB_WORKSPACE|RUNNER_TEMP)\b\}?/g;
/** These only change how a log looks, or name a tool that speeds up CI's own machines. */
const FOR_CI_ALONE =
  /COLOR|^TERM$|^(RUSTC_WRAPPER|SCCACHE_\w+|CMAKE_\w+_LAUNCHER|TURBO_\w+|ACTIONS_\w+|UV_SYSTEM_PYTHON|HOME|PATH)$/;
const SHARDING =
  / (--(shard|splits|group|partition|shard-id|num-shards|test-group(-count)?)|--test-shard)[ =]["']?(\w+:)?\d+(\/\d+)?["']?(?= |$)/g;
const ENDINGS = /(\s+2>&1)?\s*\|&?\s*(tee|(\S*\/)?(coveralls|codecov))\b[^|;&\n]*$|\s*\|\|\s*true$/;

export const mentions = (text: string, name: string): boolean =>
  new RegExp(`\\$\\{?${name.replace(/\W/g, "\\$&")}\\b`).test(text);

/** A variable that can be set for every command, as it stands. */
export const isPlain = (name: string, value: string): boolean => isWanted(name) && !value.match(PLACES);
const isWanted = (name: string): boolean => isAssignment(`${name}=`) && !FOR_CI_ALONE.test(name);

/** A test command that runs every shard, and whose exit code is its own. */
export const forAllTests = (text: string): string => text.replace(SHARDING, "").replace(ENDINGS, "");

function asWord(value: string): string {
  if (/^[\w./:,@+-]+$/.test(value)) return value;
  return quote(value)
    .replace(PLACES, `'"$&"'`)
    .replace(/^''(?=")|(?<=")''$/g, "");
}

/** The command as it can run alone, given the variables that are set for all. */
export function standalone({ text, dir, env, preamble }: Placed, shared: Record<string, string>): string {
  const own = Object.entries(env).filter(([name, value]) => isWanted(name) && shared[name] !== value);
  const settings = own.map(([name, value]) => `${name}=${asWord(value)}`).join(" ");
  const [step] = splitScript(text);
  const isCompound = /^((if|for|while|until|case)\s|[({])/.test(text);
  const isSimple =
    !isCompound &&
    step?.words.join(" ") === text &&
    preamble.length === 0 &&
    !own.some(([name]) => mentions(text, name));
  // GitHub's shell stops at the first failure, in a loop too.
  const body = isCompound && !text.startsWith("(") ? `(set -e; ${text}\n)` : text;
  const whole =
    settings && isSimple
      ? `${settings} ${body}`
      : [...(settings ? [`export ${settings}`] : []), ...preamble, body].join("; ");
  const top = `$PWD${dir === "." ? "" : dir.replace(/[^/]+\/?/g, "/..")}`;
  return whole.replace(PLACES, (_, name) => (name === "RUNNER_TEMP" ? "/tmp" : top));
}
