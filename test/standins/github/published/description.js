import { readFileSync } from "node:fs";
import { join } from "node:path";

const PACKAGES = join(import.meta.dirname, "../../../../node_modules/@octokit");
const files = new Map();

/** A JSON file of an @octokit package. Each is megabytes, so it is read when first needed. */
export function published(path) {
  if (!files.has(path)) files.set(path, JSON.parse(readFileSync(join(PACKAGES, path), "utf8")));
  return files.get(path);
}

/** The OpenAPI description of github.com, or of a server such as `ghes-3.19`. */
export const descriptionOf = (product = "api.github.com") => published(`openapi/generated/${product}.json`);

export function resolve(description, node) {
  if (!node?.$ref) return node;
  const [, , kind, name] = node.$ref.split("/");
  return resolve(description, description.components[kind][name]);
}

export const jsonSchemaOf = (description, holder) =>
  resolve(description, holder)?.content?.["application/json"]?.schema;

export function typeOf(value) {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return Number.isInteger(value) ? "integer" : typeof value;
}

/** The schema and all that it combines. */
function partsOf(description, reference) {
  const schema = resolve(description, reference);
  const combined = [schema.allOf, schema.anyOf, schema.oneOf].flatMap((list) => list ?? []);
  return [schema, ...combined.flatMap((part) => partsOf(description, part))];
}

/**
 * The fields of `value` that none of the schemas names, or gives that type or value. A validator cannot say this:
 * GitHub's schemas allow unknown fields, and require many that the stand-in has no use for.
 */
export function misfits(description, schemas, value, path) {
  const parts = schemas.flatMap((schema) => partsOf(description, schema));
  const type = typeOf(value);
  if (value === undefined || (value === null && parts.some((part) => part.nullable))) return [];
  const typed = parts.filter((part) => part.type ?? part.properties);
  const fitting = typed.filter(({ type: own = "object" }) => own === type || (own === "number" && type === "integer"));
  if (!typed.length) return [];
  if (!fitting.length) return [`${path} is never of type ${type}`];
  if (fitting.every((part) => part.enum?.includes(value) === false)) return [`${path} is never ${value}`];
  if (type === "array") {
    const items = fitting.flatMap((part) => part.items ?? []);
    return value.flatMap((item) => misfits(description, items, item, `${path}[]`));
  }
  if (type !== "object") return [];
  const open = fitting.some((part) => part.additionalProperties) || !fitting.some((part) => part.properties);
  return Object.entries(value).flatMap(([name, field]) => {
    const named = fitting.flatMap(({ properties = {} }) => (Object.hasOwn(properties, name) ? [properties[name]] : []));
    if (named.length) return misfits(description, named, field, `${path}.${name}`);
    return open || field === undefined ? [] : [`${path}.${name} is not a known field`];
  });
}
