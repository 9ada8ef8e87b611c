import type { Node } from "../../../syntax/node.ts";
import { originOf } from "../../../syntax/origin.ts";
import { lookUp, rootOf } from "../../../syntax/scope.ts";
import {
  argumentsOf,
  callsAlong,
  chain,
  is,
  lastName,
  memberOf,
  operatorOf,
  statementsOf,
} from "../../../syntax/shapes.ts";
import { isMessage } from "../statements.ts";
import {
  awaited,
  collection,
  constant,
  equal,
  joined,
  lengthOf,
  list,
  logical,
  member,
  not,
  relation,
  type Term,
} from "./terms.ts";

// What operators, well-known functions and the assertions of each library say.

/** What gives the values of an assertion's operands. */
interface Evaluator {
  of(node: Node): Term;
  given(call: Node, counts?: (argument: Node) => boolean): Term[];
  applied(callee: Term, args: Term[]): Term;
  isForeign(call: Node): boolean;
}

const FILLER =
  /^(assert|expect|self|this|to|be|is|must|should|that|have|of|than|does|soft|strict(ly)?|deep|loose|resolves)$/;
const NEGATION = /^(not?|refute|wont)$/;
const isText = ({ op, value }: Term): boolean => op === "text" || (op === "constant" && typeof value === "string");

/** It has no type arguments that count, and no initializer. */
export function isPlainCall({ parts: [callee, ...rest] }: Node): boolean {
  const isPlain = (part: Node): boolean =>
    part.field === "arguments" || is.typing(part) || /^(token_tree|optional_chain)$/.test(part.type);
  return rest.every(isPlain) && !callee?.text.endsWith(">");
}

function same(node: Node, a: Term, b: Term): Term {
  const { strictnessOf, hasZeroValues } = node.file.language;
  const isIdentity = /^is\b|(Is|Same|_same)(Not)?$/.test(operatorOf(node)?.text ?? lastName(node));
  return equal(a, b, strictnessOf?.(node) ?? (isIdentity ? ["strict", "same"] : ["strict"]), hasZeroValues);
}

/** A format with its values put in, if it has only plain holes. */
function filled(format: Term, hole: RegExp, other: RegExp, values: Term[]): Term | undefined {
  const pieces = format.op === "constant" && typeof format.value === "string" ? format.value.split(hole) : [];
  const isPlain = !pieces.some((piece) => other.test(piece)) && values.every(({ op }) => op !== "keyword");
  if (pieces.length !== values.length + 1 || !isPlain) return undefined;
  const whole = joined(pieces.flatMap((piece, at) => [constant(piece), ...values.slice(at, at + 1)]));
  return { ...whole, uses: [...whole.uses, format], fixed: format.fixed && whole.fixed };
}

export function operation(node: Node, termOf: (node: Node) => Term): Term | undefined {
  const [left, right, more] = node.parts;
  if (!left || more) return undefined;
  if (!right) {
    const sign = /^(unary_|not_op)/.test(node.type) ? node.children[0]?.text : undefined;
    if (sign === "-" && is.number(left)) return constant(-Number(left.text), `-${termOf(left).hash}`);
    if (sign === "typeof") return relation(sign, [termOf(left)]);
    return sign === "!" || sign === "not" ? not(termOf(left)) : undefined;
  }
  const operator = is.operation(node) && !is.assignment(node) ? operatorOf(node)?.text.replace(/\s+/, " ") : undefined;
  if (!operator) return undefined;
  const [a, b] = [termOf(left), termOf(right)];
  if (/^(===?|is)$/.test(operator)) return same(node, a, b);
  if (/^(!==?|is not)$/.test(operator)) return not(same(node, a, b));
  if (/^(&&|and|\|\||or)$/.test(operator)) return logical(/&|and/.test(operator) ? "and" : "or", [a, b]);
  if (/^[<>]=?$/.test(operator))
    return relation(operator[1] ? "atMost" : "less", operator[0] === "<" ? [a, b] : [b, a]);
  if (operator === "in") return relation("contains", [b, a]);
  if (operator === "not in") return not(relation("contains", [b, a]));
  if (operator === "instanceof") return relation("instance", [a, b]);
  if (operator === "%")
    return filled(a, /%[sd]/, /%/, b.type === "tuple" ? (b.entries?.map(({ value }) => value) ?? []) : [b]);
  return operator === "+" && (isText(a) || isText(b)) ? joined([a, b]) : undefined;
}

function dedented(text: string): string {
  const margin = Math.min(...[...text.matchAll(/(?<=\n)[ \t]*(?=\S)/g)].map(([indent]) => indent.length), 200);
  return text.replace(new RegExp(`\\n[ \\t]{0,${margin}}`, "g"), "\n");
}

