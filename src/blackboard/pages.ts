import type { Entry, EventOf } from "../domain/events.ts";
import { BLACKBOARD, FOLDERS } from "../domain/folders.ts";
import { type Gate, gateNumber, type Signal } from "../domain/gate.ts";
import { hashOf } from "../pipeline/approval.ts";
import { flowNamed, stepNamed } from "../pipeline/flows.ts";
import { gateRows } from "../pipeline/gates.ts";
import { Graph } from "../pipeline/graph.ts";
import type { State } from "../pipeline/state.ts";
import { costLine, headline } from "../report/summary.ts";
import { code, inline, table } from "../report/text.ts";

/** The pages that belong to no expert. They are views of the log, and nothing reads them back. */
export function sharedPages(state: State, entries: Entry[]): Record<string, string> {
  const happenings = happeningsOf(state, entries);
  const generations = happenings.filter(({ generation }) => generation);
  return {
    ".dev-genius/GENESIS.md": page(
      "Generations",
      generations.map(({ at, text }, index) => `- **gen-${index + 1}** ${at}: ${text}`).join("\n"),
    ),
    [`${BLACKBOARD}/inbox.md`]: page(
      "Inbox",
      happenings.map(({ at, kind, text }) => `- ${at} **${kind}** ${text}`).join("\n"),
    ),
    [`${BLACKBOARD}/MASTER-INDEX.md`]: masterIndex(state),
  };
}

export function page(title: string, ...sections: (string | false | undefined)[]): string {
  return `${[`# ${title}`, ...sections.filter(Boolean)].join("\n\n")}\n`;
}

function masterIndex(state: State): string {
  const done = new Graph(state).doneTasks();
  const tasks = state.plan?.tasks ?? [];
  const gates = gateRows(state).map(({ gate, state: standing, summary, unit }) => {
    const { folder, index } = FOLDERS[gate];
    return [unit?.latest ? `[${gate}](${folder}/${index})` : gate, standing, inline(summary)];
  });
  const taskRows = tasks.map(({ id, title }) => [id, inline(title), done.has(id) ? "done" : "to do"]);
  return page(
    `Run ${state.run}: ${inline(state.request.title)}`,
    `${headline(state)}. ${costLine(state)}.`,
    `Base ${code(state.base.sha)}, head ${code(state.head)}, spec hash ${code(hashOf(state.request))}.`,
    table(["Gate", "State", "Result"], gates),
    tasks.length > 0 && `${done.size} of ${tasks.length} tasks done.\n\n${table(["Task", "Title", "State"], taskRows)}`,
  );
}

interface Happening {
  at: string;
  kind: string;
  text: string;
  generation?: boolean;
}

const NAMED_SIGNALS: Signal[] = ["BLOCKER", "ARCH_CONFLICT", "SCOPE_EXPANSION"];

function happeningsOf(state: State, entries: Entry[]): Happening[] {
  const flow = flowNamed(state.flow);
  const gates = new Map<string, Gate | undefined>();
  const batches = new Map<string, string[]>();
  let looping = false;
  return entries.flatMap((entry): Happening[] => {
    const note = (text: string, kind = "STATE_UPDATE", generation = false): Happening[] => [
      { at: entry.at, kind, text: inline(text, 400), generation },
    ];
    switch (entry.type) {
      case "run.started":
        return note(`${entry.by} started the ${entry.flow} flow`);
      case "batch.opened":
        batches.set(entry.batch, entry.tasks);
        return [];
      case "batch.finished": {
        const text = `${batches.get(entry.batch)?.join(", ")} done. Checkpoint ${entry.head.slice(0, 10)}. ${entry.drift.join(" ") || "No drift."}`;
        return [
          ...note(text, "TASK_COMPLETE"),
          ...(looping ? note(`Batch ${entry.batch} is done`, "LOOP_PROGRESS") : []),
        ];
      }
      case "step.assigned":
        gates.set(entry.attempt, stepNamed(flow, entry.step).gate);
        return looping && entry.opensRound ? note(`A round begins with ${entry.unit}`, "LOOP_TRIGGER") : [];
      case "step.finished": {
        const gate = gates.get(entry.attempt);
        const { outcome } = entry;
        if (outcome.kind === "continue") return note(`${entry.attempt} continues in a new job`);
        if (outcome.kind !== "verdict")
          return outcome.kind === "question" ? note(`${entry.attempt}: NEEDS_CONTEXT`) : [];
        const { passed, summary } = outcome.verdict;
        const judged = gate ? `Gate ${gateNumber(gate)} ${passed ? "passed" : "rejected"}` : "Ended";
        // The expert's own page shows only its latest attempt.
        const why = outcome.verdict.passed ? "" : `. ${outcome.verdict.reasons[0]?.split("\n", 1)[0] ?? ""}`;
        return note(`${judged} ${entry.attempt} (${expertStatus(entry)}): ${summary}${why}`, "STATE_UPDATE", passed);
      }
      case "step.excused":
        return note(`${entry.unit}: ${entry.summary}`, "STATE_UPDATE", true);
      case "step.retried":
        return note(`${entry.unit} is tried again`);
      case "steps.reopened": {
        const signal = entry.from?.signal;
        const kind = NAMED_SIGNALS.find((named) => named === signal) ?? (signal ? "LOOP_TRIGGER" : "STATE_UPDATE");
        const stale = entry.stale.length > 0 ? ` STALE: ${entry.stale.join(", ")}.` : "";
        return note(
          `Back${entry.targets.length > 0 ? ` to ${entry.targets.join(", ")}` : ""}: ${entry.why}.${stale}`,
          kind,
          true,
        );
      }
      case "step.died":
        return note(`The job for ${entry.attempt} ended without a result`);
      case "plan.approved":
        return note(`Plan ${entry.number} ${entry.order ? `approved by ${entry.order.by}` : "taken without waiting"}`);
      case "question.asked":
        return note(`Question: ${entry.question}`, "BLOCKER");
      case "question.answered":
        return note(`${entry.by} answered: ${entry.text}`);
      case "finding.waived":
        return note(`${entry.order.by} waived ${entry.id}: ${entry.reason}`);
      case "goal.set":
        looping = true;
        return note(`${entry.by} set the goal: ${entry.text}`, "LOOP_TRIGGER");
      case "loop.set":
        looping = entry.minutes !== null;
        return note(`${entry.by} set the loop ${entry.minutes ? `to ${entry.minutes} minutes` : "off"}`);
      case "head.moved":
        return note(`Somebody moved the work branch to ${entry.head.slice(0, 10)}`);
      case "run.stopped":
        return note(entry.message, "BLOCKER");
      case "run.paused":
      case "run.resumed":
        return note(`${entry.by} ${entry.type.slice("run.".length)} the run`);
      case "run.ready":
        return note("Every gate has passed", looping ? "LOOP_COMPLETE" : "STATE_UPDATE");
      case "run.ended":
        return note(entry.note);
      default:
        return [];
    }
  });
}

/** How the expert itself ended, whatever the gate then made of it. */
function expertStatus({ blocked, remarks }: EventOf<"step.finished">): string {
  if (blocked) return "BLOCKED";
  if (!remarks) return "by code";
  return remarks.concerns.length > 0 ? "DONE_WITH_CONCERNS" : "DONE";
}
