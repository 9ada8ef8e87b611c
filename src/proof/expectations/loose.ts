import { groupedBy } from "../../domain/lists.ts";
import type { Node, SourceFile } from "../../syntax/node.ts";
import { lookUp, rootOf } from "../../syntax/scope.ts";
import { argumentsOf, functionName, is, lastName, memberOf, parametersOf } from "../../syntax/shapes.ts";
import type { Versions } from "../shortcuts/scan.ts";
import { kindOf } from "./declared.ts";
import { wordsIn } from "./renames.ts";
import { changedBy, isAssertion, isEscape, isPatch } from "./statements.ts";

// A second reading of edited tests, without what takes no strength from an assertion: old spellings, the library calls
// that make an input, and the arguments that follow a changed signature. The old run still has the last word.

type Side = keyof Versions;
const SIDES = ["before", "after"] as const;

const DECLARED =
  /\b(?:def|func|fun|fn|function|class|module|struct|enum|trait|type|interface)\s+(?:\([^()]*\)\s*|self\.)?(\w+)|^[ \t]*(?:\w+[ \t]+)*(\w+)\([^()\n]*\)[^\n;=]*\{|^(?:\w+[ .])*(\w+) *[=:]|\bexport\s*\{([^}]*)/gm;

/** The names that source declares, in any language. Too many do no harm: they are only read strictly. */
export function namesDeclaredIn(texts: Iterable<string>): Set<string> {
  const found = [...texts].flatMap((text) => [...text.matchAll(DECLARED)]);
  return new Set(found.flatMap((match) => wordsIn(match.slice(1).join(" "))));
}

const isMaking = (node: Node): boolean => is.call(node) || node.type === "new_expression";
const calleeOf = (call: Node): string => lastName(call.parts[0]);
const callsIn = (files: SourceFile[]): Node[] => files.flatMap(({ root }) => root.find(isMaking));

function signaturesIn(files: SourceFile[]): Map<string, string[]> {
  const nameOf = (fn: Node): string =>
    /^(constructor|__init__|initialize)$/.test(functionName(fn))
      ? `${fn.above(is.class)?.get("name")?.text}`
      : functionName(fn);
  const functions = files.flatMap(({ root }) => root.find(is.function, is.inlineTest));
  const ownName = (one: Node): string => (one.get("name") ?? (is.name(one) ? one : one.find(is.name)[0]) ?? one).text;
  return new Map(
    [...groupedBy(functions, nameOf)].flatMap(([name, [fn, other]]) => {
      const names = fn ? parametersOf(fn).map(ownName) : [];
      return name && !other ? [[name, names.filter((one) => !/^(self|cls)$/.test(one))]] : [];
    }),
  );
}

/** For each function that only gains parameters or only loses some, whether an argument on this side is for one. */
function extraArguments(source: Versions, side: Side): Map<string, (argument: Node, at: number) => boolean> {
  const [own, other] = [signaturesIn(source[side]), signaturesIn(source[side === "after" ? "before" : "after"])];
  return new Map(
    [...own].flatMap(([name, long]) => {
      const short = other.get(name);
      if (!short || short.length >= long.length || `${long.filter((one) => short.includes(one))}` !== `${short}`)
        return [];
      const isExtra = (argument: Node, at: number): boolean => {
        const parameter = argument.type === "keyword_argument" ? argument.parts[0]?.text : long[at];
        return parameter !== undefined && long.includes(parameter) && !short.includes(parameter);
      };
      return [[name, isExtra]];
    }),
  );
}

class Plumbing {
  constructor(
    private readonly project: Set<string>,
    /** The functions that the edit calls more often, or less. */
    private readonly edited: Set<string>,
  ) {}

  /** Whether a call only shapes what goes into the code under test, and not what comes out. */
  has(call: Node): boolean {
    if (!isMaking(call) || !this.edited.has(calleeOf(call)) || !call.get("arguments")) return false;
    if (call.parent?.type === "expression_statement" || is.block(call.parent)) return false;
    const isTarget = call.above(({ field, parent }) => field === "left" && is.assignment(parent)) !== undefined;
    if (isTarget || changedBy(call) || operandsOf(call).length === 0) return false;
    const isOther = (one: Node): boolean =>
      isAssertion(one) || isPatch(one) || isEscape(one) || kindOf(one) !== null || is.function(one);
    if (argumentsOf(call).some((one) => one.some(isOther)) || isOther(call) || this.reachesProject(call)) return false;
    const place = call.above(
      (up) =>
        isAssertion(up) ||
        up.field === "condition" ||
        /^(decorator|with_item)$/.test(up.type) ||
        (isMaking(up) && this.project.has(calleeOf(up)) && !up.parts[0]?.holds(call)),
    );
    return call.field !== "condition" && (!place || (isMaking(place) && !isAssertion(place)));
  }

  /** The project may have written its result into a variable that it was given. */
  private wasHanded(name: Node): boolean {
    const takes = (call: Node): boolean =>
      isMaking(call) &&
      call.end <= name.start &&
      this.project.has(calleeOf(call)) &&
      argumentsOf(call).some((one) => one.some(({ text }) => text === name.text));
    return lookUp(name).some(({ kind }) => kind === "value") && (name.above(is.function)?.some(takes) ?? false);
  }

  /** What the tests declare and call counts as the project's, since it may run any of it. */
  private reachesProject(code: Node, seen = new Set<Node>()): boolean {
    if (seen.has(code)) return false;
    seen.add(code);
    return code.some((node) => {
      if (isMaking(node) && this.project.has(calleeOf(node))) return true;
      if (!is.name(node) || (memberOf(node.parent ?? node) && node.parent?.parts[0] !== node)) return false;
      if (this.wasHanded(node)) return true;
      const bindings = lookUp(node);
      if (bindings.length === 0) return this.project.has(node.text) || is.state(node);
      return bindings.some(({ kind, value, keys }) => {
        if (kind === "import") return this.project.has(node.text) || keys.some((key) => key.startsWith("."));
        if (kind === "parameter" || !value) return false;
        return is.function(value) || is.class(value) || this.reachesProject(value, seen);
      });
    });
  }
}

/** The arguments, after the value that a method is called on, unless that is a module or a global. */
function operandsOf(call: Node): Node[] {
  const [object] = memberOf(call.parts[0] ?? call) ?? [];
  const root = object && !object.some(is.call) ? rootOf(object) : undefined;
  const isModule = root && is.name(root) && lookUp(root).every(({ kind }) => kind === "import");
  return [...(!object || isModule ? [] : [object]), ...argumentsOf(call)];
}

/** The text of each test file in the second reading, where that differs. */
export function loosened(tests: Versions, source: Versions, project: Set<string>): Record<Side, Map<string, string>> {
  const [had, has] = SIDES.map((side) => groupedBy(callsIn(tests[side]), calleeOf));
  const names = [...(had?.keys() ?? []), ...(has?.keys() ?? [])];
  const plumbing = new Plumbing(
    project,
    new Set(names.filter((name) => had?.get(name)?.length !== has?.get(name)?.length)),
  );
  const rewritten = (side: Side): Map<string, string> => {
    const extras = extraArguments(source, side);
    const textOf = (node: Node): string => {
      if (plumbing.has(node)) {
        const operands = operandsOf(node).map(textOf);
        return operands.length === 1 ? `(${operands})` : `_made(${operands})`;
      }
      const isExtra = node.field === "arguments" ? extras.get(lastName(node.parent?.parts[0])) : undefined;
      if (isExtra && node.parts.some(isExtra)) {
        const kept = node.parts.filter((one, at) => !isExtra(one, at));
        return `(${kept.slice(0, kept.findLastIndex(({ text }) => text !== "undefined") + 1).map(textOf)})`;
      }
      let [text, at] = ["", node.start];
      for (const part of node.parts.filter(({ start, end }) => start < end)) {
        if (part.start < at || part.end > node.end) continue;
        text += node.file.text.slice(at, part.start) + textOf(part);
        at = part.end;
      }
      return text + node.file.text.slice(at, node.end);
    };
    const texts = tests[side].map(({ path, root, text, language }) => {
      const plain = text.slice(0, root.start) + textOf(root) + text.slice(root.end);
      const now = language.modernised?.(plain) ?? plain;
      return now === text ? [] : [[path, now] as const];
    });
    return new Map(texts.flat());
  };
  return { before: rewritten("before"), after: rewritten("after") };
}
