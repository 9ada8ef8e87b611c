import { type BuildOptions, HITL_LEVELS, ROLES, STAGES } from "../../domain/flow.ts";
import type { Line } from "./arguments.ts";
import type { Definition } from "./definition.ts";
import { BASE, type Option, readOptions, type Starting } from "./options.ts";

const OPTIONS: Option[] = [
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
  BASE,
];

export const build: Definition<Starting & { options: BuildOptions }> = {
  syntax: "[options] [text]",
  help: "Take an idea to a running product, even in an empty repository",
  options: OPTIONS,
  read,
  flow: "idea",
  cli: { argument: ["[idea...]", "what you want built"], verbatim: true },
};

function read(line: Line): (Starting & { options: BuildOptions }) | string {
  const given = readOptions(line, OPTIONS, true);
  return typeof given === "string" ? given : (conflictIn(given.options) ?? given);
}

function conflictIn({ quick, hitlLevel, skipDeploy, roles, continueFrom }: BuildOptions): string | null {
  const pair =
    (quick && hitlLevel && hitlLevel !== "off" && `\`--quick\` and \`--hitl-level ${hitlLevel}\``) ||
    (continueFrom === "deployment" &&
      (skipDeploy || roles === "core") &&
      `\`--continue-from deployment\` and \`${skipDeploy ? "--skip-deploy" : "--roles core"}\``);
  return pair ? `Nothing was started. ${pair} ask for opposite things.` : null;
}
