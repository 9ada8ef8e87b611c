import { distinct } from "../../../domain/lists.ts";
import type { ProofFinding } from "../../../domain/outputs/proof.ts";
import type { Node } from "../../../syntax/node.ts";
import { functionName, is, lastName } from "../../../syntax/shapes.ts";
import type { TestResult } from "../../../testing/testbed.ts";
import { bodyFor } from "../../expectations/bodies.ts";
import { novelty } from "../../expectations/lost.ts";
import { type Runs, reversals } from "../../runs/reversals.ts";
import { changedFunctions, namedFunctions } from "../functions.ts";
import { findingAt, type Versions } from "../scan.ts";
import { comparesWithItself, comparisonsIn, copiedBy, tabulatesItself } from "./mirrors.ts";
import { setAside, skipsByChoice } from "./set-aside.ts";
import { readsOnlyText } from "./source-text.ts";

function skipped(mark: Node): ProofFinding {
  const fix = "Make the test run and pass";
  return findingAt(mark, "skipped-test", "A new test is skipped or expected to fail, on every machine", fix);
}

/** New tests that seem to show a change of source, and do not. */
export function idleTests(source: Versions, runs: Runs): ProofFinding[] {
  if (source.after.length === 0) return [];
  const { change, base, green, red } = runs;
  const [changed, earlier] = [changedFunctions(source), namedFunctions(source.before)];
  const changedNames = new Set(changed.map(functionName));
  const names = new Set(namedFunctions(source.after).map(functionName));
  const isChanged = (node: Node): boolean => is.call(node) && changedNames.has(lastName(node));
  const known = new Set(base.tests.map(({ id }) => id));
  const reds = new Set(reversals(runs).red.map(({ id }) => id));
  const hasBitten = new Set(red.tests.filter((test) => test.status === "failed" && !test.crashed).map(({ id }) => id));

  function faultsOf(test: TestResult): ProofFinding[] {
    const declared = bodyFor(change.after, test)?.declared;
    if (!declared) return [];
    if (test.status === "skipped") {
      const mark = !known.has(test.id) && skipsByChoice(declared.node, isChanged);
      return mark ? [skipped(mark)] : [];
    }
    const text = reds.has(test.id) && readsOnlyText(declared.code, source.after, names);
    if (text) {
      const fix = "Run the code and assert on what it does";
      return [findingAt(text, "tests-source-text", `${test.id} only reads the source as text`, fix)];
    }
    return comparisonsIn(declared.code).flatMap((sides) => {
      const isSelf =
        !hasBitten.has(test.id) &&
        [comparesWithItself, tabulatesItself].some((does) => does(sides, declared, isChanged));
      const copied = copiedBy(sides, changed, earlier, isChanged);
      if (!isSelf && !copied) return [];
      const from = copied ? `a copy of ${functionName(copied)}` : "the code that it tests";
      const fix = "Expect values that were worked out another way";
      return findingAt(sides[1], "mirrored-test", `A new test takes what it expects from ${from}`, fix);
    });
  }

  const fresh = green.tests.filter(novelty(change, base));
  // The rows of a table share one body.
  const tests = distinct(fresh, (test) => (test.status === "passed" ? bodyFor(change.after, test) : test));
  const findings = [...setAside(change.code).map(skipped), ...tests.flatMap(faultsOf)];
  return distinct(findings, ({ code, file, line }) => `${code} ${file}:${line}`);
}
