import type { Tool } from "../../agent/tool.ts";
import { Problem } from "../../domain/errors/problem.ts";
import { writtenBefore } from "../../pipeline/commands/definition.ts";
import { grantsOf } from "../../pipeline/commands/index.ts";
import { serversFor } from "../../pipeline/mcp.ts";
import type { Section } from "../brief/brief.ts";
import { confirming, type Says, type StepContext, type StepResult } from "../step.ts";

export interface Extras {
  tools: Tool[];
  brief: Section[];
}

/** Runs a conversation with the MCP servers that a person has allowed its expert, and then ends them. */
export async function withServers(
  context: StepContext,
  converse: (extras: Extras) => Promise<StepResult>,
): Promise<StepResult> {
  const { state, unit, expert, report } = context;
  const allowed = state.mcpConsent?.given ? serversFor(state, unit) : [];
  if (allowed.length === 0) return converse({ tools: [], brief: [] });
  await confirmConsent(context);
  const { openServer } = await import("./open-server.ts");
  const servers = await Promise.all(
    allowed.map(async ({ shown, need }) => ({
      name: shown.name,
      need,
      open: await openServer(context, shown),
    })),
  );
  try {
    for (const { name, need, open } of servers) {
      if (!open.failure) continue;
      const message = `The MCP server ${name}, which is ${need} for the ${expert}, ${open.failure.message}.`;
      const fix = "Mend it and retry, or withdraw consent to go on without MCP servers.";
      if (need === "required") throw new Problem("mcp", message, fix, open.failure.output);
      report({ kind: "note", text: `${message} ${open.failure.output ?? ""}` });
    }
    const advised = servers.filter(({ need, open }) => need !== "optional" && !open.failure).map(({ name }) => name);
    const advice = `The team wants you to consult these wherever they bear on the assignment: ${advised.join(", ")}.`;
    const result = await converse({
      tools: servers.flatMap(({ open }) => open.tools),
      brief: [["mcp_servers", advised.length > 0 && advice]],
    });
    const missed = servers.flatMap(({ name, need, open: { failure } }) =>
      failure && need !== "optional"
        ? `The ${expert} went on without the MCP server ${name}, which ${failure.message}.`
        : [],
    );
    const { remarks } = result;
    return remarks ? { ...result, remarks: { ...remarks, concerns: [...remarks.concerns, ...missed] } } : result;
  } finally {
    await Promise.all(servers.map(({ open }) => open.close()));
  }
}

/** Gate 8 checks the other decisions in the log. For this one that would be too late. */
async function confirmConsent(context: StepContext): Promise<void> {
  const { mcpConsent, mcpAskedAt = "" } = context.state;
  const confirm = confirming(context, "mcp", "Consent for the MCP servers", "Give it again, with consent yes.");
  const consents: Says = (command, at) => grantsOf(command).consent === true && !writtenBefore(at, mcpAskedAt);
  if (mcpConsent) await confirm(mcpConsent.order, consents);
}
