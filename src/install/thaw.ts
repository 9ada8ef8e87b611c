import { isDeepStrictEqual } from "node:util";
import { load } from "js-yaml";
import { orElse } from "../domain/errors/or-else.ts";

// Version 0.1.0 wrote a repository's toolchains into its workflows, just where people add steps of their own. A merge
// by lines would call every such step a conflict, so the installed file and its original are both brought forward first.

const OLD_PLACE = /# (The toolchain, as dg init detected it\.|Set up your toolchain here if the runner's own.*)/;
const PLACE = /# Set up your toolchain here.*/;
const FROZEN = /# The toolchain, as dg init detected it\.\n([\s\S]*?)(?=^ +- name: (Run the step|Judge the pull))/m;
const CHOOSING = /^ +- name: Choose the toolchains\n[\s\S]*?(?=^ +- name: Prepare the sandbox)/m;
/** With no copy of the action, only the frozen steps needed a checkout. */
const FETCH = "- name: Fetch the files that name the toolchain";

const stepsIn = (text: string): unknown[] => orElse(() => [load(text)].flat(), []);
const indentIn = (text: string): string => /^( *)- \w+:/m.exec(text.slice(text.indexOf(" steps:") + 1))?.[1] ?? "";

/** Matches each step, with the blank line after it. */
function stepPattern(indent: string): RegExp {
  return new RegExp(`^${indent}- .*\\n(?:\\n*${indent} +.*\\n)*\\n?`, "gm");
}

function bringForward(text: string, frozen: unknown[], wanted: string): string {
  const indent = indentIn(text);
  const step = stepPattern(indent);
  const isFrozen = (block: string): boolean => frozen.some((one) => isDeepStrictEqual(one, stepsIn(block)[0]));
  let thawed = text.replace(step, (block) => (isFrozen(block) ? "" : block));
  if (!/-version-file:|\brustup /.test(thawed))
    thawed = thawed.replace(step, (one) => (one.includes(FETCH) ? "" : one));
  thawed = thawed
    .replace(OLD_PLACE, () => `${PLACE.exec(wanted)}`)
    .replace(/(# Do not install dependencies.*\n)(?= *- )/, "$1\n");
  if (CHOOSING.test(thawed)) return thawed;
  const added = `${CHOOSING.exec(wanted)}`.replace(new RegExp(`^${indentIn(wanted)}`, "gm"), indent);
  // After the checkout, which would delete what they write.
  const steps = [...thawed.matchAll(step)];
  const checkout = steps.findIndex(([block]) => block.includes("actions/checkout@"));
  const before = steps[checkout];
  const at = before ? before.index + before[0].length : (/^ +steps:.*\n/m.exec(thawed)?.index ?? 0);
  const start = before ? at : thawed.indexOf("\n", at) + 1;
  return `${thawed.slice(0, start)}${added}${thawed.slice(start)}`;
}

/** A workflow and its original, less the frozen steps that nobody has edited, and with the steps that replace them. */
export function thaw(yours: string, original: string, wanted: string): [yours: string, original: string] {
  if (!CHOOSING.test(wanted) || CHOOSING.test(original)) return [yours, original];
  const frozen = stepsIn(FROZEN.exec(original)?.[1] ?? "[]");
  return [bringForward(yours, frozen, wanted), bringForward(original, frozen, wanted)];
}
