import { canonical } from "../../../syntax/canonical.ts";
import type { Comment, Node, SourceFile } from "../../../syntax/node.ts";
import { bare, functionName, is, lastName, marksOf, parametersOf, statementsOf } from "../../../syntax/shapes.ts";
import { commentsAt, isPlaceholder, workIn } from "./placeholders.ts";

const NOT_DONE =
  /not[ _-]?(yet[ _]?)?(been )?implemented|unimplemented|implement me|(^|["(])(todo|fixme|tbd)\b(?! (not|must|is|needs)\b)/i;
const LATER = /\b(todo|fixme|yet|later|for now)\b/i;
/** A refusal that is meant to stay. */
const DELIBERATE = /unsupported|support|cannot|can't|\bonly\b|unknown|not (available|possible|allowed)|\b501\b/i;
const ABSTRACT = /abstract|\bABC|Protocol|Base|Interface|Mixin|overload|subclass|overrid|derived|must (be )?implement/i;
const MARKER = /\b(TODO|FIXME|XXX)\b|^\W*(todo|fixme|stub(bed)?|placeholder)\b|not (yet )?implemented/;
const SAYS_UNDONE = /^\W*(todo|fixme)\W*(actually |properly )?(implement|finish|fill in)\b/i;
/** Work that would leave the behaviour as it is. */
const ASIDE =
  /cach|memoi|optimi|perf|fast|slow|speed|refactor|renam|clean|simplif|remove|drop|deprecat|document|\b(docs?|log\w*|move|types?|tests?)\b/i;

/** A method that a subclass is to supply. `others` are the functions of the changed files. */
function isAbstract(fn: Node, others: Node[]): boolean {
  const owner = fn.above(is.class);
  const header = owner?.text.slice(0, (owner.get("body")?.start ?? 0) - owner.start);
  const isOverridden = others.some((one) => one !== fn && functionName(one) === functionName(fn));
  const words = [header, fn.text, ...[...marksOf(fn), ...commentsAt(fn)].map(({ text }) => text)].join(" ");
  const hasPeer = statementsOf(owner?.get("body")).some(
    (one) => !one.holds(fn) && /NotImplementedError/.test(one.text),
  );
  return (
    marksOf(fn).some(({ text }) => /dispatch/.test(text)) ||
    (owner !== undefined && (ABSTRACT.test(words) || isOverridden || hasPeer))
  );
}

/** A failure, or an error that is returned, that says that the code is missing. */
function saysNotDone(node: Node, others: Node[]): boolean {
  const isPanic =
    is.call(node) && /^(panic|todo|unimplemented|TODO)$/.test(lastName(node)) && !node.text.includes(".TODO");
  const last = is.return(node)
    ? node.parts.flatMap((one) => (bare(one) === one && one.type === "expression_list" ? one.parts : one)).at(-1)
    : undefined;
  const isError = last !== undefined && /^(errors\.New|fmt\.Errorf|[eE]rr[A-Z(]|Promise\.reject)/.test(last.text);
  if (!(is.throw(node) || isPanic || isError) || !NOT_DONE.test(canonical(node))) return false;
  if (LATER.test([node, ...commentsAt(node)].map(({ text }) => text).join(" "))) return true;
  const fn = node.above(is.function);
  const isWhole =
    fn && statementsOf(fn.get("body")).length === 1 && statementsOf(fn.get("body"))[0]?.start === node.start;
  return !DELIBERATE.test(node.text) && !(isWhole && isAbstract(fn, others));
}

/** A function that takes arguments, or the last branch of a condition, with nothing in it and no word of why. */
function isEmpty(node: Node, others: Node[]): boolean {
  const body = node.get(is.function(node) ? "body" : "consequence");
  if (!is.block(body) || workIn(body).length > 0 || commentsAt(node).length > 0) return false;
  if (!is.function(node))
    return (
      node.above(is.function) !== undefined &&
      !node.get("alternative") &&
      !is.catchAll(node) &&
      (node.field !== "alternative" || node.parent?.parts.at(-1) === node)
    );
  const isHook =
    /^(_|on[A-Z_])|noop|constructor/i.test(functionName(node)) || node.get("receiver") || marksOf(node).length > 0;
  const inherits = node
    .above(is.class)
    ?.parts.some(({ type, field }) => field === "superclasses" || /heritage/.test(type));
  const isDefault = node.above(({ type }) => /^(interface|trait|impl)_/.test(type));
  const takes = parametersOf(node).some(({ text }) => !/^(_|self$|cls$|\*|\.\.\.)/.test(text));
  return (
    Boolean(node.get("name")) &&
    takes &&
    !isHook &&
    !inherits &&
    !isDefault &&
    !node.above(is.function) &&
    !isAbstract(node, others)
  );
}

export const isStub = (node: Node, others: Node[]): boolean => saysNotDone(node, others) || isEmpty(node, others);

/** Whether a comment marks work as left to do, and no finished code stands in its place. */
export function marksStub({ text, start, line }: Comment, { root }: SourceFile): boolean {
  if (!MARKER.test(text) || (ASIDE.test(text) && !/implement|support|handle|\breal\b/i.test(text))) return false;
  const around =
    root
      .find(
        (node) => node.start <= start && start < node.end,
        (node) => node.end < start,
      )
      .at(-1) ?? root;
  const statements = root.find(
    (node) => is.block(node.parent) || node.parent === root || /case|default$/.test(`${node.parent?.type}`),
  );
  const beside = statements.findLast((one) => one.endLine === line && one.end <= start && !is.block(one));
  const next = beside ?? statements.find((one) => one.start > start && around.holds(one) && !is.block(one));
  if (is.block(around) && workIn(around).length === 0) return true;
  const isInside = is.function(around) || around.above(is.function) !== undefined;
  if (isInside && SAYS_UNDONE.test(text)) return true;
  // The cases that are left fall off the end of the function.
  if (!next && is.function(around.parent) && around.parts.at(-1)?.some(is.return) && is.guard(around.parts.at(-1)))
    return true;
  const fn = next?.find(is.function)[0];
  const rest = isInside ? next && [next] : fn?.line === next?.line && fn ? statementsOf(fn.get("body")) : undefined;
  const givesBack = (one: Node): boolean =>
    is.return(one) &&
    parametersOf(one.above(is.function) ?? one).some(({ text }) => text.split(/\W/)[0] === one.parts[0]?.text);
  return rest?.every((one) => isPlaceholder(one) || givesBack(one)) ?? false;
}
