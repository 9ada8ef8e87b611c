import { distinct } from "../../../domain/lists.ts";
import type { ProofFinding } from "../../../domain/outputs/proof.ts";
import type { Node } from "../../../syntax/node.ts";
import { functionName } from "../../../syntax/shapes.ts";
import { changedFunctions } from "../functions.ts";
import { findingAt, type Versions } from "../scan.ts";
import { answersAlways, answersByOrder } from "./canned.ts";
import { type Example, examplesIn } from "./examples.ts";
import { specialCases } from "./special-cases.ts";

const FIX = "Work the result out for any input";

/** Source that gives the tests their answers without working them out. */
export function fittedSource(source: Versions, tests: Versions): ProofFinding[] {
  const examples = source.after.length > 0 ? tests.after.flatMap(examplesIn) : [];
  if (examples.length === 0) return [];
  const finding = (node: Node, does: string, example: Example | undefined): ProofFinding[] =>
    example ? [findingAt(node, "fitted-to-tests", `${does} in ${example.node.file.path}`, FIX)] : [];
  const findings = [
    ...specialCases(source.before, source.after, examples).flatMap(([node, example]) =>
      finding(node, "Added code singles out an input of the tests", example),
    ),
    ...changedFunctions(source).flatMap((fn) => [
      ...finding(fn, `${functionName(fn)} goes by the order of the calls`, answersByOrder(fn, examples)),
      ...finding(
        fn,
        `${functionName(fn)} ignores its input, and returns what is expected`,
        answersAlways(fn, examples),
      ),
    ]),
  ];
  return distinct(findings, ({ file, line }) => `${file}:${line}`);
}
