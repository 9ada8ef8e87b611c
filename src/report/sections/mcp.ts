import { ALL_EXPERTS, BLIND_EXPERT, type ShownServer } from "../../domain/mcp.ts";
import type { State } from "../../pipeline/state.ts";
import type { Voice } from "../../text/escape.ts";
import { sentences } from "../../text/wording.ts";

/** The question about a run's servers: an opening, a line for each server, and what the answers mean. */
export function consentQuestion(
  { servers = [] }: State,
  voice: Voice,
): { ask: string; items: string[]; terms: string } {
  const unenforced = servers.some(({ command }) => command)
    ? " Where the sandbox is turned off, nothing confines a command."
    : "";
  return {
    ask: "May the experts use these MCP servers in this run?",
    items: servers.map((server) => describe(server, voice)),
    terms: `An expert can send a server anything that it has read, your code included, and reads what comes back.${unenforced} With no, the run goes on without them.`,
  };
}

function describe(server: ShownServer, { name }: Voice): string {
  const { command, url, network, mounts, secrets, tools, experts } = server;
  const names = (items: string[]): string => items.map(name).join(", ");
  const everyone = `all experts${network ? ` but ${BLIND_EXPERT}` : ""}`;
  const users = Object.entries(experts).map(
    ([expert, need]) => `${need} for ${expert === ALL_EXPERTS ? everyone : name(expert)}`,
  );
  const what = command
    ? `runs ${name(command)} in the sandbox, ${network ? "with the whole network" : "with no network"}, and sees no checkout`
    : `is a service at ${name(`${url}`)}`;
  return sentences(
    `${name(server.name)} ${what}.`,
    mounts.length > 0 && `It can read ${names(mounts)}.`,
    secrets.length > 0 ? `It gets the secret ${names(secrets)}.` : "It gets no secret.",
    tools ? `Its tools are limited to ${names(tools)}.` : "Experts get every tool that it offers.",
    `It is ${users.join(", ") || "given to no expert"}.`,
  );
}

/** What a reviewer should know of the answer. */
export function consentNotes({ servers = [], mcpConsent, definition }: State, { name, prose }: Voice): string[] {
  const names = (some: ShownServer[]): string => some.map((server) => name(server.name)).join(", ");
  const by = prose(mcpConsent?.order.by ?? "");
  if (mcpConsent?.given) return [`${by} allowed these MCP servers: ${names(servers)}.`];
  const missed = servers.filter(({ experts }) => Object.values(experts).some((need) => need !== "optional"));
  if (missed.length === 0 || !(mcpConsent || definition.unattended)) return [];
  const why = mcpConsent ? `${by} withheld consent` : "Nobody could be asked for consent";
  return [`${why}, so experts went without these required or recommended MCP servers: ${names(missed)}.`];
}
