import { closest } from "fastest-levenshtein";
import type { BuildOptions } from "../../domain/flow.ts";
import { code } from "../../text/escape.ts";
import { anyText, type Line } from "./arguments.ts";

/** One takes a value if it has `choices`, or names its `value`. */
export interface Option {
  flag: string;
  key: keyof BuildOptions | "base";
  choices?: readonly string[];
  value?: string;
  effect: string;
}

/** What every command that starts a change reads. */
export interface Starting {
  text: string;
  base?: string;
}

export const BASE: Option = {
  flag: "base",
  key: "base",
  value: "branch",
  effect: "Start from this branch, and make the pull request to it",
};

// Phones and word processors turn two hyphens into a dash.
const OPTION = /(?<=^|\s)`?(?:[-－]{2}|[—–])([\p{L}\p{N}][\p{L}\p{N}_－-]*)`?[,.]?/u;
const CHOICE = /^(?:\s*[=＝]\s*|\s+)["'`]?([\p{L}\p{N}]+)["'`]?[,.]?/u;
const NAME = /^(?:\s*[=＝]\s*|\s+)(?![-—–])["'`“‘]?([^\s"'`“”‘’]+?)["'`”’]?[,.:;。，]?(?=\s|$)/u;

const folded = (text: string): string => text.normalize("NFKC").toLowerCase().replaceAll("_", "-");

/** The value of an option, as help shows it. */
export const valueSyntax = ({ choices, value }: Option): string | undefined => choices?.join("|") ?? value;

/** Takes the options out of a command's first line. If `strict`, its text cannot begin with any other. */
export function readOptions(
  line: Line,
  known: Option[],
  strict = false,
): (Starting & { options: BuildOptions }) | string {
  const values: Record<string, unknown> = {};
  const kept: string[] = [];
  let rest = anyText({ rest: line.rest, below: "" }).text;
  let before = "";
  for (let found = OPTION.exec(rest); found; found = OPTION.exec(rest)) {
    const typed = folded(`${found[1]}`);
    const option = known.find(({ flag }) => flag === typed);
    before += rest.slice(0, found.index);
    rest = rest.slice(found.index + found[0].length);
    const hasBegun = `${kept.join("")}${before}`.trim() !== "";
    if (!option && strict && !hasBegun) return unknownOption(typed, known);
    // The text may well speak of options of its own, and one in backticks by itself takes no value.
    if (!option || (option.value && /`[,.]?$/.test(found[0]) && (hasBegun || !strict))) {
      before += found[0];
      continue;
    }
    kept.push(before);
    before = "";
    const [given = "", value = ""] = (valueSyntax(option) && (option.choices ? CHOICE : NAME).exec(rest)) || [];
    const mistake = mistakeIn(option, value, values[option.key]);
    if (mistake) return `Nothing was started. \`--${option.flag}\` takes ${mistake}.`;
    values[option.key] = option.choices ? folded(value) : value || true;
    rest = rest.slice(given.length);
  }
  const text = [...kept, before + rest].flatMap((part) => part.trim() || []).join(" ");
  const { base, ...options } = values;
  return { options, ...(base ? { base: `${base}` } : {}), ...anyText({ rest: text, below: line.below }) };
}

/** What the option takes, if it was given something else. */
function mistakeIn({ choices, value: name }: Option, value: string, earlier: unknown): string | undefined {
  if (choices) return choices.includes(folded(value)) ? undefined : choices.map(code).join(" or ");
  if (name && !value) return `the name of a ${name}. To speak of it in the text, put it in backticks`;
  return name && earlier && earlier !== value ? `one ${name}, and was given two` : undefined;
}

function unknownOption(typed: string, known: Option[]): string {
  const flags = known.map(({ flag }) => flag);
  const word = typed.slice(0, 40);
  return `Nothing was started. ${code(`--${word}`)} is not an option. Did you mean \`--${closest(word, flags)}\`?`;
}

/** The part of a definition that reads a text and a base. */
export const TEXT_AND_BASE = {
  syntax: "[--base <branch>] [text]",
  options: [BASE],
  read(line: Line): Starting | string {
    const read = readOptions(line, [BASE]);
    if (typeof read === "string") return read;
    const { options, ...starting } = read;
    return starting;
  },
};
