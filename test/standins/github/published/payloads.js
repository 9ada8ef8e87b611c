import { noteBreaches } from "./breaches.js";
import { descriptionOf, jsonSchemaOf, misfits, published, resolve, typeOf } from "./description.js";

const shapes = new Map();

/**
 * Checks an event's payload, and returns it. It must have the top-level fields that GitHub always sends, and at any
 * depth only fields that a published example has. The examples are years old, so the webhook's schema counts as one.
 */
export function checkedPayload(event, payload) {
  // Only Actions has this event, and no example of it is published.
  if (event === "schedule") return payload;
  const name = [event, payload.action].filter(Boolean).join(".");
  if (!shapes.has(name)) shapes.set(name, shapeOf(event.replace(/_target$/, ""), payload.action));
  const shape = shapes.get(name);
  const faults = shape && [
    ...shape.required.filter((field) => payload[field] === undefined).map((field) => `payload.${field} is missing`),
    ...misfits(descriptionOf(), shape.schemas, payload, "payload"),
  ];
  noteBreaches(`The event ${name}`, faults ?? ["GitHub sends no such event"]);
  return payload;
}

function shapeOf(event, action) {
  const description = descriptionOf();
  const webhook = description["x-webhooks"][[event, action].filter(Boolean).join("-").replaceAll("_", "-")];
  if (!webhook) return null;
  const schema = resolve(description, jsonSchemaOf(description, webhook.post.requestBody));
  const all = published("webhooks-examples/api.github.com/index.json").find(({ name }) => name === event)?.examples;
  const examples = (all ?? []).filter((example) => example.action === action);
  return {
    required: (schema.required ?? []).filter((field) => examples.every((example) => field in example)),
    schemas: [schema, ...examples.map(schemaLike)],
  };
}

function schemaLike(example) {
  const type = typeOf(example);
  if (type === "null") return { nullable: true };
  if (type === "array") return { type, items: { anyOf: example.map(schemaLike) } };
  if (type !== "object") return { type };
  const fields = Object.entries(example).map(([name, value]) => [name, schemaLike(value)]);
  return { type, properties: Object.fromEntries(fields) };
}
