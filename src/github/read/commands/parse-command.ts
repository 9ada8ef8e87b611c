import { closest, distance } from "fastest-levenshtein";
import { GATES, statusContext } from "../../../domain/gate.ts";
import { COMMAND_LABELS, COMMANDS, type Command, type CommandName } from "../../../pipeline/commands/index.ts";
import { code } from "../../../text/escape.ts";
import { readBuildOptions } from "./build-options.ts";
import { type CommandLine, commandLines } from "./command-lines.ts";

/** A `mistake` is a reply in Markdown that says what would work. */
type Parsed = { command: Command } | { mistake: string };

const NAMES = Object.keys(COMMANDS) as CommandName[];
const PLAN_NUMBER = /^(?:plan ?)?#?([1-9]\d{0,5})$/;
const DOLLARS = /^(?:(?:us)?\$ ?|usd ?)?(\d{1,6}(?:\.\d{1,2})?)(?: ?(?:\$|usd|dollars?))?$/;
const INTERVAL = /^(?:every )?(\d{1,6}(?:\.\d{1,2})?) ?(m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?)$/;
const MINUTES_IN: Record<string, number> = { m: 1, h: 60, d: 1440 };
// GitHub's schedule ticks no faster.
const SHORTEST_INTERVAL = 5;
const LONGEST_INTERVAL = 7 * 1440;
const COURTESY =
  /\b(?:(?:many )?thanks?(?: you| a lot)?|thx|cheers|lgtm|looks (?:good|great)(?: to me)?|go ahead|please|nice|great)\b|:\+1:|谢谢/gi;
const FINDING_ID = /^[\s:：,]*[`*]*([fｆ][-－][\da-f０-９ａ-ｆ]{4})(?![\p{L}\p{N}])[`*]*/iu;

/** The command in a comment, or null for an ordinary comment. */
export function parseCommand(body: string): Parsed | null {
  const parsed = commandLines(body).map(parseLine);
  if (new Set(parsed.map((each) => JSON.stringify(each))).size <= 1) return parsed[0] ?? null;
  return { mistake: "That comment holds more than one command, so none was run. Post each in a comment of its own." };
}

export function commandOfLabel(name: string): Command | null {
  const label = name.normalize("NFKC").trim().toLowerCase();
  return Object.entries(COMMAND_LABELS).find(([known]) => known === label)?.[1] ?? null;
}

/** Minutes, from 5 minutes to 7 days. Null for `off`, and undefined for anything else. */
function parseInterval(text: string): number | null | undefined {
  const typed = simplified(text);
  if (typed === "off") return null;
  const [, count, unit = ""] = INTERVAL.exec(typed) ?? [];
  const minutes = Math.round(Number(count) * (MINUTES_IN[unit.charAt(0)] ?? 0));
  return minutes >= SHORTEST_INTERVAL && minutes <= LONGEST_INTERVAL ? minutes : undefined;
}

function parseLine({ rest, below }: CommandLine): Parsed {
  const [head = "", word = ""] = /^[\s:：,]*([\p{L}\p{N}_-]*)/u.exec(rest) ?? [];
  const args = rest.slice(head.length);
  if (word === "" && simplified(args) === "") return { command: { name: "help" } };
  const typed = simplified(word || args).replace(/^--/, "");
  const name = NAMES.find((known) => known === typed);
  if (!name) return unknown(typed);
  switch (name) {
    case "plan":
    case "run":
    case "fix":
      return { command: { name, text: textOf(args, below) } };
    case "build": {
      const read = readBuildOptions(textOf(args, ""));
      return "mistake" in read ? read : { command: { name, options: read.options, text: textOf(read.rest, below) } };
    }
    case "revise":
    case "answer":
    case "goal": {
      const text = textOf(args, below);
      return text ? { command: { name, text } } : { mistake: `That needs some text. Write ${usage(name)}.` };
    }
    case "approve":
      return approval(simplified(args), below);
    case "consent":
      return consent(simplified(args), below);
    case "waive":
      return waiver(args, below);
    case "defer":
      return deferral(args);
    case "retry":
      return retry(simplified(args));
    case "loop": {
      const minutes = parseInterval(args);
      if (minutes !== undefined) return { command: { name, minutes } };
      return { mistake: "Write an interval from 5 minutes to 7 days, such as `/dg loop 10m`, or `/dg loop off`." };
    }
    case "discard": {
      const confirmed = simplified(args) === "confirm";
      if (confirmed || simplified(args) === "") return { command: { name, confirmed } };
      return { mistake: "Nothing was discarded. Write `/dg discard`, or `/dg discard confirm` if you are sure." };
    }
    case "budget": {
      const dollars = Number(DOLLARS.exec(simplified(args))?.[1]);
      if (dollars > 0) return { command: { name, dollars } };
      return { mistake: "The budget is a number of dollars above zero, such as `/dg budget 25` or `/dg budget 7.50`." };
    }
    default:
      if (name === "help" || simplified(args) === "") return { command: { name } };
      return { mistake: `Nothing was done. Write ${usage(name)} with nothing after it.` };
  }
}

