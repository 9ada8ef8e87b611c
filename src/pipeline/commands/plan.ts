import { run } from "./run.ts";

export const plan: typeof run = {
  ...run,
  help: "Plan the change and wait for approval",
  label: { name: "dg:plan", description: "Have Dev-Genius plan this and wait for approval" },
  waitsForApproval: true,
};