const FUNCTIONS: [name: RegExp, op: string][] = [
  [/^(isinstance)$/, "instance"],
  [/(\.includes|^(strings|slices)\.Contains)$/, "contains"],
  [/(\.starts[wW]ith|^strings\.HasPrefix)$/, "starts"],
  [/(\.ends[wW]ith|^strings\.HasSuffix)$/, "ends"],
  [/^errors\.Is$/, "isError"],
  [/^cmp\.Diff$/, "difference"],
  [/^(reflect\.DeepEqual|(bytes|slices|maps|cmp)\.Equal)$/, "equal"],
];

/** A call of a function that the language brings, and that assertions have another word for. */
export function wellKnown(call: Node, given: () => Term[], termOf: (node: Node) => Term): Term | undefined {
  const [receiver, method] = memberOf(call.parts[0] ?? call) ?? [];
  const name = `${receiver ? `${receiver.text.slice(-20)}.` : ""}${method ?? call.parts[0]?.text}`;
  const [text] = /\bdedent$/.test(name) ? given() : [];
  if (text?.op === "constant" && typeof text.value === "string") return constant(dedented(text.value));
  if (receiver && method === "format") return filled(termOf(receiver), /\{\}/, /[{}]/, given());
  const [items] = name === "set" ? given() : [];
  if (items?.op === "list" && items.entries && items.fixed) return list(items.entries, "set");
  const named = name === "dict" ? given() : [];
  if (named.length > 0 && named.every(({ op }) => op === "keyword")) {
    const entries = named.map((one) => ({ key: constant(one.value), value: one.args?.[0] ?? one, node: call }));
    return collection("map", "dictionary", entries);
  }
  const op = name === "len" ? name : FUNCTIONS.find(([pattern]) => pattern.test(name))?.[1];
  if (!op) return undefined;
  const [a, b, more] = receiver && /^[a-z]/.test(`${method}`) ? [termOf(receiver), ...given()] : given();
  if (!a || more) return undefined;
  return !b ? (op === "len" ? lengthOf(a) : undefined) : op === "equal" ? same(call, a, b) : relation(op, [a, b]);
}

/** What is asked of an error. Each part may be added, and none taken away. */
function demandsOf(term: Term): string[] {
  if (term.op === "map" || term.op === "new")
    return (term.entries?.map(({ value }) => value) ?? term.args ?? []).flatMap(demandsOf);
  const text = term.op === "keyword" ? `${term.args?.[0]?.value ?? term.hash}` : `${term.value ?? term.hash}`;
  return /^(Error|(Base)?Exception)$/.test(text) ? [] : [`raises ${text}`];
}

function throws(code: Term, wanted: Term[]): Term {
  const gist = (code.op === "function" && code.args?.[0]) || code;
  return {
    ...relation("throws", [gist.op === "await" ? (gist.args?.[0] ?? gist) : gist]),
    keeps: wanted.flatMap(demandsOf),
  };
}

function raising(node: Node, evaluator: Evaluator): Term | undefined {
  const [call, other] = node.parts[0]?.find(is.call, is.call) ?? [];
  const [statement, more] = statementsOf(node.get("body"));
  if (!call || other || !statement || !/^(raises|assertRaises(Regexp?)?)$/.test(lastName(call))) return undefined;
  const code = more || statement.type !== "expression_statement" ? node.get("body") : statement.parts[0];
  return code && evaluator.isForeign(call) ? throws(evaluator.of(code), evaluator.given(call)) : undefined;
}

/** The operands of a macro, whose tokens the grammar does not group. */
function tokenGroups(node: Node, evaluator: Evaluator): Term[] {
  const groups: Term[][] = [[]];
  for (const token of node.parts.at(-1)?.children.slice(1, -1) ?? [])
    if (token.text === ",") groups.push([]);
    else groups.at(-1)?.push(token.isNamed ? evaluator.of(token) : relation("token", [], token.text));
  return groups.flatMap((group) => (group.length > 1 ? relation("tokens", group) : group));
}