function approval(args: string, below: string): Parsed {
  const plan = PLAN_NUMBER.exec(args)?.[1];
  if (!hasCondition(below) && (plan || args === "" || args === "plan")) {
    return { command: plan ? { name: "approve", plan: Number(plan) } : { name: "approve" } };
  }
  const options = `Write \`/dg approve\` alone or with the plan's number, or ask for a change with ${usage("revise")}.`;
  return { mistake: `Nothing was approved. ${options}` };
}

function consent(args: string, below: string): Parsed {
  if (/^(no?|deny)$/.test(args)) return { command: { name: "consent", given: false } };
  if (/^(y|yes|allow)$/.test(args) && !hasCondition(below)) return { command: { name: "consent", given: true } };
  return { mistake: "Nothing was allowed. Write `/dg consent yes` or `/dg consent no`, and nothing else." };
}

/** Whatever else is written below a yes could be a condition, which no agent would ever see. */
function hasCondition(below: string): boolean {
  return simplified(below.replace(COURTESY, "")).replace(/[\p{P}\p{S}\p{M}\s]/gu, "") !== "";
}

function waiver(args: string, below: string): Parsed {
  const [head = "", id] = FINDING_ID.exec(args) ?? [];
  const reason = textOf(args.slice(head.length).replace(/^\s+[-–—:](?=\s|$)/, ""), below);
  if (id && reason) return { command: { name: "waive", id: `F${simplified(id).slice(1)}`, reason } };
  return {
    mistake:
      "Nothing was waived. Write the finding's id and a reason, such as `/dg waive F-3a9c The input is trusted`.",
  };
}

function deferral(args: string): Parsed {
  const words = simplified(args).split(" ");
  const decision = (["next", "debt", "ignore"] as const).find((known) => known === words.at(-1));
  const ids = simplified(words.slice(0, -1).join(" "));
  if (decision && ids) return { command: { name: "defer", ids, decision } };
  return {
    mistake:
      "Nothing was deferred. Write the ids, or `all`, and then `next`, `debt` or `ignore`, such as `/dg defer FR-2, FR-5 debt`.",
  };
}

function retry(args: string): Parsed {
  if (args === "") return { command: { name: "retry" } };
  const typed = args.replaceAll("`", "").replace(/^gate ?/, "");
  const gate = GATES.findIndex((each, number) => [`${number}`, each, statusContext(each)].includes(typed));
  if (gate >= 0) return { command: { name: "retry", gate } };
  return { mistake: "Nothing was done. Write `/dg retry` alone or with a gate from 0 to 8, such as `/dg retry 4`." };
}

function unknown(typed: string): Parsed {
  const word = typed.slice(0, 40);
  const nearest = closest(word, NAMES) as CommandName;
  const advice =
    distance(word, nearest) <= 2 || word.startsWith(nearest)
      ? `Did you mean ${usage(nearest)}?`
      : `The commands are ${NAMES.map(code).join(", ")}.`;
  return { mistake: `${code(`/dg ${word}`)} is not a command. ${advice}` };
}

function usage(name: CommandName): string {
  return code(`/dg ${name} ${COMMANDS[name].args}`);
}

/** Arguments in one spelling: half-width, lower case, single spaces, and no punctuation around them. */
function simplified(args: string): string {
  const text = args.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
  return text.replace(/^[ :,]+|(?<![ .,;:!?。、])[ .,;:!?。、]+$/g, "");
}

/** Punctuation that belongs to the command goes. The dot of `.gitignore` stays. */
function textOf(args: string, below: string): string {
  const first = args.replace(/^(?:[:：。、，！]|[.,;!?]+(?=\s|$))/, "").trimStart();
  return first ? (first + below).trimEnd() : below.replace(/^\s*\n/, "").trimEnd();
}
