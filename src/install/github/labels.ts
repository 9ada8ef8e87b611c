import type { GitHub } from "../../github/client.ts";
import { COMMANDS } from "../../pipeline/commands/index.ts";

const [COMMAND, STATE] = ["1d76db", "c5def5"];

export const LABELS = [
  ...Object.values(COMMANDS).flatMap(({ label }) => (label ? { ...label, color: COMMAND } : [])),
  {
    name: "dg:refactor",
    color: COMMAND,
    description: "This pull request changes no behaviour, and owes no failing test",
  },
  { name: "dg:running", color: STATE, description: "Dev-Genius is working on this" },
  { name: "dg:needs-you", color: "d93f0b", description: "Dev-Genius is waiting for a maintainer" },
  { name: "dg:done", color: "0e8a16", description: "Dev-Genius has finished" },
];
export type Label = (typeof LABELS)[number];

export async function missingLabels({ api, repo }: GitHub): Promise<Label[]> {
  const present = await api.paginate(api.issues.listLabelsForRepo, { ...repo, per_page: 100 });
  const names = new Set(present.map(({ name }) => name.toLowerCase()));
  return LABELS.filter(({ name }) => !names.has(name));
}

export async function createLabels({ api, repo }: GitHub, labels: Label[]): Promise<void> {
  for (const label of labels) await api.issues.createLabel({ ...repo, ...label });
}
