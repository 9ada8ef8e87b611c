import type { Entry } from "../domain/events.ts";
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
  const graph = new Graph(state);
  const done = new Set(state.batches.filter((batch) => graph.batchDone(batch)).flatMap((batch) => batch.tasks));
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
  return entries.flatMap((entry): Happening[] => {
    const note = (text: string, kind = "STATE_UPDATE", generation = false): Happening[] => [
      { at: entry.at, kind, text: inline(text, 400), generation },
    ];
    switch (entry.type) {
      case "run.started":
        return note(`${entry.by} started the ${entry.flow} flow`);
      case "step.assigned":
        gates.set(entry.attempt, stepNamed(flow, entry.step).gate);
        return [];
      case "step.finished": {
        const gate = gates.get(entry.attempt);
        if (entry.outcome.kind !== "verdict" || !gate) return [];
        const { passed, summary } = entry.outcome.verdict;
        const text = `Gate ${gateNumber(gate)} ${passed ? "passed" : "rejected"} ${entry.attempt}: ${summary}`;
        return note(text, passed && entry.output?.kind === "work" ? "TASK_COMPLETE" : "STATE_UPDATE", passed);
      }
      case "steps.reopened": {
        const kind = NAMED_SIGNALS.find((signal) => signal === entry.from?.signal) ?? "LOOP_TRIGGER";
        return note(
          `Back to ${(entry.targets.length > 0 ? entry.targets : entry.stale).join(", ")}: ${entry.why}`,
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
      case "run.stopped":
        return note(entry.message, "BLOCKER");
      case "run.resumed":
        return note(`${entry.by} resumed the run`);
      case "run.ended":
        return note(entry.note);
      default:
        return [];
    }
  });
}
