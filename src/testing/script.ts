import picomatch from "picomatch";

/** One command of a script. Its words keep their quotes, so joining them gives the shell what the project wrote. */
export interface Step {
  text: string;
  /** Up to the first pipe, `||` or redirection. */
  words: string[];
}

const CLOSERS: Record<string, string> = { "'": "'", '"': '"', "`": "`", "(": ")", "{": "}" };
const OPERATOR = /&&|\|\||\d?>&?|[;\n|<&]/y;

function endOfWord(script: string, start: number): number {
  const open: string[] = [];
  for (let index = start; index < script.length; index++) {
    const character = script.charAt(index);
    const closer = open.at(-1);
    if (character === closer) open.pop();
    else if (closer === "'") continue;
    else if (character === "\\") index++;
    else if (closer === '"') continue;
    else if (CLOSERS[character]) open.push(CLOSERS[character]);
    else if (!closer && /[\s;&|<>]/.test(character)) return index;
  }
  return script.length;
}

export function splitScript(script: string): Step[] {
  const steps: Step[] = [];
  let words: string[] = [];
  let start = 0;
  let piped = false;
  for (let index = 0; index <= script.length; ) {
    OPERATOR.lastIndex = index;
    const operator = index === script.length ? ";" : OPERATOR.exec(script)?.[0];
    if (operator === "&&" || operator === ";" || operator === "\n") {
      if (words.length > 0) steps.push({ text: script.slice(start, index).trim(), words });
      [words, start, piped] = [[], index + operator.length, false];
    } else if (operator) piped = true;
    if (operator || /\s/.test(script.charAt(index))) index += operator?.length ?? 1;
    else {
      const end = endOfWord(script, index);
      if (!piped) words.push(script.slice(index, end));
      index = end;
    }
  }
  return steps;
}

export function unquote(word: string): string {
  return word.replace(/['"\\]/g, "");
}

export function quote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

export function inFolder(dir: string, command: string): string {
  return dir === "." ? command : `(cd ${quote(dir)} && ${command})`;
}

/** Removes flags. Those that match `valued` take the next word with them, unless written with `=`. */
export function withoutFlags(words: string[], plain: RegExp, valued: RegExp): string[] {
  return words.filter((word, index) => {
    const [flag = ""] = word.split("=");
    const previous = words[index - 1] ?? "";
    return !plain.test(flag) && !valued.test(flag) && !(valued.test(previous) && !previous.includes("="));
  });
}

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