function says(key: string, node: Node, a: Term, b: Term): [arity: number, statement: Term] | undefined {
  const isExact = node.file.language.strictnessOf !== undefined;
  const exactly = (value: Term["value"]): Term =>
    node.file.language.hasZeroValues && !value ? not(a) : equal(a, constant(value), ["strict"]);
  const fields = (object: Term, wanted: Term): Term =>
    wanted.op === "map" && wanted.entries?.length
      ? logical(
          "and",
          wanted.entries.map((one) => fields(member(object, one.key), one.value)),
        )
      : equal(object, wanted, ["strict"]);
  const table: [RegExp, number, () => Term][] = [
    [/^(ok|truthy|error)$/, 1, () => a],
    [/^(falsy|if error)$/, 1, () => not(a)],
    [/^true$/, 1, () => (isExact ? exactly(true) : a)],
    [/^false$/, 1, () => (isExact ? exactly(false) : not(a))],
    [/^(null|nil|none)$/, 1, () => exactly(null)],
    [/^undefined$/, 1, () => exactly(undefined)],
    [/^defined$/, 1, () => not(exactly(undefined))],
    [/^((list|dict|set|tuple|sequence|multi line) )?(equals?|eql?|same)$/, 2, () => same(node, a, b)],
    [/^(len|length)$/, 2, () => (b.isZero ? not(lengthOf(a)) : equal(lengthOf(a), b, ["strict"]))],
    [/^match object$/, 2, () => fields(a, b)],
    [/^in$/, 2, () => relation("contains", [b, a])],
    [/^(contains?|includes?)$/, 2, () => relation("contains", [a, b])],
    [
      /^(match(es)?|regex)$/,
      2,
      () =>
        typeof b.value === "string" && isExact
          ? relation("contains", [a, constant(b.value)])
          : relation("matches", [a, b]),
    ],
    [/^(an )?instance(of)?$/, 2, () => relation("instance", [a, b])],
    [/^(less|below)$/, 2, () => relation("less", [a, b])],
    [/^(greater|above)$/, 2, () => relation("less", [b, a])],
    [/^(less (or )?equal|at most)$/, 2, () => relation("atMost", [a, b])],
    [/^(greater (or )?equal|at least)$/, 2, () => relation("atMost", [b, a])],
    [/^(close|almost equal)$/, 2, () => relation("near", [a, b])],
    [/^(count equal|elements match)$/, 2, () => relation("members", [a, b])],
    [/^is error$/, 2, () => relation("isError", [a, b])],
  ];
  const found = table.find(([pattern]) => pattern.test(key));
  return found && [found[1], found[2]()];
}

/** What an assertion says, if its words are known and its library is not the tests' own. */
export function statementOf(node: Node, evaluator: Evaluator): Term | undefined {
  if (node.type === "assert_statement") return node.parts[0] && evaluator.of(node.parts[0]);
  if (node.type === "with_statement") return raising(node, evaluator);
  const root = rootOf(node);
  if (!root || !evaluator.isForeign(node)) return undefined;
  const calls = callsAlong(node);
  if (calls.some((call) => call.get("function") && !isPlainCall(call))) return undefined;
  const [first = "", ...rest] = chain(node);
  const origin = originOf(root);
  const head = origin?.imported ? origin.names.slice(1).slice(-1) : lookUp(root).length > 0 ? [] : [first];
  // RSpec's matcher is an argument.
  const matcher = /^(to|not_to|to_not)$/.test(lastName(node)) ? argumentsOf(node)[0] : undefined;
  if (matcher) calls.splice(-1, 1, ...(is.call(matcher) ? [matcher] : []));
  // Only chai's assertions are properties. Any other that is not called does nothing.
  if (!is.call(node) && !rest.includes("to")) return undefined;
  const words: string[] =
    [...head, ...rest, ...chain(matcher)]
      .join(" ")
      .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
      .toLowerCase()
      .match(/[a-z]+/g) ?? [];
  const isNegated = words.filter((word) => NEGATION.test(word)).length % 2 === 1;
  const named = words.filter((word) => !FILLER.test(word) && !NEGATION.test(word)).join(" ");
  const last = words.at(-1) ?? "assert";
  const plain = /^(assert|refute)$/.test(last) ? "ok" : /^(be|is|not)$/.test(last) ? "equal" : "";
  const key = named === "error" && last === "is" ? "is error" : named || plain;

  const isMacro = node.type === "macro_invocation";
  const { testParameter } = node.file.language;
  const operands = (
    isMacro
      ? tokenGroups(node, evaluator)
      : calls.flatMap((call) =>
          evaluator.given(call, (one) => !isMessage(one)).slice(0, lastName(call) === "expect" ? 1 : undefined),
        )
  ).filter(({ hash }) => hash !== testParameter?.name);
  const [subject, ...others] = operands;
  if (!subject) return undefined;
  if (/^(throws?( error| async)?|rejects( throw( error)?)?)$/.test(key)) {
    const thrown = throws(subject, others);
    if (isNegated) return others.length > 0 ? undefined : not(thrown);
    return /rejects|async/.test(key) ? { ...thrown, hash: `later ${thrown.hash}` } : thrown;
  }
  if (/^raises( regexp?)?$/.test(key)) {
    const [code, ...given] = operands.slice(key === "raises" ? 1 : 2);
    const run = code && (code.op === "function" ? code : evaluator.applied(code, given));
    return run && throws(run, operands.slice(0, key === "raises" ? 1 : 2));
  }
  const [arity = Number.POSITIVE_INFINITY, statement] =
    says(key, node, words.includes("resolves") ? awaited(subject) : subject, others[0] ?? subject) ?? [];
  // One more operand is a message, unless it can be a tolerance, or the message came first.
  const extra = operands[arity];
  const isPlain =
    !extra ||
    isText(extra) ||
    !(
      isMacro ||
      isText(subject) ||
      typeof extra.value === "number" ||
      extra.op === "keyword" ||
      statement?.op === "near"
    );
  if (!statement || operands.length < arity || !isPlain) return undefined;
  return isNegated ? not(statement) : statement;
}
