import { count, dollars } from "../../text/wording.ts";
import type { Attempt } from "../run/attempts.ts";
import type { RunRecord } from "../run/record.ts";
import type { Step } from "../run/steps.ts";
import { badge, duration, role, toneOf } from "./marks.ts";
import { anchor, type Content, card, html, link, list, type Markup, prose, row } from "./markup.ts";

/** A step with more attempts than this shows none of them open. */
const FEW = 6;

export function verdictsCard({ steps, attempts, tasks }: RunRecord): Markup {
  const titles = new Map(tasks.map(({ id, title }) => [id, title]));
  const rows = steps.map((step) => stepRow(step, attempts, titles));
  return card("verdicts", "Verdicts", "Open a step for each attempt and its evidence.", rows);
}

function stepRow(step: Step, all: Attempt[], titles: Map<string, string>): Markup {
  const attempts = all.filter((attempt) => attempt.step === step.name);
  const rejected = attempts.filter(({ result }) => result === "rejected").length;
  const tally =
    attempts.length > 1 && `${count(attempts.length, "attempt")}${rejected ? `, ${rejected} rejected` : ""}`;
  const head = html`${badge(step.state)} <span class="name"><b>${step.name}</b> <small>${role(step)}</small></span>
    <span class="text">${prose(step.summary)}</span> <small class="aside">${tally}</small>`;
  const areFew = attempts.length <= FEW;
  const rows = attempts.map((attempt) => attemptRow(attempt, step, titles, areFew && attempt === attempts.at(-1)));
  return row(head, rows, toneOf(step.state) === "bad" && areFew, anchor("step", step.name));
}

function attemptRow(attempt: Attempt, step: Step, titles: Map<string, string>, open: boolean): Markup {
  const { id, tasks, result, summary, subject, reasons, evidence, startedAt, endedAt, jobUrl } = attempt;
  const time = startedAt && endedAt && `${duration(Date.parse(endedAt) - Date.parse(startedAt))} · `;
  const head = html`${badge(result)} <span class="name"><b>${tasks.join(", ")}</b> <small>attempt ${id.split(".").at(-1)}</small></span>
    <span class="text">${prose(summary)}</span> <small class="aside">${endedAt && [time, dollars(attempt.dollars)]}</small>`;
  const about: [string, Content][] = [
    ["Reasons", reasons.length > 0 && reasons.map((reason) => html`<pre>${reason}</pre>`)],
    ["By", attempt.expert !== step.expert && attempt.expert],
    ["For", list(tasks.map((task) => `${task} ${titles.get(task) ?? ""}`))],
    ...evidence.map(({ heading, items }): [string, Content] => [heading, list(items.map(prose))]),
    ["Judged", subject && html`<code>${subject}</code>`],
    ["Job", link(jobUrl, `The log of ${id}`)],
  ];
  const entries = about.flatMap(([term, value]) => (value ? html`<dt>${term}</dt><dd>${value}</dd>` : []));
  return row(head, [entries.length > 0 && html`<dl>${entries}</dl>`], open, anchor("attempt", id));
}
