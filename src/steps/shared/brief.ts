import { posix } from "node:path";
import { dump } from "js-yaml";
import type { OutputOf } from "../../domain/outputs.ts";
import { criteriaOf, type Plan, type Task } from "../../domain/plan.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import { remarksOf } from "../../report/plan.ts";
import type { StepContext } from "../step.ts";

/** A tag and its content. Empty content leaves the section out; anything but text is written as YAML. */
export type Section = [tag: string, content: unknown];

const SYMLINK_MODE = "120000";
const GUIDANCE_CHARS = 8_000;

export function writeBrief(sections: Section[]): string {
  return sections
    .filter(([, content]) => (Array.isArray(content) ? content.length > 0 : content))
    .map(([tag, content]) => {
      const text = typeof content === "string" ? content : dump(JSON.parse(JSON.stringify(content)), { lineWidth: -1 });
      // The content cannot end its own section and pose as the next.
      return `<${tag}>\n${text.trimEnd().replaceAll(`</${tag}>`, `<\\/${tag}>`)}\n</${tag}>`;
    })
    .join("\n\n");
}

/** Everything that people have said about what they want. Requirements are quoted from it. */
export function requestText({ request, answers, revisions, goal, feedback }: State): string {
  return [
    request.title,
    request.body,
    ...request.notes.map(({ by, text }) => `${by} adds:\n${text}`),
    ...answers.map(({ by, question, text }) => `Asked: ${question}\n${by} answers: ${text}`),
    ...revisions.map(({ by, text }) => `${by} revises:\n${text}`),
    ...feedback
      .filter(({ kind }) => kind !== "ci")
      .map(({ title, text }) => `On the pull request (${title}):\n${text}`),
    goal && `${goal.by} sets the goal:\n${goal.text}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function planOf(state: State): Plan {
  if (!state.plan) throw new Error("The step needs a plan, and the run has none");
  return state.plan;
}

/** The unit's tasks, with the criteria that still count; all of them for a step that covers the run. */
export function tasksOf({ state, unit }: Pick<StepContext, "state" | "unit">): Task[] {
  const plan = planOf(state);
  const own = plan.tasks.filter((task) => unit.tasks.length === 0 || unit.tasks.includes(task.id));
  return own.map((task) => ({ ...task, criteria: criteriaOf(plan, task) }));
}

/** The accepted work for these tasks, earliest first. */
export function worksOf(state: State, tasks: Task[]): OutputOf<"work">[] {
  return accepted(state, "work").filter((work) => tasks.some(({ id }) => id === work.task));
}

export function requirementsFor(state: State, tasks: Task[]): unknown[] {
  const ids = new Set(tasks.flatMap((task) => task.criteria.map(({ requirement }) => requirement)));
  const wanted = planOf(state).requirements.filter(({ id }) => ids.has(id));
  return wanted.map(({ id, text, status }) => ({ id, text, before: status }));
}

/** The part of the architecture that concerns these tasks. */
export function architectureFor({ architecture }: State, tasks: Task[]): Section[] {
  const ids = new Set(tasks.flatMap((task) => [task.id, ...task.criteria.map(({ requirement }) => requirement)]));
  const decisions = architecture?.decisions.filter(({ tracesTo }) => tracesTo.some((id) => ids.has(id)));
  return [
    ["architect_notes", architecture?.responses.filter(({ task }) => ids.has(task))],
    ["contracts", architecture?.contracts.filter((contract) => contract.tasks.some((id) => ids.has(id)))],
    ["decisions", decisions?.map(({ title, chosen, consequences }) => ({ title, chosen, consequences }))],
  ];
}

/** Cuts at the end of a line where there is one. */
export function cutAtLine(text: string, max: number): string {
  if (text.length <= max) return text;
  const lineEnd = text.lastIndexOf("\n", max);
  const end = lineEnd > max / 2 ? lineEnd : max;
  return `${text.slice(0, end)}\n[${text.length - end} more characters left out]`;
}

/** A test's failure, less the runner's own stack frames and the job's temporary folders. */
export function gist(message: string, max: number): string {
  const lines = message
    .slice(0, max * 20)
    .split("\n")
    .filter((line) => !/^\s*at .*(node_modules|node:|<anonymous>\)$)/.test(line));
  return cutAtLine(
    lines.join("\n").replace(/(?<![\w/.-])(file:\/\/)?\/\S{0,300}?\/(bench-\w+\/tree|desk-\w+)\//g, ""),
    max,
  );
}

/** What every brief ends with: the repository's own guidance, what people answered, and what went wrong last time. */
export async function closingSections({ repository, state, unit, settings, events }: StepContext): Promise<Section[]> {
  const files = await repository.files(state.base.sha);
  const read = async (path: string): Promise<string | null> => {
    const text = files.has(path) ? await repository.read(state.base.sha, path) : null;
    // One of the two is often a link to the other, and git stores a link as its target's path.
    return text && files.get(path)?.mode === SYMLINK_MODE
      ? repository.read(state.base.sha, posix.normalize(text))
      : text;
  };
  const guidance = (await read("AGENTS.md")) ?? (await read("CLAUDE.md"));
  const { verdict } = unit;
  const others = { ...state, units: new Map([...state.units].filter(([key]) => key !== unit.key)) };
  return [
    ["repository_guidance", guidance && cutAtLine(guidance, GUIDANCE_CHARS)],
    [
      "from_the_teams_plugins",
      events.flatMap((event) =>
        event.type === "plugin.ran" && event.text ? { plugin: event.plugin, says: event.text } : [],
      ),
    ],
    ["answered_questions", state.answers.map(({ question, text }) => ({ question, answer: text }))],
    [
      "already_told_to_the_maintainer",
      [
        ...remarksOf(others),
        ...accepted(others, "verification").flatMap(({ bugs }) => bugs.map(({ title }) => `Bug: ${title}`)),
      ],
    ],
    ["sent_back_to_you", unit.feedback],
    ["why_your_last_attempt_was_rejected", verdict?.passed === false && verdict.signal === "RETRY" && verdict.reasons],
    [
      "language",
      `Write prose for people in ${settings.language ?? `the language of this title: ${state.request.title}`}`,
    ],
  ];
}
