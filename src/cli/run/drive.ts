import { setTimeout as sleep } from "node:timers/promises";
import { giveCommand } from "../../coordinator/commands.ts";
import type { Run } from "../../coordinator/run/run.ts";
import { Problem } from "../../domain/errors/problem.ts";
import type { Command } from "../../pipeline/commands/index.ts";
import { nextRoundAt } from "../../pipeline/decide/starting.ts";
import { changesCode } from "../../pipeline/flows/flows.ts";
import { isIdle, liveUnits, type State, type Wait } from "../../pipeline/state.ts";
import { afterTheEnd, refusalReply, typedCommands } from "../../report/sections/replies.ts";
import { headline } from "../../report/sections/summary.ts";
import { coverageLines, reviewLines, statusLines, waitLines } from "../../report/terminal/lines.ts";
import { EXIT } from "../exit.ts";
import type { Terminal } from "../terminal.ts";
import { ENDINGS, type Ending } from "./endings.ts";
import { givenNow, type Local, runJobs } from "./local.ts";

/** How often a resting loop looks for commands from another terminal. */
const REST_MS = 5_000;

export async function give({ host }: Local, run: Run, command: Command): Promise<void> {
  const answer = await giveCommand(host, run, givenNow(command), { prefix: "dg" });
  if (answer !== "done" && answer !== "duplicate")
    throw new Problem("usage", refusalReply(answer, run.state, "dg"), "");
  await run.flush();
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
    if (!state.wait) {
      if (await rest(local, run)) continue;
      break;
    }
    terminal.print("", ...waitLines(state, state.wait), "");
    const command = terminal.interactive ? await prompt(terminal, state, state.wait) : null;
    if (!command) {
      terminal.print(nextLine(state));
      const planned = state.wait.kind === "documents" || (state.wait.kind === "approval" && state.waitsForApproval);
      return planned ? EXIT.done : EXIT.needsYou;
    }
    await give(local, run, command);
  }
  const { state } = run;
  if (state.ready) return changesCode(state.flow) ? finish(local, run, ending) : endReview(local, run);
  terminal.print(...statusLines(state), nextLine(state));
  return state.paused ? EXIT.done : EXIT.needsYou;
}

/** Waits out a loop's interval. False if the run is not resting, or the wait is interrupted. */
async function rest({ terminal, worker }: Local, run: Run): Promise<boolean> {
  const resting = (): boolean =>
    !isIdle(run.state) && liveUnits(run.state).length === 0 && run.state.loopMinutes !== null;
  if (!resting()) return false;
  terminal.print(`${headline(run.state)}.`);
  while (resting() && !worker.interrupted?.aborted) {
    const wait = Math.min(REST_MS, Math.max(50, nextRoundAt(run.state) - Date.now()));
    await sleep(wait, undefined, { signal: worker.interrupted }).catch(() => null);
    await run.refresh();
    await run.catchUp();
  }
  return !worker.interrupted?.aborted;
}

export async function finish({ terminal, user }: Local, run: Run, given: Ending | undefined): Promise<number> {
  await run.catchUp();
  const { state } = run;
  if (!changesCode(state.flow))
    throw new Problem("usage", `Run ${state.run} is a review, and has no branch.`, "Name another with --run.");
  const judged = state.ready && !state.wait;
  if (!judged && given !== "keep" && given !== "discard") {
    throw new Problem(
      "usage",
      `Run ${state.run} has not passed its gates on the branch as it now stands.`,
      "dg status shows where it stands, and dg retry carries on.",
    );
  }
  if (judged) terminal.print("", ...coverageLines(state), "");
  const ending = given ?? (await choose(terminal));
  if (!ending) return EXIT.done;
  const { act, outcome } = ENDINGS[ending];
  const note = await act(user, state);
  terminal.print(note);
  // A kept branch can still be fixed, synced, merged or opened later.
  if (outcome)
    await run.record(({ end }) => (end ? [] : [{ type: "run.ended", outcome, note: note.replace(/\.$/, "") }]));
  await run.flush();
  return EXIT.done;
}

async function endReview({ terminal }: Local, run: Run): Promise<number> {
  terminal.print("", ...reviewLines(run.state));
  const clean = [...run.state.units.values()].every(({ status }) => status === "passed");
  await run.record(({ end }) => (end ? [] : [{ type: "run.ended", outcome: "done", note: "Reviewed" }]));
  await run.flush();
  return clean ? EXIT.done : EXIT.needsYou;
}

/** `named` is for a run that may not be the latest, which commands act on by default. */
export function nextLine(state: State, named = false): string {
  if (state.end) return `Next: ${afterTheEnd(state, "dg")}`;
  const commands = typedCommands(state, "dg", named);
  // A loop that rests needs a dg to wake it.
  if (commands.length > 0 && (state.wait || state.ready || state.paused)) return `Next: ${commands.join(" or ")}`;
  return `If no other dg is working on it, dg retry${named ? ` --run ${state.run}` : ""} carries on.`;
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
  if (wait.kind === "stop" || wait.kind === "gaps") return null;
  if (wait.kind === "consent") {
    const answer = await terminal.ask("Allow them? y, n, or Enter to decide later: ");
    return /^(y|yes|n|no)$/i.test(answer) ? { name: "consent", given: /^y/i.test(answer) } : null;
  }
  if (wait.kind === "question") {
    const text = await terminal.ask("Your answer (Enter to decide later): ");
    return text ? { name: "answer", text } : null;
  }
  const text = await terminal.ask("Approve? y, n, or what to change: ");
  if (/^(y|yes|approve)$/i.test(text))
    return { name: "approve", plan: (wait.kind === "documents" ? wait : proposal)?.number };
  return /^(n|no|)$/i.test(text) ? null : { name: "revise", text };
}
