import picomatch from "picomatch";
import { orElse } from "../../../domain/errors/or-else.ts";
import { commandsIn, type Step, unquote, withoutFlags } from "../../script.ts";

type Scripts = Record<string, string>;

/** What a command runs of its own package's scripts. */
interface Call {
  /** Variables and wrappers in front of the package manager. */
  prefix: string[];
  scripts: { name: string; extra: string[] }[];
  /** Commands that it runs beside them. */
  others?: string[];
}

/** These run the scripts of other packages. */
const FOR_OTHERS = /^(-r|-ws|-[wFC]|--(workspaces?|recursive|filter|prefix|cwd|dir))(=|$)/;
/** Without `run`, these are the package manager's own, whatever scripts there are. */
const OWN: Record<string, RegExp> = {
  npm: /^(?!(t|test|start)$)/,
  bun: /^(test|build|install|add|x|publish)$/,
  pnpm: /^(install|add|exec|dlx|publish|pack)$/,
  yarn: /^(install|add|exec|dlx|publish|pack|workspaces?)$/,
};
const CONCURRENTLY_VALUED =
  /^(-[ncpmslt]|--(names|prefix(-colors|-length)?|max-processes|success|hide|restart-\w+|kill-signal))$/;

/** A word as the shell hands it on. A regular expression needs its backslashes. */
const argumentOf = (word: string): string => /^(["'])(.*)\1$/s.exec(word)?.[2]?.replaceAll('\\"', '"') ?? unquote(word);

/** The scripts that a name, or one of pnpm's `/patterns/`, stands for. */
export function scriptsNamed(word: string, scripts: Scripts): string[] {
  const name = argumentOf(word).replace(/^t$/, "test");
  const pattern = /^\/(.+)\/$/.exec(name)?.[1];
  return Object.keys(scripts).filter((one) =>
    pattern ? orElse(() => new RegExp(pattern).test(one), false) : one === name,
  );
}

function runAll(words: string[], scripts: Scripts): Call["scripts"] {
  return withoutFlags(words, /^-/, /^--(max-parallel|npm-path)$/).flatMap((word) => {
    const [pattern = "", ...extra] = argumentOf(word).split(" ");
    return Object.keys(scripts)
      .filter((name) => pattern && picomatch.isMatch(name.replaceAll(":", "/"), pattern.replaceAll(":", "/")))
      .map((name) => ({ name, extra: extra.filter((one) => !/^(--|\{.*\})$/.test(one)) }));
  });
}

/** `npm:test:*(!slow)` stands for every script of that form that does not say slow. */
function concurrently(words: string[], scripts: Scripts): Omit<Call, "prefix"> {
  const commands = withoutFlags(words, /^-/, CONCURRENTLY_VALUED).map(argumentOf);
  const read = commands.map((command): Call["scripts"] => {
    const [, pattern = "", omitted, extra] =
      /^(?:npm|yarn|pnpm|bun|node)(?::| run )([^\s(]+)(?:\(!([^)]+)\))?( [^&|;]*)?$/.exec(command) ?? [];
    const [before = "", after] = pattern.split("*");
    const fits = (name: string): boolean =>
      after === undefined ? name === before : name.startsWith(before) && name.endsWith(after);
    return Object.keys(scripts)
      .filter((name) => fits(name) && !omitted?.split("|").some((part) => name.includes(part)))
      .map((name) => ({ name, extra: extra?.split(" ").filter((word) => word && word !== "--") ?? [] }));
  });
  return { scripts: read.flat(), others: commands.filter((_, index) => read[index]?.length === 0) };
}

export function scriptCall({ words }: Step, scripts: Scripts): Call | null {
  const many = words.findIndex((word) => /^(run-[sp]|npm-run-all2?|concurrently|conc)$/.test(word));
  if (many >= 0) {
    const [program, ...rest] = words.slice(many);
    const prefix = words.slice(0, many).filter((word) => !/^(npx|pnpm|yarn|exec|bunx)$/.test(word));
    return {
      prefix,
      ...(program?.startsWith("conc") ? concurrently(rest, scripts) : { scripts: runAll(rest, scripts) }),
    };
  }
  const at = words.findIndex(
    (word, index) => Object.hasOwn(OWN, word) || (word === "node" && words[index + 1] === "--run"),
  );
  if (at < 0) return null;
  const [program = "", ...rest] = words.slice(at);
  const dashes = rest.includes("--") ? rest.indexOf("--") : rest.length;
  const position = rest.findIndex((word) => !/^(-|run(-script)?$)/.test(word));
  const name = rest[position] ?? "";
  const isRun = rest.slice(0, position).some((word) => word.startsWith("run"));
  // Only npm reads its own flags after the script's name.
  const flags = rest
    .slice(0, program === "npm" ? dashes : position)
    .filter((word) => program !== "pnpm" || word !== "-w");
  if ((!isRun && OWN[program]?.test(name)) || flags.some((word) => FOR_OTHERS.test(word))) return null;
  const extra = program === "npm" ? rest.slice(dashes + 1) : rest.slice(position + 1).filter((word) => word !== "--");
  const names = scriptsNamed(name, scripts);
  return names.length > 0 ? { prefix: words.slice(0, at), scripts: names.map((one) => ({ name: one, extra })) } : null;
}

export function withHooks(name: string, scripts: Scripts): string[] {
  if (!Object.hasOwn(scripts, name)) return [];
  return [`pre${name}`, name, `post${name}`].filter((script) => Object.hasOwn(scripts, script));
}

/** The names of the scripts that a command reaches. */
export function scriptsReached(command: string, scripts: Scripts): Set<string> {
  const called = (text: string): string[] =>
    commandsIn(text).flatMap((words) => {
      const { scripts: named = [], others = [] } = scriptCall({ text, words }, scripts) ?? {};
      return [...named.flatMap(({ name }) => withHooks(name, scripts)), ...others.flatMap(called)];
    });
  const reached = new Set(called(command));
  for (const name of reached) for (const next of called(`${scripts[name]}`)) reached.add(next);
  return reached;
}
