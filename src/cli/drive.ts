import { giveOrder } from "../coordinator/orders.ts";
import type { Run } from "../coordinator/run.ts";
import type { Command } from "../domain/command.ts";
import { Problem } from "../domain/problem.ts";
import type { State, Wait } from "../pipeline/state.ts";
import { refusalReply } from "../report/replies.ts";
import { nextCommands } from "../report/summary.ts";
import { coverageLines, statusLines, waitLines } from "../report/terminal.ts";
import { ENDINGS, type Ending } from "./endings.ts";
import { type Local, orderFor, runJobs } from "./local.ts";
import type { Terminal } from "./terminal.ts";

export const EXIT = { done: 0, needsYou: 1, usage: 2 };

export async function give({ host }: Local, run: Run, command: Command): Promise<void> {
  const answer = await giveOrder(host, run, orderFor(command));
  if (answer !== "done" && answer !== "duplicate")
    throw new Problem("usage", refusalReply(answer, run.state, "dg"), "");
}

/** Takes a run as far as it can go, asking at the terminal when there is one. Returns the exit code. */
export async function drive(local: Local, run: Run, ending: Ending | undefined): Promise<number> {
  const { terminal } = local;
  for (;;) {
    await runJobs(local, run);
    const { state } = run;
    if (state.end) {
      terminal.print(`${state.end.note}.`);
      return EXIT.done;
    }
    if (!state.wait) break;
    terminal.print("", ...waitLines(state, state.wait), "");
    const command = terminal.interactive ? await prompt(terminal, state, state.wait) : null;
    if (!command) {
      terminal.print(
        `Next: ${nextCommands(state)
          .map((next) => `dg ${next}`)
          .join(" or ")}`,
      );
      return state.wait.kind === "approval" && state.waitsForApproval ? EXIT.done : EXIT.needsYou;
    }
    await give(local, run, command);
  }
  if (run.state.ready) return finish(local, run, ending);
  terminal.print(...statusLines(run.state), "If no other dg is working on it, dg retry carries on.");
  return EXIT.needsYou;
}

export async function finish({ terminal, user }: Local, run: Run, given: Ending | undefined): Promise<number> {
  // Recording nothing still notices a branch that has moved since it was judged.
  await run.record(() => []);
  const { state } = run;
  if (!state.ready || state.end?.outcome === "cancelled") {
    throw new Problem("usage", `Run ${state.run} has not passed its gates.`, "dg status shows where it stands.");
  }
  terminal.print("", ...coverageLines(state), "");
  const ending = given ?? (await choose(terminal));
  if (!ending) return EXIT.done;
  const note = await ENDINGS[ending].act(user, state);
  terminal.print(note);
  // A kept branch can still be merged or opened later.
  if (ending !== "keep")
    await run.record((now) => (now.end ? [] : [{ type: "run.ended", outcome: "done", note: note.replace(/\.$/, "") }]));
  return EXIT.done;
}

async function choose(terminal: Terminal): Promise<Ending | undefined> {
  const names = Object.keys(ENDINGS) as Ending[];
  terminal.print(...names.map((name, index) => `  ${index + 1}. ${ENDINGS[name].label.padEnd(20)} dg finish ${name}`));
  while (terminal.interactive) {
    const answer = (await terminal.ask("Which? [3] ")).toLowerCase();
    const chosen = answer === "" ? "keep" : names.find((name, index) => answer === name || answer === `${index + 1}`);
    if (chosen) return chosen;
  }
  return undefined;
}

async function prompt(terminal: Terminal, { proposal }: State, wait: Wait): Promise<Command | null> {
  if (wait.kind === "stop") return null;
  if (wait.kind === "question") {
    const text = await terminal.ask("Your answer (Enter to decide later): ");
    return text ? { name: "answer", text } : null;
  }
  const text = await terminal.ask("Approve? y, n, or what to change: ");
  if (/^(y|yes|approve)$/i.test(text)) return { name: "approve", plan: proposal?.number };
  return /^(n|no|)$/i.test(text) ? null : { name: "revise", text };
}
