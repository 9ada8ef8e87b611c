import { z } from "zod";
import { Level, TaskId, Text } from "./plan.ts";

const Response = z.object({
  task: TaskId,
  level: Level,
  note: Text.describe("What the developer must know. For a sign-off, 3 lines at most"),
  modules: z.array(z.object({ path: Text, change: Text })).describe("Needed for impact and full"),
  diagram: Text.optional().describe("Mermaid source with no fence. Needed for full"),
});

const Contract = z.object({
  name: Text,
  signature: Text,
  behaviour: Text.describe("Results, errors and invariants that callers rely on"),
  provider: Text.describe("The file that holds or will hold it"),
  tasks: z.array(TaskId).describe("The tasks that provide or use it"),
});

const Decision = z.object({
  id: z.string().regex(/^ADR-[0-9]+$/),
  title: Text,
  context: Text,
  options: z.array(z.object({ name: Text, tradeoff: Text })),
  chosen: Text.describe("The name of one option"),
  consequences: Text,
  tracesTo: z.array(Text).describe("Task or requirement ids"),
});

export const Architecture = z.object({
  responses: z.array(Response),
  contracts: z.array(Contract),
  decisions: z.array(Decision),
});
export type Architecture = z.infer<typeof Architecture>;
