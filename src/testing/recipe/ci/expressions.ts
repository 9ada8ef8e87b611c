import { data, Evaluator, Lexer, Parser } from "@actions/expressions";
import type { Logical } from "@actions/expressions/ast";
import { truthy } from "@actions/expressions/result";

/** Stands for what only a real run knows. */
export class Unknown extends Error {
  readonly reason: "secret" | "expression";

  constructor(reason: Unknown["reason"]) {
    super(reason);
    this.reason = reason;
  }
}

export const UNKNOWN = new Unknown("expression");
export const SECRET = new Unknown("secret");

/** What expressions can read. An `Unknown` may stand anywhere in it, and the key `*` answers for those not listed. */
export type Contexts = Record<string, unknown>;

const NAMES = "github env vars job jobs steps runner secrets strategy matrix needs inputs".split(" ");
const STATUSES = { success: true, always: true, failure: false, cancelled: false, hashfiles: UNKNOWN };
const FUNCTIONS = new Map(
  Object.entries(STATUSES).map(([name, value]) => [
    name,
    { name, minArgs: 0, maxArgs: 255, call: () => dataOf(value) },
  ]),
);
const EXPRESSION = /\$\{\{((?:'[^']*'|[^'])*?)\}\}/g;

class Lazy extends data.Dictionary {
  readonly #values: Contexts;

  constructor(values: Contexts) {
    super();
    this.#values = values;
  }

  override get(key: string): data.ExpressionData {
    const name = Object.keys(this.#values).find((one) => one.toLowerCase() === key.toLowerCase());
    return dataOf(this.#values[name ?? "*"]);
  }

  override pairs(): { key: string; value: data.ExpressionData }[] {
    return Object.entries(this.#values).map(([key, value]) => ({ key, value: dataOf(value) }));
  }

  override values(): data.ExpressionData[] {
    return this.pairs().map(({ value }) => value);
  }
}

function dataOf(value: unknown): data.ExpressionData {
  if (value instanceof Unknown) throw value;
  if (Array.isArray(value)) return new data.Array(...value.map(dataOf));
  return value && typeof value === "object" ? new Lazy(value as Contexts) : data.reviver("", value ?? null);
}

/** `unknown && false` is false and `unknown || 'x'` is x, so one unknown part does not spoil the whole. */
class Tolerant extends Evaluator {
  override visitLogical({ operator, args }: Logical): data.ExpressionData {
    let [result, unknown]: [data.ExpressionData, unknown] = [new data.Null(), undefined];
    for (const argument of args) {
      try {
        result = argument.accept(this);
        if (truthy(result) === (operator.lexeme === "||")) return result;
      } catch (error) {
        unknown ??= error;
      }
    }
    if (unknown) throw unknown;
    return result;
  }
}

function evaluate(source: string, contexts: Contexts): data.ExpressionData {
  const tree = new Parser(new Lexer(source).lex().tokens, NAMES, [...FUNCTIONS.values()]).parse();
  return new Tolerant(tree, new Lazy(contexts), FUNCTIONS).evaluate();
}

function attempt<Value>(work: () => Value): Value | Unknown {
  try {
    return work();
  } catch (error) {
    return [error, (error as Error).cause].includes(SECRET) ? SECRET : UNKNOWN;
  }
}

/** Puts in the value of each expression that has one, and leaves the others as they are. */
export function fillIn(text: string, contexts: Contexts): string {
  return text.replace(EXPRESSION, (whole, source) => {
    const value = attempt(() => evaluate(source, contexts).coerceString());
    return value instanceof Unknown ? whole : value;
  });
}

export function textOf(text: string, contexts: Contexts): string | Unknown {
  return attempt(() => text.replace(EXPRESSION, (_, source) => evaluate(source, contexts).coerceString()));
}

export function textsOf(texts: Record<string, string>, contexts: Contexts): Record<string, string | Unknown> {
  return Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, textOf(text, contexts)]));
}

/** Any part of a workflow with its expressions evaluated. One that is a whole value keeps its type. */
export function resolve(value: unknown, contexts: Contexts): unknown {
  if (Array.isArray(value)) return value.map((one) => resolve(one, contexts));
  if (value && typeof value === "object")
    return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, resolve(one, contexts)]));
  if (typeof value !== "string") return value;
  const [first] = value.matchAll(EXPRESSION);
  if (first?.[0] !== value.trim()) return textOf(value, contexts);
  return attempt(() => JSON.parse(JSON.stringify(evaluate(`${first[1]}`, contexts), data.replacer)));
}

/** Undefined when only a real run could tell. No secret is to be had here, so what asks for one does not hold. */
export function holds(condition: string, contexts: Contexts): boolean | undefined {
  const result = attempt(() => truthy(evaluate(condition.replace(EXPRESSION, "($1)"), contexts)));
  return result === UNKNOWN ? undefined : result === true;
}
