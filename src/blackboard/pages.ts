import type { Entry } from "../domain/events.ts";
import { BLACKBOARD, FOLDERS } from "../domain/folders.ts";
import type { Signal } from "../domain/gate.ts";
import { Graph } from "../pipeline/flows/graph.ts";
import { gateRows } from "../pipeline/gates.ts";
import { hashOf } from "../pipeline/hash.ts";
import type { State } from "../pipeline/state.ts";
import { narrator } from "../report/sections/events.ts";
import { costLine, headline } from "../report/sections/summary.ts";
import { code, inline, table } from "../text/escape.ts";
import { bullets, type Part, paragraphs } from "../text/wording.ts";

/** The pages that belong to no expert. They are views of the log, and nothing reads them back. */
export function sharedPages(state: State, entries: Entry[]): Record<string, string> {
  const happenings = happeningsOf(state, entries);
  const generations = happenings
    .filter(({ generation }) => generation)
    .map(({ at, text }, index) => `**gen-${index + 1}** ${at}: ${text}`);
  const inbox = happenings.map(({ at, kind, text }) => `${at} **${kind}** ${text}`);
  return {
    ".dev-genius/GENESIS.md": page("Generations", bullets(generations)),
    [`${BLACKBOARD}/inbox.md`]: page("Inbox", bullets(inbox)),
    [`${BLACKBOARD}/MASTER-INDEX.md`]: masterIndex(state),
  };
}

export function page(title: string, ...sections: Part[]): string {
  return `${paragraphs(`# ${title}`, ...sections)}\n`;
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
    `Base ${code(state.base.sha)}, head ${code(state.head)}, spec hash ${code(state.spec?.hash ?? hashOf(state.request))}.`,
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
/** How jobs share out the work is of no interest to an expert or a reviewer. */
const UNLISTED: Entry["type"][] = [
  "command.received",
  "batch.opened",
  "step.claimed",
  "step.skipped",
  "post.claimed",
  "post.made",
  "run.published",
];

function happeningsOf(state: State, entries: Entry[]): Happening[] {
  const tell = narrator(state);
  let looping = false;
  return entries.flatMap((entry): Happening[] => {
    const told = tell(entry);
    const note = (kind = "STATE_UPDATE", generation = false, text = told): Happening[] => [
      { at: entry.at, kind, text: inline(text, 400), generation },
    ];
    switch (entry.type) {
      case "batch.finished":
        return [
          ...note("TASK_COMPLETE"),
          ...(looping ? note("LOOP_PROGRESS", false, `Batch ${entry.batch} is done`) : []),
        ];
      case "step.assigned":
        return looping && entry.opensRound ? note("LOOP_TRIGGER", false, `A round begins with ${entry.unit}`) : [];
      case "step.finished":
        return note("STATE_UPDATE", entry.outcome.kind === "verdict" && entry.outcome.verdict.passed);
      case "step.excused":
        return note("STATE_UPDATE", true);
      case "steps.reopened": {
        const signal = entry.from?.signal;
        const kind = signal && NAMED_SIGNALS.includes(signal) ? signal : "LOOP_TRIGGER";
        return note(signal ? kind : "STATE_UPDATE", true);
      }
      case "question.asked":
      case "run.stopped":
        return note("BLOCKER");
      case "goal.set":
        looping = true;
        return note("LOOP_TRIGGER");
      case "loop.set":
        looping = entry.minutes !== null;
        return note();
      case "run.ready":
        return note(looping ? "LOOP_COMPLETE" : "STATE_UPDATE");
      default:
        return UNLISTED.includes(entry.type) ? [] : note();
    }
  });
}
