import { ALL_EXPERTS, BLIND_EXPERT, type Need, type ShownServer } from "../domain/mcp.ts";
import { expertOf, stepOf } from "./flows/flows.ts";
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
