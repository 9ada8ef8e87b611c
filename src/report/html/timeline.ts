import { count } from "../../text/wording.ts";
import type { Attempt } from "../run/attempts.ts";
import type { RunRecord } from "../run/record.ts";
import { duration, percent, toneOf } from "./marks.ts";
import { anchor, card, html, type Markup } from "./markup.ts";

/** A shorter time with nothing running is left out unmarked. */
const MARKED_IDLE_MS = 60_000;
const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
const MOST_TICKS = 4;
const LANE_HEIGHT = 18;

/** An attempt on the axis of working time, in milliseconds. It is queued from `from` until `began`. */
interface Bar {
  attempt: Attempt;
  from: number;
  began: number;
  to: number;
}

export interface Timeline {
  bars: Bar[];
  idle: { at: number; length: number }[];
  working: number;
}

/** A run may wait days for a person, so the time in which nothing ran is cut out. */
export function timelineOf({ attempts, events }: RunRecord): Timeline {
  const timeline: Timeline = { bars: [], idle: [], working: 0 };
  let skipped = Date.parse(`${attempts[0]?.assignedAt}`);
  for (const attempt of attempts) {
    const ended = attempt.endedAt ?? `${events.at(-1)?.at}`;
    const gap = Date.parse(attempt.assignedAt) - skipped - timeline.working;
    if (gap >= MARKED_IDLE_MS) timeline.idle.push({ at: timeline.working, length: gap });
    skipped += Math.max(0, gap);
    // The clocks of two jobs may disagree.
    const from = Math.max(0, Date.parse(attempt.assignedAt) - skipped);
    const began = Math.max(from, Date.parse(attempt.startedAt ?? ended) - skipped);
    const to = Math.max(began, Date.parse(ended) - skipped);
    timeline.bars.push({ attempt, from, began, to });
    timeline.working = Math.max(timeline.working, to);
  }
  return timeline;
}

export function timelineCard({ steps }: RunRecord, { bars, idle, working }: Timeline): Markup {
  const whole = Math.max(1000, working);
  const ticks = ticksUpTo(whole);
  const rule = (kind: string, at: number): Markup =>
    html`<line class="${kind}" x1="${percent(at, whole)}" x2="${percent(at, whole)}" y2="100%"/>`;
  const rules = [...ticks.map((at) => rule("tick", at)), ...idle.map(({ at }) => rule("pause", at))];
  const rows = steps.map(({ name, state, person }) => {
    const own = bars.filter(({ attempt }) => attempt.step === name);
    const lanes = lanesOf(own);
    const time = own.reduce((sum, { began, to }) => sum + to - began, 0);
    return (
      (own.length > 0 || (state === "pending" && !person)) &&
      html`<tr><th scope="row">${name}</th><td><span class="spoken">${count(own.length, "attempt")}</span>
        <svg height="${Math.max(1, lanes.length) * LANE_HEIGHT + 10}" aria-hidden="true">${rules}
        ${lanes.map((lane, index) => lane.map((each) => bar(each, index, whole)))}</svg></td><td>${own.length > 0 && duration(time)}</td></tr>`
    );
  });
  const waited = idle.reduce((sum, { length }) => sum + length, 0);
  const note = `A bar is an attempt: pale while queued, solid if it passed.${waited > 0 ? ` Dashed lines stand for ${duration(waited)} in which nothing ran.` : ""}`;
  const axis = ticks.map((at) => html`<text x="${percent(at, whole)}" y="12">${duration(at)}</text>`);
  return card(
    "timeline",
    "Timeline",
    note,
    html`<table class="timeline"><thead><tr><th scope="col">Step</th>
      <th scope="col"><span class="spoken">Attempts</span><svg height="16" aria-hidden="true">${axis}</svg></th>
      <th scope="col">Time</th></tr></thead><tbody>${rows}</tbody></table>`,
  );
}

function ticksUpTo(whole: number): number[] {
  const least = whole / 1000 / MOST_TICKS;
  const step = 1000 * (TICK_SECONDS.find((seconds) => seconds >= least) ?? Math.ceil(least / 3600) * 3600);
  // The last label needs room to its right.
  return Array.from({ length: Math.ceil((0.88 * whole) / step) }, (_, index) => index * step);
}

/** Attempts that ran side by side get a lane each. */
function lanesOf(bars: Bar[]): Bar[][] {
  const lanes: Bar[][] = [];
  for (const each of bars) {
    const free = lanes.find((lane) => (lane.at(-1)?.to ?? 0) <= each.from);
    if (free) free.push(each);
    else lanes.push([each]);
  }
  return lanes;
}

function bar({ attempt, from, began, to }: Bar, lane: number, whole: number): Markup {
  const tone = toneOf(attempt.result);
  // A rejection or a step that has just begun must not vanish among hundreds.
  const least = whole / (tone === "good" ? 600 : 150);
  const rect = (kind: string, start: number, length: number): Markup =>
    html`<rect class="${kind}" x="${percent(Math.min(start, whole - length), whole)}" y="${6 + lane * LANE_HEIGHT}" width="${percent(length, whole)}" height="${LANE_HEIGHT - 2}" rx="2"/>`;
  const title = [attempt.step, ...attempt.tasks].join(" ");
  return html`<a class="${tone}" href="#${anchor("attempt", attempt.id)}" tabindex="-1"><title>${title}: ${attempt.result}, ${duration(to - began)}</title>
    ${began > from && rect("queued", from, began - from)}${rect("ran", began, Math.max(least, to - began))}</a>`;
}
