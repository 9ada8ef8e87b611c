import type { Cost, Entry } from "../../domain/events.ts";
import { groupedBy } from "../../domain/lists.ts";
import { nameOf } from "../../domain/outputs/pages.ts";
import type { QualityResult } from "../../domain/outputs/quality.ts";
import { Graph } from "../../pipeline/flows/graph.ts";
import { type GateRow, gateRows } from "../../pipeline/gates.ts";
import { pullRequestOf, type State } from "../../pipeline/state.ts";
import { attentionOf } from "../sections/attention.ts";
import { deploymentLine } from "../sections/deployment.ts";
import { narrator } from "../sections/events.ts";
import { pluginReports } from "../sections/plugins.ts";
import { qualityOf } from "../sections/quality.ts";
import { headline, nextCommands } from "../sections/summary.ts";
import { waitLines } from "../terminal/lines.ts";
import { type Attempt, attemptsOf } from "./attempts.ts";
import { type Coverage, requirementsOf, standingCoverage } from "./requirements.ts";
import { type Step, stepsOf } from "./steps.ts";

/** Goes up when a field is removed or changes its meaning. */
const VERSION = 1;

/** What `dg report --json` prints, and all that the HTML page is made from. docs/reports.md describes each field. */
export interface RunRecord {
  version: number;
  run: string;
  flow: string;
  pack: string;
  request: { title: string; body: string; issue: number | null; by: string };
  status: "running" | "waiting" | "stopped" | "paused" | "ready" | NonNullable<State["end"]>["outcome"];
  headline: string;
  detail: string[];
  next: string[];
  base: State["base"];
  head: string;
  pullRequest: string | null;
  sandboxed: boolean;
  gates: Pick<GateRow, "gate" | "state" | "summary">[];
  steps: Step[];
  tasks: { id: string; title: string; done: boolean }[];
  attempts: Attempt[];
  coverage: Coverage | null;
  quality: Pick<QualityResult, "check" | "status" | "summary">[];
  pictures: { page: string; before: string | null; after: string | null }[];
  attention: string[];
  toJudge: number;
  reports: { title: string; text: string }[];
  cost: Cost & { cap: Cost; estimated: boolean; byExpert: ExpertCost[] };
  events: { number: number; at: string; type: string; text: string }[];
}

type ExpertCost = Cost & { expert: string | null; attempts: number };

export function recordOf(state: State, entries: Entry[]): RunRecord {
  const { run, flow, request, by, base, head, plan, wait, end, deployment } = state;
  const steps = stepsOf(state, entries);
  const attempts = attemptsOf(state, entries);
  const coverage = standingCoverage(state);
  const gates = gateRows(state);
  const quality = gates.some((row) => row.gate === "5-verify" && row.state === "passed") ? qualityOf(state) : [];
  const done = new Graph(state).doneTasks();
  const tell = narrator(state);
  const { toJudge = [], notes = [] } = coverage
    ? attentionOf(state, coverage, { name: (text) => `\`${text}\``, prose: (text) => text })
    : {};
  const door = state.publisher === "cli" ? "dg" : "/dg";
  return {
    version: VERSION,
    run,
    flow,
    pack: state.definition.pack,
    request: { title: request.title, body: request.body, issue: request.issue?.number ?? null, by },
    status: statusOf(state),
    headline: headline(state),
    detail: end
      ? [end.note, ...(deployment?.end ? [deploymentLine(deployment.end)] : [])]
      : wait
        ? waitLines(state, wait)
        : [],
    next: nextCommands(state).map((command) => `${door} ${command}`),
    base,
    head,
    pullRequest: pullRequestOf(state)?.url ?? null,
    sandboxed: !state.unsandboxed,
    gates: gates.map(({ gate, state: standing, summary }) => ({ gate, state: standing, summary })),
    steps,
    tasks: plan?.tasks.map(({ id, title }) => ({ id, title, done: done.has(id) })) ?? [],
    attempts,
    coverage: steps.some(({ gate }) => gate === "8-finish") ? requirementsOf(state) : null,
    quality: quality.map(({ check, status, summary }) => ({ check, status, summary })),
    pictures: quality.flatMap(({ pictures = [] }) => pictures.map((each) => ({ ...each, page: nameOf(each.page) }))),
    attention: [...toJudge, ...notes],
    toJudge: toJudge.length,
    reports: pluginReports(state),
    cost: { ...state.spent, cap: state.cap, estimated: state.spendEstimated, byExpert: costByExpert(attempts) },
    events: entries.map((entry, index) => ({ number: index + 1, at: entry.at, type: entry.type, text: tell(entry) })),
  };
}

function statusOf({ end, wait, paused, ready }: State): RunRecord["status"] {
  if (end) return end.outcome;
  if (wait) return wait.kind === "stop" ? "stopped" : "waiting";
  if (ready) return "ready";
  return paused ? "paused" : "running";
}

/** The dearest first. Steps that code does alone have no expert. */
function costByExpert(attempts: Attempt[]): ExpertCost[] {
  const costs = [...groupedBy(attempts, ({ expert }) => expert)].map(([expert, own]) => {
    const total = (field: keyof Cost): number => own.reduce((sum, attempt) => sum + attempt[field], 0);
    return { expert, attempts: own.length, dollars: total("dollars"), minutes: total("minutes") };
  });
  return costs.sort((a, b) => b.dollars - a.dollars);
}
