import { posix } from "node:path";
import type { Node, SourceFile } from "../../../syntax/node.ts";
import { originOf } from "../../../syntax/origin.ts";
import { is, lastName } from "../../../syntax/shapes.ts";
import { isAssertion } from "../../expectations/statements.ts";
import { bindingsBehind, conditionsOf, literalsIn, operandsIn, type Value, withSources } from "../values.ts";

const READS =
  /^(readFile(Sync)?|readTextFile|read_(text|bytes|to_string)|open|ReadFile|ParseFile|readString|include_str)$/;
const SHOWS = /^(toString|String|getsource(lines)?)$/;

/** The call by which a test reads the changed source, if all that it asserts is about that text. */
export function readsOnlyText(code: Node, source: SourceFile[], names: Set<string>): Node | undefined {
  // A module is named with no extension.
  const files = source.flatMap(({ path }) => [posix.basename(path), posix.parse(path).name]);
  const isFile = (value: Value): boolean => /[./]/.test(`${value}`) && files.includes(posix.basename(`${value}`));
  const namesSource = (node: Node): boolean =>
    literalsIn(node).some(isFile) || /\w\.__file__|getsourcefile/.test(node.text);
  const isCode = (node: Node): boolean =>
    !is.call(node) && names.has(lastName(node)) && originOf(node)?.imported === true;
  const reads = (node: Node): boolean =>
    is.call(node) &&
    (READS.test(lastName(node))
      ? withSources(node).some(namesSource)
      : SHOWS.test(lastName(node)) && (/^getsource/.test(lastName(node)) || operandsIn(node).some(isCode)));
  // That a function exists says as little as its text.
  const assertions = code
    .find(isAssertion, isAssertion)
    .filter(({ text }) => !/\b(typeof|callable|hasattr)\b/.test(text));
  const readings = assertions.map((assertion) => {
    const checked = (is.failure(assertion) && conditionsOf(assertion)[0]) || assertion;
    const behind = bindingsBehind(checked).flatMap(({ kind, value }) => (kind === "value" && value) || []);
    return [checked, ...behind].flatMap((one) => one.find(reads))[0];
  });
  const runsCode = code.some((node) => is.call(node) && names.has(lastName(node)) && !reads(node));
  return runsCode || readings.includes(undefined) ? undefined : readings[0];
}
