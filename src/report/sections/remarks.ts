import type { Remarks } from "../../domain/events.ts";

export function remarkLines({ concerns = [], assumptions = [] }: Partial<Remarks> = {}): string[] {
  return [...concerns.map((text) => `Concern: ${text}`), ...assumptions.map((text) => `Assumption: ${text}`)];
}
