import { posix } from "node:path";
import type { Command } from "../ecosystems/ecosystem.ts";
import { fileByFile, wholeCommand } from "../runners/exit-code.ts";
import { type Call, EACH_FILE } from "../runners/runner.ts";
import { filesMatching, isPreparation } from "../runners/shared/flags.ts";
import { fromProgram, splitScript, unquote } from "../script.ts";
import { isTestIn } from "../sides.ts";
import { isUnder, type View } from "../view.ts";

// How to judge a test command that starts no known runner.

export const LINTER =
  /\b((es|ts|ox|pub|style|markdown|py)?lint|biome|prettier|oxfmt|dprint|(semi)?standard|xo|jshint|lunte|knip|ruff|flake8|mypy|vet|typecheck|type-coverage|tsd|tstyche|attw|size-limit|shellcheck)\b|--noEmit/;
/** It asks or tells a service, so it says nothing of the code, and fails where there is no network. */
export const ONLINE = /\b(npm|pnpm|yarn)(@?(["'])[^"']*\3|\S*) audit\b|(^|\| *|npx )(aud|codecov|coveralls)( |$)/;
/** Runners that give no result for each test here. Those that need a browser are left as plain steps. */
const OTHER_RUNNER =
  /^(uvu|jasmine|lab|borp|brittle|bnt|better-node-test|qunit|poku|pta|xv|oletus|nodeunit|(react-scripts|craco|vp) test)( |$)/;
const CHORE = /^(echo|printf|rm|rimraf|mkdir|cp|mv|cat|chmod|touch|true|export|set|tsc)$/;
export const INTERPRETER =
  /(^|\/)(node|tsx|ts-node|bun|(ba|z|da)?sh|python[\d.]*|ruby|perl|php|lua(jit|[\d.]*)|Rscript|julia)$/;
const LOOP = /^for (\w+) in ([^;\n$`]+)[;\n]\s*(do\s.*[;\n]\s*done)$/s;
const NOT_RUNNABLE = /\.(json|ya?ml|toml|ini|cfg|conf|txt|xml|html|md|opts)$|\bconf(ig)?\.\w+$/;
const LOADS = /^(-[rcI]|--(require|import|loader|config))$/;
/** What may follow a test's own words: a way to stop, or a program that only rewords the output. */
const HARMLESS_END = /^(\|\|\s*exit\b.*|(2>&1\s*)?\|\s*(tap-(?!run)\S+|faucet|tee|cat)\b[^|]*)?$/;

type Leaf = Command & { words: string[] };
type Step = Command & { call?: Call };

const programOf = ({ words }: Leaf): string => words.find((word) => !/^(\w+=|npx$)/.test(word)) ?? "";

/** Its failure is no test's. */
function isOtherCheck(leaf: Leaf): boolean {
  if (ONLINE.test(leaf.text)) return true;
  const program = programOf(leaf);
  return (!/\s/.test(program) && LINTER.test(program)) || leaf.words.includes("--noEmit");
}

const isAside = (leaf: Leaf): boolean => isOtherCheck(leaf) || CHORE.test(programOf(leaf));

/** The call that runs a command once for each test file that it names, if it names any. */
function callByFile(leaf: Leaf, view: View): Call | undefined {
  const { text, dir, words } = leaf;
  const tests = [...view.files.keys()]
    .filter((path) => isUnder(path, dir) && isTestIn(view.files, path) && !NOT_RUNNABLE.test(path))
    .map((path) => posix.relative(dir, path));
  const namesTests = (word: string): boolean =>
    !isPreparation(word) && !NOT_RUNNABLE.test(unquote(word)) && filesMatching([word], tests).length > 0;
  const call = (globs: string[], own: string[]): Call | undefined => {
    const at = own.findIndex((word) => INTERPRETER.test(word));
    const start = own.slice(0, Math.max(at, 0)).includes(EACH_FILE) ? 0 : Math.max(at, 0);
    return { runner: fileByFile(globs), prefix: own.slice(0, start), words: own.slice(start) };
  };

  const [, variable, list = "", body] = LOOP.exec(text) ?? [];
  const listed = list.trim().split(/\s+/);
  if (variable)
    return listed.every(namesTests) ? call(listed, [`(for ${variable} in ${EACH_FILE}; ${body})`]) : undefined;

  const end = text.slice(text.lastIndexOf(`${words.at(-1)}`) + `${words.at(-1)}`.length).trim();
  // Each file's run would write over the report of the last, and a report says more than exit codes do.
  if (isAside(leaf) || !HARMLESS_END.test(end) || /junit|xunit|\.xml\b/i.test(text)) return undefined;
  const named = [...words.keys()].filter((at) => namesTests(`${words[at]}`) && !LOADS.test(words[at - 1] ?? ""));
  // In `node test/run.js test/*.js`, the first file runs the others.
  const [first = 0] = named;
  const isDriven =
    named.length > 1 &&
    (first === 0 || words.some((word) => INTERPRETER.test(word))) &&
    !/[*?]/.test(`${words[first]}`);
  const taken = isDriven ? named.slice(1) : named;
  if (taken.length === 0) return undefined;
  const own = words.flatMap((word, at) => (at === taken[0] ? EACH_FILE : taken.includes(at) ? [] : word));
  return call([...taken.map((at) => `${words[at]}`), ...(isDriven ? [`!${unquote(`${words[first]}`)}`] : [])], own);
}

const leafOf = ({ text, dir }: Command): Leaf => ({ text, dir, words: splitScript(text)[0]?.words ?? [] });
const isOtherRunner = ({ words }: Leaf): boolean => OTHER_RUNNER.test(fromProgram(words).join(" "));

/** Whether a step beside a known runner runs tests too. A script of the tests' that comes before it may prepare them. */
export function alsoTests(step: Command, isAfter: boolean, view: View): boolean {
  const leaf = leafOf(step);
  const isScript = isAfter && leaf.words.some((word) => INTERPRETER.test(word));
  return isOtherRunner(leaf) || (isScript && Boolean(callByFile(leaf, view)));
}

function whole({ text, dir }: Command): Step {
  return { text, dir, call: { runner: wholeCommand, prefix: [], words: [`(${text}\n)`] } };
}

/** By file where the command ends in running test files, and otherwise whole. A linter's verdict is never a test's. */
export function unknownSteps(command: Command, parts: Command[], view: View): Step[] {
  const leaves = parts.map(leafOf);
  const last = leaves.findLast((leaf) => !isAside(leaf));
  if (!last) return [whole(command)];
  const plain = ({ text, dir }: Leaf): Step => ({ text, dir });
  if (callByFile(last, view)) {
    const runsTests = (leaf: Leaf): boolean =>
      programOf(leaf) === programOf(last) ||
      LOOP.test(leaf.text) ||
      leaf.words.some((word) => INTERPRETER.test(word)) ||
      programOf(leaf).includes("/");
    return leaves.map((leaf) => {
      const call = runsTests(leaf) || isOtherRunner(leaf) ? callByFile(leaf, view) : undefined;
      return !call && isOtherRunner(leaf) ? whole(leaf) : { ...plain(leaf), call };
    });
  }
  const rest = leaves.filter((leaf) => !isOtherCheck(leaf));
  if (rest.length === leaves.length || rest.some((leaf) => leaf.dir !== last.dir)) return [whole(command)];
  return [
    ...leaves.filter(isOtherCheck).map(plain),
    whole({ text: rest.map(({ text }) => text).join(" && "), dir: last.dir }),
  ];
}
