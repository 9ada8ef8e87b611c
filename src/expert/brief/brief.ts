import { dump } from "js-yaml";
import type { StoredImage } from "../../domain/material.ts";
import type { Task } from "../../domain/outputs/plan.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import { remarksOf } from "../../report/sections/plan.ts";
import { noteText } from "../../report/sections/request.ts";
import { paragraphs } from "../../text/wording.ts";
import { planOf } from "../lookups.ts";
import type { StepContext } from "../step.ts";

/** A tag, its content, and images to follow the brief. Empty content leaves the section out; anything but text is written as YAML. */
export type Section = [tag: string, content: unknown, images?: StoredImage[]];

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
  return paragraphs(
    request.title,
    request.body,
    ...request.notes.map(noteText),
    ...answers.map(({ by, question, text }) => `Asked: ${question}\n${by} answers: ${text}`),
    ...revisions.map(({ by, text }) => `${by} revises:\n${text}`),
    ...feedback
      .filter(({ kind }) => kind !== "ci")
      .map(({ title, text }) => `On the pull request (${title}):\n${text}`),
    goal && `${goal.by} sets the goal:\n${goal.text}`,
  );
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

/** What every brief ends with: what people answered, and what went wrong last time. */
export function closingSections({ state, unit, settings, events }: StepContext): Section[] {
  const { verdict } = unit;
  const others = { ...state, units: new Map([...state.units].filter(([key]) => key !== unit.key)) };
  return [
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
      "waived_since_and_may_stay",
      verdict?.passed === false && verdict.findings?.flatMap(({ id }) => (state.waivers.has(id) ? id : [])),
    ],
    [
      "language",
      `Write prose for people in ${settings.language ?? `the language of this title: ${state.request.title}`}`,
    ],
  ];
}
