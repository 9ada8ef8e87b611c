import type { Architecture } from "../../domain/outputs/architecture.ts";
import { LEVELS, type Task } from "../../domain/outputs/plan.ts";
import { repeated } from "../../expert/judging/citations.ts";
import { type Judgement, passUnless, type StepResult } from "../../expert/step.ts";

const SIGN_OFF = { lines: 3, characters: 600 };
const DIAGRAM = /^(flowchart|graph|sequenceDiagram|classDiagram|stateDiagram(-v2)?|erDiagram)\b/;
// Mermaid can link, load images and restyle the page.
const ACTIVE_CONTENT = /\/\/|<\s*(img|a)\b|\bimg\s*:|%%\{|\b(click|href|links?)\s+\w+\s*["':]/i;

/** Gate 2. */
export function judgeArchitecture(architecture: Architecture, tasks: Task[]): Judgement {
  const { responses, decisions } = architecture;
  const faults = [
    ...repeated(responses.map(({ task }) => task)).map((id) => `${id} is answered twice.`),
    ...repeated(decisions.map(({ id }) => id)).map((id) => `${id} is used twice.`),
    ...tasks.flatMap((task) => responseFaults(task, architecture).map((fault) => `${task.id}: ${fault}.`)),
    ...decisions.filter(({ options }) => options.length < 2).map(({ id }) => `${id} weighs fewer than two options.`),
    ...decisions
      .filter(({ options, chosen }) => !options.some(({ name }) => name === chosen))
      .map(({ id }) => `${id} chooses something that is not the name of one of its options.`),
  ];
  const tally = LEVELS.map(
    (level) => [responses.filter((response) => response.level === level).length, level] as const,
  );
  const summary = tally.filter(([total]) => total > 0).map((pair) => pair.join(" "));
  return passUnless(faults, `Every task answered: ${summary.join(", ")}`, "The architecture leaves a task unanswered");
}

/** Gate 2 with no architect. */
export function signOff(tasks: Task[]): StepResult {
  const note = "Fits as planned.";
  const responses = tasks.map(({ id }) => ({ task: id, level: "sign-off" as const, note, modules: [] }));
  return {
    output: { kind: "architecture", architecture: { responses, contracts: [], decisions: [] } },
    ending: { kind: "pass", summary: "Signed off by code: one small task, within files that exist" },
  };
}

function responseFaults(task: Task, { responses, contracts, decisions }: Architecture): string[] {
  const response = responses.find((candidate) => candidate.task === task.id);
  if (!response) return ["there is no response"];
  const { level, note, modules, diagram } = response;
  const related = new Set([task.id, ...task.criteria.map(({ requirement }) => requirement)]);
  const tooLong = note.split("\n").length > SIGN_OFF.lines || note.length > SIGN_OFF.characters;
  const checks: [boolean, string][] = [
    [LEVELS.indexOf(level) < LEVELS.indexOf(task.architecture), `it needs a response at level ${task.architecture}`],
    [
      level === "sign-off" && tooLong,
      `a sign-off has at most ${SIGN_OFF.lines} lines and ${SIGN_OFF.characters} characters`,
    ],
    [level !== "sign-off" && modules.length === 0, "the affected modules are not listed"],
    [level === "full" && !diagram, "a full response needs a diagram"],
    [
      diagram !== undefined && !DIAGRAM.test(diagram),
      "the diagram must start with a Mermaid type such as flowchart, with no fence",
    ],
    [ACTIVE_CONTENT.test(diagram ?? ""), "the diagram may hold no URL, link, image or directive"],
    [
      level === "full" && !contracts.some((contract) => contract.tasks.includes(task.id)),
      "a full response needs a contract",
    ],
    [
      level === "full" && !decisions.some(({ tracesTo }) => tracesTo.some((id) => related.has(id))),
      "a full response needs a decision",
    ],
  ];
  return checks.filter(([failed]) => failed).map(([, fault]) => fault);
}
