import { posix } from "node:path";

/** One command of a script. Its words keep their quotes, so joining them gives the shell what the project wrote. */
export interface Step {
  text: string;
  /** Up to the first pipe, `||` or redirection. A group, loop or condition is one word. */
  words: string[];
}

interface Token {
  text: string;
  start: number;
  end: number;
  isOperator: boolean;
}

const CLOSERS: Record<string, string> = { "'": "'", '"': '"', "`": "`", "(": ")", "{": "}" };
const OPERATOR = /&&|\|\||[\d&]?>[>&]?|<<<|<<-?|[;\n|<&]/y;
const BLANK = /[^\S\n]+|\\\r?\n|#.*/y;
const OPENS = /^(if|for|while|until|case)$/;
const CLOSES = /^(fi|done|esac)$/;
/** A command follows each of these. */
const LEADS = /^(if|then|elif|else|while|until|do|!|[^(]*\))$/;
const IS_CONDITION = /^(\[\[?|test|command|which|!)$/;
const REDIRECTS = /[<>]/;

function matchAt(pattern: RegExp, text: string, index: number): string | undefined {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0];
}

function endOfWord(script: string, start: number): number {
  const open: string[] = [];
  for (let index = start; index < script.length; index++) {
    const [previous, character] = [script.charAt(index - 1), script.charAt(index)];
    const closer = open.at(-1);
    if (character === closer) open.pop();
    else if (closer === "'") continue;
    else if (character === "\\") index++;
    else if (closer === '"' && previous + character !== "$(") continue;
    else if (CLOSERS[character]) open.push(CLOSERS[character]);
    else if (character === "#" && /\s/.test(previous)) index += `${matchAt(BLANK, script, index)}`.length - 1;
    else if (!closer && /[\s;&|<>]/.test(character)) return index;
  }
  return script.length;
}

/** The lines of a here-document belong to the line break before them. */
function tokensOf(script: string): Token[] {
  const tokens: Token[] = [];
  let delimiter: string | undefined;
  for (let start = 0; start < script.length; ) {
    const blank = matchAt(BLANK, script, start);
    const operator = matchAt(OPERATOR, script, start);
    let end = (blank ?? operator) ? start + `${blank ?? operator}`.length : endOfWord(script, start);
    const text = script.slice(start, end);
    if (text === "\n" && delimiter) {
      const lines = script.slice(end).split("\n");
      start += lines.slice(0, lines.findIndex((line) => line.trim() === delimiter) + 1).join("\n").length + 1;
      [end, delimiter] = [start + 1, undefined];
    } else if (!blank && /^<<-?$/.test(`${tokens.at(-1)?.text}`)) delimiter = unquote(text);
    if (!blank) tokens.push({ text, start, end, isOperator: Boolean(operator) });
    start = end;
  }
  return tokens;
}

/** `test a || test b` guards what follows it, and `test a || make` does not. */
function isGuard(tokens: Token[]): boolean {
  const last = tokens.findLastIndex(({ text }) => text === "||") + 1;
  return [tokens[0], tokens[last]].every((token) => IS_CONDITION.test(`${token?.text}`));
}

/** The test in `test a && b`, and what it guards. */
export function splitGuard(step: string): [guard: string, rest: string] | undefined {
  const tokens = tokensOf(step);
  const and = tokens.find(({ text }) => text === "&&");
  const isPlain = and && isGuard(tokens) && !tokens.some(({ text }) => text === "||");
  return isPlain ? [step.slice(0, and.start).trim(), step.slice(and.end)] : undefined;
}

/** Splits at `&&`, `;` and line breaks, but not inside a loop or a condition, nor after a test that guards the rest. */
export function splitScript(script: string): Step[] {
  const steps: Step[] = [];
  let tokens: Token[] = [];
  let [depth, isFirst] = [0, true];
  function close(end: number): void {
    const [first] = tokens;
    if (!first) return;
    const text = script.slice(first.start, end).trim();
    const stop = tokens.findIndex(({ isOperator }) => isOperator);
    const words = tokens.slice(0, stop < 0 ? undefined : stop).map((token) => token.text);
    steps.push({ text, words: OPENS.test(first.text) ? [text] : words });
    tokens = [];
  }
  for (const token of tokensOf(script)) {
    const { text, isOperator } = token;
    const last = tokens.at(-1);
    if (isFirst) depth += Number(OPENS.test(text)) - Number(CLOSES.test(text));
    isFirst = isOperator ? !REDIRECTS.test(text) : isFirst && LEADS.test(text);
    const goesOn = text === "&&" ? isGuard(tokens) : /^(\|\|?|&&)$/.test(`${last?.text}`);
    if (depth > 0 || goesOn || !/^(&&|;|\n)$/.test(text)) tokens.push(token);
    else close(tokens.some((one) => /^<<-?$/.test(one.text)) ? token.start : (last?.end ?? 0));
  }
  close(tokens.at(-1)?.end ?? 0);
  return steps;
}

/** The words of every simple command in a script: in pipes, loops, groups and substitutions too. */
export function commandsIn(script: string): string[][] {
  const commands: string[][] = [[]];
  const nested: string[][] = [];
  let isTarget = false;
  for (const { text, isOperator } of tokensOf(script)) {
    const words = commands.at(-1) ?? [];
    const group = /^[({](.*)[)}]$/s.exec(text);
    const inner = group ?? (text.startsWith("'") ? null : (/\$\((?!\()(.*)\)/s.exec(text) ?? /`(.*)`/s.exec(text)));
    if (inner) nested.push(...commandsIn(`${inner[1]}`));
    if (isOperator && !REDIRECTS.test(text)) commands.push([]);
    else if (!isOperator && !isTarget && !group && (words.length > 0 || !LEADS.test(text))) words.push(text);
    isTarget = isOperator && REDIRECTS.test(text);
  }
  return [...commands.filter(([first]) => first && !OPENS.test(first) && !CLOSES.test(first)), ...nested];
}

/** A loop, a condition or a group, which no variable can be put in front of. */
export const isCompound = (text: string): boolean => /^((if|for|while|until|case|function)\s|(\w+ ?)?\(|\{)/.test(text);

export const isAssignment = (word: string): boolean => /^[A-Za-z_]\w*=/.test(word);

export function unquote(word: string): string {
  return word.replace(/['"\\]/g, "");
}

export function quote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** Quoted only if it has to be. */
export const asWord = (text: string): string => (/^[\w./:,@=+-]+$/.test(text) ? text : quote(text));

const WRAPPER = new RegExp(
  `^(${[
    "env|time|exec|eval|nice|nohup|xargs|timeout|retry|xvfb-run|dbus-run-session|cross-env|c8|nyc|npx|bunx|pnpx|uvx",
    "(pnpm|yarn|npm|bundle|composer|mise) (exec|dlx)|(uv|uv tool|poetry|pdm|pipenv|pipx|coverage) run",
    "php|node|(ba)?sh|python[\\d.]*",
  ].join("|")})( |$)`,
);
const WRAPPER_VALUED =
  /^(-[dpuWX]|--((only-|no-)?group|extra|with|python|package|directory|project|reporter|server-args|source))$/;

/** Where a command's real program stands, after its variables and the programs that only start another. */
export function startOf(written: string[]): number {
  const words = written.map(unquote);
  let [at, isWrapped] = [0, false];
  while (at < words.length) {
    const wrapper = WRAPPER.exec(words.slice(at, at + 3).join(" "))?.[1];
    const isOption = /^(-|\d+[smh]?$)/.test(`${words[at]}`) || WRAPPER_VALUED.test(`${words[at - 1]}`);
    if (isAssignment(`${words[at]}`) || (isWrapped && isOption)) at++;
    else if (wrapper) [at, isWrapped] = [at + wrapper.split(" ").length, true];
    else break;
  }
  return at;
}

/** A command from its real program on, without quotes. */
export const fromProgram = (words: string[]): string[] => words.slice(startOf(words)).map(unquote);

/** A command as a message shows it. */
export const onOneLine = (command: string): string =>
  command
    .trim()
    .replace(/\s*\\\r?\n\s*/g, " ")
    .replace(/(\b(?:do|then|else)|[;&|({])?\s*\n\s*/g, (_, open) => `${open ?? ";"} `);

export const inSubshell = (dir: string, command: string): string => `(cd ${quote(dir)} && ${command})`;

export const inFolder = (dir: string, command: string): string => (dir === "." ? command : inSubshell(dir, command));

/** Removes flags. Those that match `valued` take the next word with them, unless written with `=`. */
export function withoutFlags(words: string[], plain: RegExp, valued: RegExp): string[] {
  return words.filter((word, index) => {
    const [flag = ""] = word.split("=");
    const previous = words[index - 1] ?? "";
    return !plain.test(flag) && !valued.test(flag) && !(valued.test(previous) && !previous.includes("="));
  });
}

/** The folder that a `cd` leads to. Undefined for any other command, and where only a shell could tell. */
export function folderAfter([program, target]: string[], dir: string): string | undefined {
  if (!/^(cd|pushd)$/.test(`${program}`) || !target || /[$`]|^["']?[/~-]/.test(target)) return undefined;
  return posix.join(dir, unquote(target)).replace(/\/$/, "");
}
