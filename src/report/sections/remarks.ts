import type { Remarks } from "../../domain/events.ts";
import type { State } from "../../pipeline/state.ts";
import type { Voice } from "../../text/escape.ts";
import { firstOf } from "../../text/wording.ts";

export function remarkLines({ concerns = [], assumptions = [] }: Partial<Remarks> = {}): string[] {
  return [...concerns.map((text) => `Concern: ${text}`), ...assumptions.map((text) => `Assumption: ${text}`)];
}

/** The guidance that some expert was not given whole. */
export function guidanceNotes({ units }: State, { name, prose }: Voice): string[] {
  const gaps = [...units.values()].flatMap(({ remarks }) => remarks?.guidance ?? []);
  const cut = firstOf([...new Set(gaps.flatMap(({ cut }) => cut))].map(name), 10, (more) => `and ${more} more`);
  const unread = gaps
    .flatMap(({ unread }) => unread)
    .map(({ path, reason }) => `${name(path)} could not be read: ${prose(reason)}`);
  return [
    ...(cut.length > 0 ? [`Guidance was cut to fit ${name("conventions.guidanceTokens")}: ${cut.join(", ")}`] : []),
    ...firstOf([...new Set(unread)], 10),
  ];
}
