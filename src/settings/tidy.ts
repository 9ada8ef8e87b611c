import { closest, distance } from "fastest-levenshtein";
import { z } from "zod";

type Schema = z.core.$ZodType;

/** `root` is the schema of the whole file, in which a misplaced key may belong elsewhere. */
interface File {
  root: Schema;
  mistakes: string[];
}

const NUMBER = /^\$? ?(-?(?:\d+(?:_\d{3})*(?:\.\d+)?|\.\d+)(?:e-?\d+)?)$/;

/**
 * Rewrites what a person typed in the spelling and types that the schema expects, leaving out what is empty.
 * Keys that fit nowhere go to `mistakes`; wrong values stay, for the schema to refuse.
 */
export function tidy(value: unknown, wrapped: Schema, path: string[], file: File): unknown {
  const schema = unwrapped(wrapped);
  // One with a comma may mean several, and is refused.
  if (typeof value === "string" && schema instanceof z.ZodArray && /^[^,\s]+$/.test(value))
    return [tidy(value, schema.element, path, file)];
  if (typeof value === "string") return tidyText(value, schema);
  if (Array.isArray(value)) {
    return schema instanceof z.ZodArray ? value.map((item) => tidy(item, schema.element, path, file)) : value;
  }
  if (typeof value !== "object" || value === null) return value ?? undefined;
  if (schema instanceof z.ZodObject) return tidySection(value, schema.shape, path, file);
  if (!(schema instanceof z.ZodRecord)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, tidy(item ?? "", schema.valueType, [...path, key], file)]),
  );
}

function tidyText(text: string, schema: Schema): unknown {
  if (schema instanceof z.ZodEnum) return schema.options.find((option) => folded(`${option}`) === folded(text)) ?? text;
  if (schema instanceof z.ZodBoolean) return z.stringbool().safeParse(folded(text)).data ?? text;
  if (!(schema instanceof z.ZodNumber)) return text;
  const typed = text.normalize("NFKC").trim();
  const digits = NUMBER.exec(schema.maxValue === 100 ? typed.replace(/ ?%$/, "") : typed)?.[1];
  return digits ? Number(digits.replaceAll("_", "")) : text;
}

function tidySection(section: object, shape: Record<string, Schema>, path: string[], file: File): object {
  const result: Record<string, unknown> = {};
  for (const [typed, value] of Object.entries(section)) {
    const [key, schema] = Object.entries(shape).find(([known]) => folded(known) === folded(typed)) ?? [];
    if (!key || !schema)
      file.mistakes.push(
        `${[...path, shortened(typed)].join(".")} is not a setting. ${advice(typed, shape, file.root)}`,
      );
    else if (key in result)
      file.mistakes.push(`${[...path, key].join(".")} is given twice, once as ${shortened(typed)}.`);
    else result[key] = tidy(value, schema, [...path, key], file);
  }
  return Object.fromEntries(Object.entries(result).filter(([, value]) => value !== undefined));
}

function advice(typed: string, shape: Record<string, Schema>, root: Schema): string {
  const keys = Object.keys(shape);
  const elsewhere = pathsOf(root);
  const misplaced = elsewhere.filter((path) =>
    [path.join(""), `${path.at(-1)}`].some((name) => folded(name) === folded(typed)),
  );
  const sibling = nearest(typed, keys);
  const name = nearest(typed, elsewhere.flat());
  const nearby = elsewhere.filter((path) => path.at(-1) === name);
  if (sibling && (misplaced.length === 0 || distance(folded(typed), folded(sibling)) === 1))
    return `Did you mean ${sibling}?`;
  const [place] = misplaced.length > 0 ? misplaced : nearby;
  if (!place) return `The keys here are ${keys.join(", ")}.`;
  const level = place.length > 1 ? `under ${place.slice(0, -1).join(".")}` : "at the top level";
  return `Did you mean ${place.at(-1)}, ${level}?`;
}

/** The name that `typed` is likely a slip for. */
export function nearest(typed: string, names: string[]): string | undefined {
  const word = folded(shortened(typed));
  const best = closest(word, names.map(folded));
  return distance(word, best) <= Math.max(2, word.length / 3) ? names.find((name) => folded(name) === best) : undefined;
}

export function shortened(text: string): string {
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}

function folded(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s._-]/g, "");
}

function unwrapped(schema: Schema): Schema {
  const isWrapper =
    schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault;
  return isWrapper ? unwrapped(schema.unwrap()) : schema;
}

function pathsOf(wrapped: Schema): string[][] {
  const schema = unwrapped(wrapped);
  if (!(schema instanceof z.ZodObject)) return [];
  return Object.entries(schema.shape).flatMap(([key, child]) => [
    [key],
    ...pathsOf(child).map((path) => [key, ...path]),
  ]);
}
