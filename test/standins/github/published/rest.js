import { createRequire } from "node:module";
import { API_PATH, GRAPHQL_PATH } from "../world.js";
import { noteBreaches } from "./breaches.js";
import { descriptionOf, jsonSchemaOf, misfits, resolve } from "./description.js";
import { graphqlFaults } from "./graphql.js";

const require = createRequire(import.meta.url);
const indexes = new Map();
const validators = new Map();
const checkers = new Map();

/** Wraps the function that serves the API, so that every request and every answer is checked, whatever its route. */
export function heldToDescription(serve) {
  return async (world, request, rawBody, ...rest) => {
    const served = await serve(world, request, rawBody, ...rest);
    const url = new URL(request.url, world.serverUrl);
    const path = url.pathname.slice(API_PATH.length);
    const call = { method: request.method, path, query: Object.fromEntries(url.searchParams), body: parsed(rawBody) };
    const answer = { status: served.status, body: typeof served.body === "string" ? parsed(served.body) : undefined };
    if (url.pathname === GRAPHQL_PATH) noteBreaches("GraphQL", graphqlFaults(call.body ?? {}, answer.body));
    else noteBreaches(`${call.method} ${path}`, restFaults(call, answer));
    return served;
  };
}

/** What is not JSON stays text, which no schema takes for an object. */
function parsed(raw) {
  try {
    return JSON.parse(raw);
  } catch {
    return String(raw) || undefined;
  }
}

/** What is wrong with a request, and with its answer if one is given, by the description of `product`. */
export function restFaults({ method, path, query, body }, answer, product) {
  const description = descriptionOf(product);
  const found = operationsOf(description).find((each) => each.method === method && each.pattern.test(path));
  if (!found) return ["there is no such operation"];
  const { operation, pattern, parameters } = found;
  const values = pattern.exec(path).slice(1).map(decodeURIComponent);
  const inPath = Object.fromEntries(found.names.map((name, index) => [name, values[index]]));
  return [
    ...invalid(description, parameters.path, inPath, "path", true),
    ...invalid(description, parameters.query, { ...query }, "query", true),
    ...Object.keys(query).flatMap((name) => (parameters.query.properties[name] ? [] : `query.${name} is not known`)),
    ...bodyFaults(description, operation, body),
    ...(answer?.status < 300 ? answerFaults(description, operation, answer) : []),
  ];
}

function bodyFaults(description, { requestBody }, body) {
  const schema = jsonSchemaOf(description, requestBody);
  if (body === undefined) return requestBody?.required ? ["the body is missing"] : [];
  if (!schema) return requestBody || JSON.stringify(body) === "{}" ? [] : ["it takes no body"];
  const faults = invalid(description, schema, body, "body", false);
  return faults.length ? faults : misfits(description, [schema], body, "body");
}

function answerFaults(description, { responses }, { status, body }) {
  if (!responses[status]) return [`GitHub never answers ${status}`];
  const schema = jsonSchemaOf(description, responses[status]);
  return schema ? misfits(description, [schema], body, "answer") : [];
}

/** The most literal first: `{ref}` may hold slashes, so `/commits/{ref}` also matches `/commits/{ref}/status`. */
function operationsOf(description) {
  if (!indexes.has(description)) {
    const operations = Object.entries(description.paths).flatMap(([template, methods]) =>
      Object.entries(methods).map(([method, operation]) => indexed(description, template, method, operation)),
    );
    indexes.set(
      description,
      operations.sort((a, b) => b.literals - a.literals),
    );
  }
  return indexes.get(description);
}

function indexed(description, template, method, operation) {
  const all = (operation.parameters ?? []).map((parameter) => resolve(description, parameter));
  const schemaFor = (place) => {
    const here = all.filter((parameter) => parameter.in === place);
    const properties = Object.fromEntries(here.map(({ name, schema }) => [name, schema]));
    return { type: "object", properties, required: here.filter((each) => each.required).map(({ name }) => name) };
  };
  const spans = (name) => all.find((parameter) => parameter.name === name)?.["x-multi-segment"];
  const source = template.replaceAll(".", "\\.").replace(/\{(.+?)\}/g, (_, name) => (spans(name) ? "(.+)" : "([^/]+)"));
  return {
    method: method.toUpperCase(),
    operation,
    pattern: new RegExp(`^${source}$`),
    names: template.match(/(?<=\{).+?(?=\})/g) ?? [],
    literals: template.replace(/\{.+?\}/g, "").length,
    parameters: { path: schemaFor("path"), query: schemaFor("query") },
  };
}

/** `fromUrl` says that every value arrived as text. */
function invalid(description, schema, value, name, fromUrl) {
  if (!validators.has(schema)) {
    // A number in a URL is both an integer and a string, which `oneOf` would refuse.
    validators.set(schema, checker(fromUrl).compile(asJsonSchema(description, schema, fromUrl)));
  }
  const validate = validators.get(schema);
  if (validate(value)) return [];
  return validate.errors.map(({ instancePath, message }) => `${name}${instancePath.replaceAll("/", ".")} ${message}`);
}

function checker(coerce) {
  if (!checkers.has(coerce)) {
    const options = { strict: false, meta: false, validateSchema: false, logger: false, code: { optimize: false } };
    const Ajv = require("ajv");
    checkers.set(coerce, require("ajv-formats")(new Ajv({ ...options, coerceTypes: coerce && "array" })));
  }
  return checkers.get(coerce);
}

/** Follows references, and turns what OpenAPI 3.0 adds to JSON Schema into what Ajv reads. */
function asJsonSchema(description, reference, fromUrl) {
  const convert = (part) => asJsonSchema(description, part, fromUrl);
  const { nullable, discriminator, properties, ...schema } = resolve(description, reference);
  for (const key of ["allOf", "anyOf", "oneOf"]) schema[key] &&= schema[key].map(convert);
  for (const key of ["items", "additionalProperties"]) {
    if (typeof schema[key] === "object") schema[key] = convert(schema[key]);
  }
  if (properties) schema.properties = Object.fromEntries(Object.entries(properties).map(([k, v]) => [k, convert(v)]));
  if (fromUrl && schema.oneOf) return { anyOf: schema.oneOf };
  return nullable ? { anyOf: [schema, { type: "null" }] } : schema;
}
