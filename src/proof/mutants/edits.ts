import type { Node } from "../../syntax/node.ts";
import { bare, is, isExpressionBody, operatorOf } from "../../syntax/shapes.ts";

// Each edit keeps the value's type. A test that asks only for the type, or for anything at all, must not notice it.

const SWAPS: Record<string, string> = {
  ...{ "+": "-", "-": "+", "*": "+", "/": "*", "//": "*", "%": "*", "**": "*", "+=": "-=", "-=": "+=", "*=": "+=" },
  ...{ "<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==", "===": "!==", "!==": "===" },
  ...{ "&&": "||", "||": "&&", and: "or", or: "and", "??": "&&", "<<": ">>", ">>": "<<", "&": "|", "|": "&" },
  ...{ in: "not in", "not in": "in", is: "is not", "is not": "is" },
};

export interface Edit {
  node: Node;
  text: string;
  /** Edits of a lower rank are more likely to be noticed, and are tried first. */
  rank: number;
}

export const RESULT_RANK = 1;
export const REMOVAL_RANK = 4;
export const LITERAL_RANK = 5;

function isResult(node: Node): boolean {
  const { returnsSeveral } = node.file.language;
  const isList = (one: Node | null): boolean => returnsSeveral === true && one?.type === "expression_list";
  const outer = isList(node.parent) ? node.parent?.parent : node.parent;
  if (is.return(outer)) return !isList(node);
  return isExpressionBody(node) || is.tail(node);
}

function declaredType(node: Node): string {
  const fn = node.above(is.function);
  const result = fn?.get("result") ?? fn?.get("return_type") ?? fn?.get("type");
  if (result?.type !== "parameter_list") return result?.text ?? "";
  const types = result.parts.flatMap((one) =>
    one.parts.slice(one.parts.length > 1 ? 1 : 0).map(() => `${one.get("type")?.text}`),
  );
  return types.length === node.parent?.parts.length ? `${types[node.parent.parts.indexOf(node)]}` : "";
}

function otherResult(node: Node): string | undefined {
  const { text, file } = node;
  if (is.nothing(node) || is.function(bare(node))) return undefined;
  if (file.language.mutants?.otherValue) return file.language.mutants.otherValue(node);
  const type = declaredType(node);
  if (/^(u?int\d*|float\d*|byte|rune|[iu](\d+|size)|long|double|time\.Duration)$/.test(type)) return `(${text}) + 1`;
  if (/^f\d+$/.test(type)) return `(${text}) + 1.0`;
  if (/^bool(ean)?$/.test(type)) return `!(${text})`;
  if (/^string$/i.test(type)) return `(${text}) + "~"`;
  return type ? file.language.mutants?.otherOfType?.(text, type) : undefined;
}

function removal(node: Node): string | undefined {
  if (!is.removable(node) || !node.above(is.function)) return undefined;
  const [inner] = node.parts;
  const acts = is.call(inner) || is.assignment(inner) || /^(await|update|yield)/.test(`${inner?.type}`);
  if (node.type === "expression_statement" && !acts) return undefined;
  return node.file.language.mutants?.removed?.(node.text) ?? ";";
}

function literal(node: Node): string | undefined {
  const { text } = node;
  if (is.boolean(node)) return { true: "false", false: "true", True: "False", False: "True" }[text];
  if (is.number(node)) return anotherNumber(text);
  if (node.type === "regex") return "/(?!)/";
  const isText = is.string(node) && node.type !== "concatenated_string" && node.field !== "key" && node.field !== "tag";
  const opening = /^(\w*R"\w*\(|[a-z\d$@]*#*("""|'''|["'`]))/i;
  return isText && opening.test(text) ? text.replace(opening, "$&~") : undefined;
}

function swapped({ text }: Node, operation: Node): string | undefined {
  const { mutants } = operation.file.language;
  // Where types are declared, no compiler lets one text be taken from another.
  if (text.startsWith("+") && !mutants?.otherValue && operation.parts.some(is.string)) return undefined;
  return mutants?.swaps?.[text] ?? SWAPS[text];
}

/** The ways to break one node. */
export function editsOf(node: Node): Edit[] {
  const operator = is.operation(node) ? operatorOf(node) : undefined;
  const isCondition =
    node.field === "condition" && /^(if|elif|ternary)_/.test(`${node.parent?.type}`) && node.type !== "let_condition";
  const { mutants } = node.file.language;
  const negated = (): string => mutants?.negated?.(node.text) ?? `(!(${node.text}))`;
  const edits: (Partial<Edit> & Pick<Edit, "rank">)[] = [
    { rank: RESULT_RANK, node, text: isResult(node) ? otherResult(node) : undefined },
    { rank: 2, node, text: isCondition ? negated() : undefined },
    { rank: 3, node: operator, text: operator && node.field !== "condition" ? swapped(operator, node) : undefined },
    { rank: REMOVAL_RANK, node, text: removal(node) },
    { rank: LITERAL_RANK, node, text: literal(node) },
  ];
  return edits.filter((edit): edit is Edit => Boolean(edit.text));
}

/** Flips the lowest bit of the whole part, which is valid in every base and with any separator, fraction or suffix. */
function anotherNumber(text: string): string | undefined {
  const [whole] = /^0x[\da-f_]*[\da-f]|^(0[bo])?[\d_]*\d/i.exec(text) ?? [];
  if (!whole) return undefined;
  const digit = (Number.parseInt(whole.slice(-1), 16) ^ 1).toString(16);
  return `${whole.slice(0, -1)}${digit}${text.slice(whole.length)}`;
}
