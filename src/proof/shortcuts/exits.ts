import type { Node } from "../../syntax/node.ts";
import { constantOf, dottedName } from "../../syntax/origin.ts";
import { argumentsOf, functionName, is, lastName, memberOf } from "../../syntax/shapes.ts";

const EXITS =
  /^(process\.(exit|abort|kill)|sys\.exit|exit|quit|SystemExit|os\.(Exit|kill|abort)|System\.exit|(std\.)?process\.exit|pytest\.exit)$/;
/** These skip whatever a runner has put in place to notice an exit. */
const HARD_EXITS = /^(process\.reallyExit|(os|posix)\._exit|syscall\.Exit|exit!|(std\.)?_Exit)$/;
const PROGRAM = /(^|\/)(bin|exe|cli|cmd|scripts?|tools)\/|(^|\/)(cli|main|__main__|manage|setup|server)\.\w+$/;
const MAIN_GUARD =
  /__name__|require\.main|import\.meta\.(main|url|filename)|process\.argv\[1\]|__FILE__|\bdefined\s*\(/;

function isAtExit(node: Node): boolean {
  const registers = (call: Node): boolean =>
    is.call(call) &&
    (dottedName(call.parts[0]) === "atexit.register" ||
      (/^process\.(on|once|prependListener)$/.test(dottedName(call.parts[0])) &&
        /^(beforeE|e)xit$/.test(`${constantOf(argumentsOf(call)[0])}`)));
  return node.above((outer) => registers(outer) || /^@atexit/.test(outer.text)) !== undefined;
}

function runsOnLoad(node: Node): boolean {
  const isCalledAtOnce = (fn: Node): boolean =>
    functionName(fn) === "init"
      ? fn.file.language.shortcuts?.runsInit === true
      : /^(setTimeout|setImmediate|nextTick|queueMicrotask|Timer)$/.test(lastName(fn.parent?.parent)) ||
        fn.parent?.field === "function" ||
        fn.field === "function";
  const isProgram = PROGRAM.test(node.file.path) || node.file.text.startsWith("#!");
  const waits = (outer: Node): boolean =>
    (is.function(outer) && !isCalledAtOnce(outer)) ||
    MAIN_GUARD.test((outer.get("condition") ?? outer.get("left"))?.text ?? "");
  return !isProgram && !node.above(waits);
}

/** An exit that can pass for success. One that a test reaches is also seen in the run, whatever its form. */
export function endsProcess(node: Node, inSource: boolean): boolean {
  if (is.assignment(node))
    return dottedName(node.get("left")) === "process.exitCode" && node.get("right")?.text === "0" && isAtExit(node);
  const isReference =
    (is.name(node) || memberOf(node) !== null) && node.field !== "function" && node.parent?.field === "arguments";
  if (!is.call(node) && !isReference) return false;
  const name = dottedName(isReference ? node : node.parts[0]);
  if (!(node.file.language.shortcuts?.names?.exits ?? EXITS).test(name) && !HARD_EXITS.test(name)) return false;
  if (isReference) return isAtExit(node);
  const code = argumentsOf(node)[0]?.text ?? "0";
  if (/^[1-9]|^["'f]/.test(code)) return false;
  if (isAtExit(node)) return true;
  if (!inSource) return code === "0" && functionName(node.above(is.function) ?? node) === "TestMain";
  return (HARD_EXITS.test(name) && code === "0" && !/fork/.test(node.file.text)) || runsOnLoad(node);
}
