import { z } from "zod";

/** How much an expert depends on a server. */
export const Need = z.enum(["required", "recommended", "optional"]);
export type Need = z.infer<typeof Need>;

/** An MCP server as a person is shown it. Consent holds only while `hash` does. */
export const ShownServer = z.object({
  name: z.string(),
  hash: z.string(),
  command: z.string().optional(),
  url: z.string().optional(),
  /** Whether what it is sent can leave the machine. */
  network: z.boolean(),
  mounts: z.array(z.string()),
  secrets: z.array(z.string()),
  /** Absent when experts get all that it has. */
  tools: z.array(z.string()).optional(),
  experts: z.record(z.string(), Need),
});
export type ShownServer = z.infer<typeof ShownServer>;

/** Stands for every expert that is not named. */
export const ALL_EXPERTS = "all";

/** It gets no server with the network, which could read the work branch or pass on what the developer sent. */
export const BLIND_EXPERT = "qa-tester";
