import { Problem } from "../domain/errors/problem.ts";
import type { Layer } from "./packs.ts";
import { nearest } from "./tidy.ts";

// How a fault in a pack or a plugin is told.

export const NEW_NAME = /^[a-z][a-z0-9-]{0,39}$/;

export function advice(typed: string, names: string[]): string {
  const meant = nearest(typed, names);
  return meant ? `Did you mean ${meant}?` : `There are: ${[...new Set(names)].join(", ")}.`;
}

export function mistake({ file, field }: Layer["source"], part: string, message: string): Problem {
  return new Problem(
    "settings",
    `${file}: ${[field, part].filter(Boolean).join(".")} ${message}`,
    "Correct the file. Nothing was spent.",
  );
}
