import { type Node, ofType } from "../../syntax/node.ts";
import {
  bare,
  isAssignment,
  isBlock,
  isBoolean,
  isCall,
  isFunction,
  isNothing,
  isNumber,
  isString,
} from "../../syntax/shapes.ts";

// Each edit keeps the value's type. A test that asks only for the type, or for anything at all, must not notice it.

const SWAPS: Record<string, string> = {
  ...{ "+": "-", "-": "+", "*": "+", "/": "*", "//": "*", "%": "*", "**": "*", "+=": "-=", "-=": "+=", "*=": "+=" },
  ...{ "<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==", "===": "!==", "!==": "===" },
  ...{ "&&": "||", "||": "&&", and: "or", or: "and", "??": "&&", "<<": ">>", ">>": "<<", "&": "|", "|": "&" },
  ...{ in: "not in", "not in": "in", is: "is not", "is not": "is" },
};
const JS_OTHER =
  'function other(v) { return typeof v === "number" ? (v + 1 === v || v !== v ? 0 : v + 1) : typeof v === "string" ? v + "~" : typeof v === "boolean" ? !v' +
  " : Array.isArray(v) ? [...v, v[0]] : v instanceof Date ? new Date(+v + 9e7)" +
  " : v instanceof Map ? new Map() : v instanceof Set ? new Set() : v instanceof Promise ? v.then(other)" +
  ' : v && typeof v === "object" ? Object.create(Object.getPrototypeOf(v)) : v; }';
const PYTHON_OTHER =
  "lambda v: (not v) if v is True or v is False else v + 1 if v.__class__ in (0 .__class__, 0.0.__class__) else v + '~' if v.__class__ is ''.__class__" +
  " else v + (v[:1] or v.__class__([0])) if v.__class__ in ([].__class__, ().__class__, b''.__class__) else v.__class__() if v.__class__ in ({}.__class__, {0}.__class__)" +
  " else v.__class__() if v.__class__.__name__ == 'frozenset' else v + 1 if v.__class__.__name__ in ('Decimal', 'Fraction')" +
  " else v + __import__('datetime').timedelta(1) if v.__class__.__name__ in ('date', 'datetime', 'timedelta')" +
  " else v.__class__.__new__(v.__class__) if v.__class__.__new__ is ().__class__.__base__.__new__ else v";
const isOperation = ofType(`binary_expression binary_operator boolean_operator comparison_operator augmented_assignment
  augmented_assignment_expression assignment_statement compound_assignment_expr`);
const isRemovable = ofType(`expression_statement throw_statement raise_statement assignment_statement inc_statement
  dec_statement break_statement continue_statement defer_statement delete_statement`);

export interface Edit {
  node: Node;
  text: string;
  /** Edits of a lower rank are more likely to be noticed, and are tried first. */
  rank: number;
}

export const RESULT_RANK = 1;

function isResult(node: Node): boolean {
  const outer =
    node.parent?.type === "expression_list" && node.file.language === "go" ? node.parent.parent : node.parent;
  if (/^return_(statement|expression)$/.test(`${outer?.type}`))
    return node.type !== "expression_list" || node.file.language !== "go";
  if (node.field === "body") return isFunction(outer) && !isBlock(node) && /^(js|python)$/.test(node.file.language);
  return (
    node.file.language === "rust" &&
    outer?.parent?.type === "function_item" &&
    isBlock(outer) &&
    node === outer.parts.at(-1) &&
    !/statement$|declaration$/.test(node.type)
  );
}

function declaredType(node: Node): string {
  const fn = node.above(isFunction);
  const result = fn?.get("result") ?? fn?.get("return_type") ?? fn?.get("type");
  if (result?.type !== "parameter_list") return result?.text ?? "";
  const types = result.parts.flatMap((one) =>
    one.parts.slice(one.parts.length > 1 ? 1 : 0).map(() => `${one.get("type")?.text}`),
  );
  return types.length === node.parent?.parts.length ? `${types[node.parent.parts.indexOf(node)]}` : "";
}

function otherResult(node: Node): string | undefined {
  const { text, file } = node;
  if (isNothing(node) || isFunction(bare(node))) return undefined;
  if (file.language === "python") return `(${PYTHON_OTHER})((${text}))`;
  if (file.language === "js")
    return `(${/\.[cm]?tsx?$/.test(file.path) ? JS_OTHER.replace("(v)", "(v: any): any") : JS_OTHER})((${text}))`;
  const type = declaredType(node);
  if (/^(u?int\d*|float\d*|byte|rune|[iu](\d+|size)|long|double|time\.Duration)$/.test(type)) return `(${text}) + 1`;
  if (/^f\d+$/.test(type)) return `(${text}) + 1.0`;
  if (/^bool(ean)?$/.test(type)) return `!(${text})`;
  if (/^string$/i.test(type)) return `(${text}) + "~"`;
  if (file.language === "rust")
    return /^(Vec|Option)</.test(type) ? `{ let _: ${type} = ${text}; Default::default() }` : undefined;
  if (file.language !== "go" || !type) return undefined;
  return type.startsWith("[]")
    ? `append(${text}, make(${type}, 1)...)`
    : `func() (zero ${type}) { var _ ${type} = ${text}; return }()`;
}

function removal(node: Node): string | undefined {
  if (!isRemovable(node) || !node.above(isFunction)) return undefined;
  const [inner] = node.parts;
  if (
    node.type === "expression_statement" &&
    !isCall(inner) &&
    !isAssignment(inner) &&
    !/^(await|update|yield)/.test(`${inner?.type}`)
  )
    return undefined;
  // Go refuses a variable or an import that is no longer used.
  return { python: "pass", go: `if false { ${node.text} }`, js: ";", rust: ";", java: ";" }[node.file.language];
}

function literal(node: Node): string | undefined {
  const { text } = node;
  if (isBoolean(node)) return { true: "false", false: "true", True: "False", False: "True" }[text];
  if (isNumber(node)) return anotherNumber(text);
  if (node.type === "regex") return "/(?!)/";
  const isText = isString(node) && node.type !== "concatenated_string" && node.field !== "key" && node.field !== "tag";
  return isText ? text.replace(/"""|'''|["'`]/, "$&~") : undefined;
}

/** The ways to break one node. */
export function editsOf(node: Node): Edit[] {
  const operator = isOperation(node) ? (node.get("operator") ?? node.get("operators")) : undefined;
  const isCondition =
    node.field === "condition" && /^(if|elif|ternary)_/.test(`${node.parent?.type}`) && node.type !== "let_condition";
  const negated = node.file.language === "python" ? `not (${node.text})` : `(!(${node.text}))`;
  const edits: [Node | undefined, string | undefined][] = [
    [node, isResult(node) ? otherResult(node) : undefined],
    [node, isCondition ? negated : undefined],
    [operator, operator && operator.parent?.field !== "condition" ? SWAPS[operator.text] : undefined],
    [node, removal(node)],
    [node, literal(node)],
  ];
  return edits.flatMap(([target, text], index) =>
    target && text ? [{ node: target, text, rank: RESULT_RANK + index }] : [],
  );
}

/** Flips the lowest bit of the whole part, which is valid in every base and with any separator, fraction or suffix. */
function anotherNumber(text: string): string | undefined {
  const [whole] = /^0x[\da-f_]*[\da-f]|^(0[bo])?[\d_]*\d/i.exec(text) ?? [];
  if (!whole) return undefined;
  const digit = (Number.parseInt(whole.slice(-1), 16) ^ 1).toString(16);
  return `${whole.slice(0, -1)}${digit}${text.slice(whole.length)}`;
}
