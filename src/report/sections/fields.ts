import { cut } from "../../text/escape.ts";

const LONGEST_VALUE = 300;

/** Data that has no wording of its own, as `name: value` for each field that holds something. */
export function fieldsOf(data: object): string[] {
  return Object.entries(data).flatMap(([name, value]) => {
    const text = cut(spelled(value), LONGEST_VALUE);
    return text ? `${name}: ${text}` : [];
  });
}

function spelled(value: unknown): string {
  if (Array.isArray(value)) return value.map(spelled).join(", ");
  return value && typeof value === "object" ? `(${fieldsOf(value).join(", ")})` : `${value ?? ""}`;
}
