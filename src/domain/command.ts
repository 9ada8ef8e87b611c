export type Command =
  | { name: "plan" | "run"; text: string }
  | { name: "approve"; plan?: number }
  | { name: "revise" | "answer"; text: string }
  | { name: "budget"; dollars: number }
  | { name: "retry" | "cancel" | "status" | "help" };

export type CommandName = Command["name"];

export const COMMANDS: Record<CommandName, { args: string; effect: string }> = {
  plan: { args: "[text]", effect: "Plan the change and wait for approval" },
  run: { args: "[text]", effect: "Plan and build without waiting" },
  approve: { args: "[n]", effect: "Approve the waiting plan. After a revision its number is required" },
  revise: { args: "<text>", effect: "Change the plan" },
  answer: { args: "<text>", effect: "Answer the open question" },
  retry: { args: "", effect: "Carry on after a stop" },
  budget: { args: "<dollars>", effect: "Change the run's spending cap" },
  cancel: { args: "", effect: "End the run. Its branches are kept" },
  status: { args: "", effect: "Show where the run stands" },
  help: { args: "", effect: "List the commands" },
};

/** A command together with who gave it. */
export interface Order {
  /** The comment or event it came from, so that a second delivery does nothing. */
  id: string;
  by: string;
  /** When it was written, as an ISO time. */
  at: string;
  command: Command;
}
