import { closest, distance } from "fastest-levenshtein";
import { simplified } from "../../../pipeline/commands/arguments.ts";
import { COMMANDS, type Command, gathersFeedback } from "../../../pipeline/commands/index.ts";
import { code } from "../../../text/escape.ts";
import { type CommandLine, commandLines } from "./command-lines.ts";
import type { Trigger } from "./trigger.ts";

/** A `mistake` is a reply in Markdown that says what would work. */
export type Parsed = { command: Command; mistake?: undefined } | { command?: undefined; mistake: string };

const NAMES = Object.keys(COMMANDS) as Command["name"][];

/** The command in a comment, or null for an ordinary comment. */
export function parseCommand(body: string): Parsed | null {
  const parsed = commandLines(body).map(parseLine);
  if (new Set(parsed.map((each) => JSON.stringify(each))).size <= 1) return parsed[0] ?? null;
  return { mistake: "That comment holds more than one command, so none was run. Post each in a comment of its own." };
}

/** What a comment says beside its command. `inThread` adds the text of one that gathers feedback, which is about that thread. */
export function wordsOf(body: string, inThread = false): string {
  const [first] = commandLines(body);
  if (!first) return body;
  const { command } = parseLine(first);
  return first.above + (inThread && command && gathersFeedback(command) && "text" in command ? command.text : "");
}

export function commandOfLabel(typed: string): Command | null {
  const name = NAMES.find((known) => COMMANDS[known].label?.name === typed.normalize("NFKC").trim().toLowerCase());
  return (name && parseLine({ rest: name, below: "" }).command) ?? null;
}

export function parseTrigger({ via }: Trigger): Parsed | null {
  if ("comment" in via) return parseCommand(via.comment.body);
  const command = commandOfLabel(via.label);
  return command && { command };
}

function parseLine({ rest: line, below }: Omit<CommandLine, "above">): Parsed {
  const [head = "", word = ""] = /^[\s:：,]*([\p{L}\p{N}_-]*)/u.exec(line) ?? [];
  const rest = line.slice(head.length);
  const words = simplified(rest);
  const typed = (word ? simplified(word) : words || "help").replace(/^--/, "");
  const name = NAMES.find((known) => known === typed);
  if (!name) return unknown(typed);
  const usage = usageOf(name);
  const { read = () => (words ? `Nothing was done. Write ${usage} with nothing after it.` : {}) } = COMMANDS[name];
  const args = read({ rest, words, below, usage });
  return typeof args === "string" ? { mistake: args } : { command: { name, ...args } as Command };
}

function unknown(typed: string): Parsed {
  const word = typed.slice(0, 40);
  const nearest = closest(word, NAMES) as Command["name"];
  const advice =
    distance(word, nearest) <= 2 || word.startsWith(nearest)
      ? `Did you mean ${usageOf(nearest)}?`
      : `The commands are ${NAMES.map(code).join(", ")}.`;
  return { mistake: `${code(`/dg ${word}`)} is not a command. ${advice}` };
}

function usageOf(name: Command["name"]): string {
  return code(`/dg ${name} ${COMMANDS[name].syntax ?? ""}`);
}
