import { z } from "zod";
import type { Command } from "../domain/command.ts";
import { commandOfLabel, parseCommand } from "./parse-command.ts";

const User = z.object({ login: z.string(), type: z.string() });

const Payload = z.object({
  action: z.string(),
  sender: User,
  issue: z.object({
    number: z.number(),
    title: z.string(),
    body: z.string().nullish(),
    state: z.string(),
    updated_at: z.string(),
    user: User,
    pull_request: z.unknown().optional(),
  }),
  comment: z.object({ id: z.number(), body: z.string(), created_at: z.string() }).optional(),
  label: z.object({ name: z.string() }).optional(),
});
type Payload = z.infer<typeof Payload>;

/** A person's attempt at a command. Nothing about their right to give it is known yet. */
export interface Trigger {
  by: string;
  /** As it stood at the command. */
  issue: Payload["issue"];
  via: { comment: NonNullable<Payload["comment"]> } | { label: string };
  said: { command: Command } | { mistake: string };
}

/** Null for an event that holds no command. */
export function readTrigger(event: string, data: unknown): Trigger | null {
  const payload = Payload.safeParse(data).data;
  if (!payload || payload.sender.type === "Bot") return null;
  const { action, issue, comment, label } = payload;
  const by = payload.sender.login;
  if (event === "issue_comment" && action === "created" && comment) {
    const said = parseCommand(comment.body);
    return said && { by, issue, via: { comment }, said };
  }
  if (event === "issues" && action === "labeled" && label) {
    const command = commandOfLabel(label.name);
    return command && { by, issue, via: { label: label.name }, said: { command } };
  }
  return null;
}
