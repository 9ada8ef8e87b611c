import picomatch from "picomatch";
import { type Step, splitScript, unquote } from "../../script.ts";

interface Call {
  /** Variables and wrappers in front of the package manager. */
  prefix: string[];
  names: string[];
  extra: string[];
}

export function scriptCall({ words }: Step, scripts: Record<string, string>): Call | null {
  const at = words.findIndex(
    (word, index) =>
      /^(npm|pnpm|yarn|run-[sp]|npm-run-all2?)$/.test(word) || (word === "node" && words[index + 1] === "--run"),
  );
  if (at < 0) return null;
  const prefix = words.slice(0, at);
  const rest = words.slice(at + 1);
  if (/^(run-|npm-run)/.test(`${words[at]}`)) {
    const patterns = rest.filter((word) => !word.startsWith("-")).map((word) => unquote(word).replaceAll(":", "/"));
    const names = patterns.flatMap((pattern) =>
      Object.keys(scripts).filter((name) => picomatch.isMatch(name.replaceAll(":", "/"), pattern)),
    );
    return { prefix, names, extra: [] };
  }
  const dashes = rest.includes("--") ? rest.indexOf("--") : rest.length;
  if (/^workspaces?$/.test(`${rest[0]}`)) return null;
  // These run another package's script of the same name.
  if (rest.slice(0, dashes).some((word) => /^(-r|-ws?|-C|--(workspaces?|recursive|filter|prefix|cwd))(=|$)/.test(word)))
    return null;
  const position = rest.findIndex((word) => !/^(-|run(-script)?$)/.test(word));
  const name = unquote(rest[position] ?? "");
  if (!Object.hasOwn(scripts, name)) return null;
  const extra = words[at] === "npm" ? rest.slice(dashes + 1) : rest.slice(position + 1).filter((word) => word !== "--");
  return { prefix, names: [name], extra };
}

export function withHooks(name: string, scripts: Record<string, string>): string[] {
  return [`pre${name}`, name, `post${name}`].filter((script) => Object.hasOwn(scripts, script));
}

/** The names of the scripts that a command reaches. */
export function scriptsReached(command: string, scripts: Record<string, string>): Set<string> {
  const called = (text: string): string[] =>
    splitScript(text).flatMap(
      (step) => scriptCall(step, scripts)?.names.flatMap((name) => withHooks(name, scripts)) ?? [],
    );
  const reached = new Set(called(command));
  for (const name of reached) for (const next of called(`${scripts[name]}`)) reached.add(next);
  return reached;
}
