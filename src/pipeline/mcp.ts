import type { Event } from "../domain/events.ts";
import { ALL_EXPERTS, BLIND_EXPERT, type Need, type ShownServer } from "../domain/mcp.ts";
import type { GivenCommand } from "./commands/index.ts";
import { endStop, type Response, writtenBefore } from "./commands/response.ts";
import { expertOf, stepOf } from "./flows/flows.ts";
import { hashOf } from "./hash.ts";
import type { State, Unit } from "./state.ts";

type Work = Pick<Unit, "step" | "tasks">;

/** The servers that the settings give to whoever does this work. A specialist also gets the developer's. */
export function serversFor(state: State, work: Work): { shown: ShownServer; need: Need }[] {
  if (!state.servers?.length) return [];
  const { expert, gate } = stepOf(state, work);
  const names = expert ? [expertOf(state, work), expert, ALL_EXPERTS] : [];
  // A pack can give QA's step to another expert, who must be just as blind.
  const blind = gate === "5-verify" || expert === BLIND_EXPERT;
  return state.servers.flatMap((shown) => {
    const needs = new Map(Object.entries(shown.experts));
    const need = names.map((name) => needs.get(`${name}`)).find(Boolean);
    return need && !(blind && shown.network) ? [{ shown, need }] : [];
  });
}

/** Whether a person must be asked about the servers before this work starts. A run that asks nobody goes without. */
export function lacksConsent(state: State, work: Work): boolean {
  return !state.mcpConsent && !state.definition.unattended && serversFor(state, work).length > 0;
}

/** An answer counts once the question has been put, and can be changed for the steps that follow. */
export function answerConsent(state: State, { id, by, at }: GivenCommand, given: boolean): Response {
  if (!state.mcpAskedAt) return { refusal: "no-consent-asked" };
  if (given && writtenBefore(at, state.mcpAskedAt)) return { refusal: "consented-unseen" };
  return { events: [{ type: "mcp.answered", given, order: { id, by } }, ...endStop(state, by, "mcp")] };
}

export function stoppedByServer({ wait }: State): boolean {
  return wait?.kind === "stop" && wait.cause === "mcp";
}

/** A server that was mended is not the one that was shown, so the question is put again. */
export function serverChanges(state: State, now: ShownServer[] | undefined): Event[] {
  return now && hashOf(now) !== hashOf(state.servers ?? []) ? [{ type: "mcp.changed", servers: now }] : [];
}
