import type { Event } from "../../domain/events.ts";
import type { BuildOptions } from "../../domain/flow.ts";
import { changesCode, isAside } from "../flows/flows.ts";
import type { State } from "../state.ts";
import { type Context, type Definition, type Given, type Grants, isStopped, type Refusal } from "./definition.ts";
import * as list from "./list.ts";

type List = typeof list;
export type Command = {
  [Name in keyof List]: { name: Name } & (List[Name] extends Definition<infer Args> ? Args : never);
}[keyof List];
export type GivenCommand = Given & { command: Command };

/** The commands as they are shown. One that is not named comes last. */
function sorted(names: string): Record<Command["name"], Definition> {
  return Object.assign(Object.fromEntries(names.split(/\s+/).map((name) => [name, {}])), list);
}

export const COMMANDS = sorted(`plan run fix build review ask approve revise answer consent waive defer goal loop
  pause resume retry budget sync merge discard takeover cancel status lessons help`);
export const CLI_COMMANDS = sorted(`run plan build approve revise answer fix review ask goal retry consent loop waive
  defer resume sync merge discard budget pause takeover cancel status lessons`);

export const grantsOf = (command: Command): Grants => COMMANDS[command.name].grants?.(command) ?? {};
export const optionsOf = (command: Command): BuildOptions => ("options" in command ? command.options : {});
export const askedIn = (command: Command): string | undefined => ("text" in command && command.text) || undefined;
export const startsReview = ({ name }: Command): boolean => COMMANDS[name].flow === "review";
export const gathersFeedback = ({ name }: Command): boolean => COMMANDS[name].before?.includes("feedback") ?? false;
export const startsAside = ({ name }: Command): boolean => isAside(COMMANDS[name].flow ?? "");

/** Whether it starts a change that may be built with nobody's approval. */
export function buildsUnasked({ name }: Command): boolean {
  const { flow, waitsForApproval } = COMMANDS[name];
  return flow !== undefined && changesCode(flow) && !waitsForApproval;
}

/** What a command does to a run. */
export function applyCommand(state: State, given: GivenCommand, context?: Context): { events: Event[] } | Refusal {
  const { apply, flow, onReview, notOnAdopted } = COMMANDS[given.command.name];
  if (!apply && !flow) return { events: [] };
  if (state.end) return { refusal: "ended" };
  if (!changesCode(state.flow) && !onReview) return { refusal: "only-a-review" };
  if (state.adopted && notOnAdopted) return { refusal: "not-ours" };
  const result = apply?.(state, given.command, { ...given, ...context }) ?? { refusal: "already-running" };
  return Array.isArray(result) ? { events: result } : result;
}

/** A run that stopped before its first gate holds no work, so a new start may take its place, on a newer base. */
export function replaceable(state: State): boolean {
  return isStopped(state) && !state.scan;
}
