import type { Attempt } from "../run/attempts.ts";
import type { RunRecord } from "../run/record.ts";
import type { CoveredRequirement } from "../run/requirements.ts";
import type { Step } from "../run/steps.ts";
import { html, type Markup } from "./markup.ts";

export type Standing =
  | Step["state"]
  | Attempt["result"]
  | CoveredRequirement["status"]
  | RunRecord["status"]
  | RunRecord["quality"][number]["status"];
type Tone = "good" | "bad" | "warn" | "busy" | "idle";

const TONES: Record<Exclude<Tone, "idle">, Standing[]> = {
  good: ["passed", "proven", "ready", "done", "merged"],
  bad: ["failed", "rejected", "missing", "stopped", "died"],
  warn: ["waiting", "asked", "paused", "attested", "deferred", "waived"],
  busy: ["running", "partial", "queued", "continued"],
};

const WORDS: Partial<Record<Standing, string>> = {
  unchecked: "not checked",
  skipped: "not checked",
  partial: "in part",
  "not-run": "not run",
};

/** Each tone has a shape too, so that nothing is told by colour alone. */
const SHAPES: Record<Tone, string> = {
  good: "M4.8 8.3l2.2 2.2 4.2-4.6",
  bad: "M5.5 5.5l5 5m0-5l-5 5",
  warn: "M8 4.5v4.2M8 11.4v.1",
  busy: "M8 4.5V8l2.4 1.6",
  idle: "M5.5 8h5",
};

export function toneOf(standing: Standing): Tone {
  return (Object.keys(TONES) as (keyof typeof TONES)[]).find((tone) => TONES[tone].includes(standing)) ?? "idle";
}

export function wordFor(standing: Standing): string {
  return WORDS[standing] ?? standing;
}

export function icon(standing: Standing): Markup {
  const tone = toneOf(standing);
  return html`<svg class="icon ${tone}" viewBox="0 0 16 16" aria-hidden="true"><circle cx="8" cy="8" r="7.3"/><path d="${SHAPES[tone]}"/></svg>`;
}

export function badge(standing: Standing): Markup {
  return html`<span class="badge ${toneOf(standing)}">${icon(standing)}${wordFor(standing)}</span>`;
}

/** The page's policy allows no style attribute, so sizes are SVG's. */
export function meter(part: number, whole: number, tone: Tone): Markup {
  return html`<svg class="meter ${tone}" aria-hidden="true"><rect width="${percent(Math.min(part, whole), whole)}" height="100%"/></svg>`;
}

export function percent(part: number, whole: number): string {
  return `${whole > 0 ? Number(((100 * part) / whole).toFixed(2)) : 0}%`;
}

/** `45 s`, `3 min 20 s`, `2 h 5 min` */
export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  const parts = minutes < 60 ? { min: minutes, s: seconds % 60 } : { h: Math.floor(minutes / 60), min: minutes % 60 };
  const shown = Object.entries(parts).flatMap(([unit, amount]) => (amount > 0 ? `${amount} ${unit}` : []));
  return shown.join(" ") || "0 s";
}

export function role({ gate, expert, person }: Step): string {
  if (!gate) return expert ?? (person ? "a person" : "code");
  return `gate ${gate.split("-", 1)[0]} · ${expert ?? "code"}`;
}
