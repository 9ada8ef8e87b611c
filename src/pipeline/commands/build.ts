import { closest } from "fastest-levenshtein";
import { type BuildOptions, HITL_LEVELS, ROLES, STAGES } from "../../domain/flow.ts";
import { code } from "../../text/escape.ts";
import { anyText, type Line } from "./arguments.ts";
import type { Definition } from "./definition.ts";

/** One with `choices` takes a value. */
const OPTIONS: NonNullable<Definition["options"]> = [
  { flag: "skip-ui", key: "skipUi", effect: "Leave out the UI spec and the Lighthouse check" },
  { flag: "skip-deploy", key: "skipDeploy", effect: "Leave out the deployment files, their report and the deployment" },
  { flag: "quick", key: "quick", effect: "Go straight to the PRD, with no brief, question or confirmation" },
  { flag: "roles", key: "roles", choices: ROLES, effect: "With `core`, only the PM, architect, developers and QA" },
  {
    flag: "hitl-level",
    key: "hitlLevel",
    choices: HITL_LEVELS,
    effect: "`auto` confirms the brief and the design, `interactive` also the PRD and the plan, and `off` asks nothing",
  },
  {
    flag: "continue-from",
    key: "continueFrom",
    choices: STAGES.slice(1),
    effect: "Start at this stage, with the earlier stages' documents from the last build",
  },
];

export const build: Definition<{ text: string; options: BuildOptions }> = {
  syntax: "[options] [text]",
  help: "Take an idea to a running product, even in an empty repository",
  options: OPTIONS,
  read,
  flow: "idea",
  cli: { argument: ["[idea...]", "what you want built"], verbatim: true },
};

// Phones and word processors turn two hyphens into a dash.
const OPTION = /(?<=^|\s)`?(?:[-－]{2}|[—–])([\p{L}\p{N}][\p{L}\p{N}_－-]*)`?[,.]?/u;
const VALUE = /^(?:\s*[=＝]\s*|\s+)["'`]?([\p{L}\p{N}]+)["'`]?[,.]?/u;

const folded = (text: string): string => text.normalize("NFKC").toLowerCase().replaceAll("_", "-");

/** Takes the options out of a command's first line. */
function read(line: Line): { text: string; options: BuildOptions } | string {
  const options: Record<string, unknown> = {};
  const kept: string[] = [];
  let rest = anyText({ rest: line.rest, below: "" }).text;
  for (let found = OPTION.exec(rest); found; found = OPTION.exec(rest)) {
    const typed = folded(`${found[1]}`);
    const option = OPTIONS.find(({ flag }) => flag === typed);
    const text = rest.slice(0, found.index);
    rest = rest.slice(found.index + found[0].length);
    if (!option) {
      // Once the idea has begun, it may well speak of options of its own.
      if (`${kept.join("")}${text}`.trim() === "") return unknownOption(typed);
      kept.push(text, found[0]);
      continue;
    }
    kept.push(text);
    const [given = "", value = ""] = (option.choices && VALUE.exec(rest)) ?? [];
    if (option.choices && !option.choices.includes(folded(value)))
      return `Nothing was started. \`--${option.flag}\` takes ${option.choices.map(code).join(" or ")}.`;
    options[option.key] = option.choices ? folded(value) : true;
    rest = rest.slice(given.length);
  }
  const idea = [...kept, rest].flatMap((part) => part.trim() || []).join(" ");
  return conflictIn(options) ?? { options, ...anyText({ rest: idea, below: line.below }) };
}

function conflictIn({ quick, hitlLevel, skipDeploy, roles, continueFrom }: BuildOptions): string | null {
  const pair =
    (quick && hitlLevel && hitlLevel !== "off" && `\`--quick\` and \`--hitl-level ${hitlLevel}\``) ||
    (continueFrom === "deployment" &&
      (skipDeploy || roles === "core") &&
      `\`--continue-from deployment\` and \`${skipDeploy ? "--skip-deploy" : "--roles core"}\``);
  return pair ? `Nothing was started. ${pair} ask for opposite things.` : null;
}

function unknownOption(typed: string): string {
  const flags = OPTIONS.map(({ flag }) => flag);
  const word = typed.slice(0, 40);
  return `Nothing was started. ${code(`--${word}`)} is not an option. Did you mean \`--${closest(word, flags)}\`?`;
}
