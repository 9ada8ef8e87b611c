import type { BuildOptions } from "../../domain/flow.ts";

export type Command =
  | { name: "build"; text: string; options: BuildOptions }
  | { name: "plan" | "run" | "fix"; text: string }
  | { name: "approve"; plan?: number }
  | { name: "revise" | "answer" | "goal"; text: string }
  | { name: "consent"; given: boolean }
  | { name: "waive"; id: string; reason: string }
  /** `ids` is as typed: only the run knows where one id ends and the next begins. */
  | { name: "defer"; ids: string; decision: "next" | "debt" | "ignore" }
  /** Null turns the loop off. */
  | { name: "loop"; minutes: number | null }
  | { name: "retry"; gate?: number }
  | { name: "budget"; dollars: number }
  | { name: "discard"; confirmed: boolean }
  | { name: "review" | "pause" | "resume" | "sync" | "merge" | "takeover" | "cancel" | "status" | "help" };

export type CommandName = Command["name"];

export const COMMANDS: Record<CommandName, { args: string; effect: string }> = {
  plan: { args: "[text]", effect: "Plan the change and wait for approval" },
  run: { args: "[text]", effect: "Plan and build without waiting" },
  fix: {
    args: "[text]",
    effect: "Reproduce and fix a bug. On a run's pull request, address the text, open review threads and failed CI",
  },
  build: { args: "[options] [text]", effect: "Take an idea to a running product, even in an empty repository" },
  review: { args: "", effect: "Review any pull request" },
  approve: {
    args: "[n]",
    effect: "Approve the plan or the documents that wait. After a revision its number is required",
  },
  revise: { args: "<text>", effect: "Change the plan or the documents" },
  answer: { args: "<text>", effect: "Answer the open question" },
  consent: { args: "<yes or no>", effect: "Allow the MCP servers that the run has shown, or go on without them" },
  waive: { args: "<id> <reason>", effect: "Accept one finding. Never a Critical one or a failing test" },
  defer: {
    args: "<ids> <next, debt or ignore>",
    effect: "Decide on unproven requirements: another round, a follow-up issue, or drop them",
  },
  goal: { args: "<condition>", effect: "Keep planning and building, within the budget, until the condition is met" },
  loop: { args: "<interval or off>", effect: "Do one batch, or one round of bug fixing, for each interval" },
  pause: { args: "", effect: "Start no further step. Work is kept" },
  resume: { args: "", effect: "Carry on after a pause" },
  retry: { args: "[gate]", effect: "Carry on after a stop, or run a gate again" },
  budget: { args: "<dollars>", effect: "Change the run's spending cap" },
  sync: { args: "", effect: "Merge the base branch in" },
  merge: { args: "", effect: "Merge the judged commit, if the gates and CI are green" },
  discard: { args: "[confirm]", effect: "Close the pull request and delete the work branch, after a confirmation" },
  takeover: { args: "", effect: "End the run and treat its pull request as a person's" },
  cancel: { args: "", effect: "End the run. Its branches are kept" },
  status: { args: "", effect: "Show where the run stands" },
  help: { args: "", effect: "List the commands" },
};

/** The labels that give a command, in lower case. */
export const COMMAND_LABELS: Record<string, Command> = {
  "dg:plan": { name: "plan", text: "" },
  "dg:bug": { name: "fix", text: "" },
  "dg:approved": { name: "approve" },
  "dg:paused": { name: "pause" },
};

/** A command together with who gave it. */
export interface GivenCommand {
  /** The comment or event it came from, so that a second delivery does nothing. */
  id: string;
  by: string;
  /** When it was written, as an ISO time. */
  at: string;
  command: Command;
}
