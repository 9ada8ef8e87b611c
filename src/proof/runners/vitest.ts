import { quote, unquote, withoutFlags } from "../script.ts";
import { children, nameOf, parseProgram, type SyntaxNode } from "../syntax.ts";
import type { Runner } from "./runner.ts";
import reporter from "./vitest-reporter.txt";

const REPLACED = /^(run|watch|dev|-[uw]|--(run|watch|no-watch|ui|update|allowOnly|passWithNoTests|changed))$/;
const REPLACED_VALUED = /^--(reporter|outputFile(\.\w+)?|bail)$/;
const VALUED = /^(-[crt]|--(config|root|dir|project|environment|pool|mode|exclude|testTimeout|maxWorkers))$/;
/** A command is a single argument to the shell, which the kernel caps at 128 KiB. */
const MOST_FILTERS = 200;

/** The strings of each `test: { include: [...] }` in a settings file. */
function includes(node: SyntaxNode, parentKey = ""): string[] {
  if (node.type === "StringLiteral") return parentKey === "test.include" ? [`${node.value}`] : [];
  const key = node.type === "ObjectProperty" ? nameOf(node.key) : null;
  const next = key === null ? parentKey : parentKey === "test" ? `test.${key}` : key;
  return children(node).flatMap((child) => (child === node.key ? [] : includes(child, next)));
}

export const vitest: Runner = {
  name: "vitest",
  assets: { "vitest-reporter.mjs": reporter },

  find: (words) => words.findIndex((word) => /(^|\/)vitest(\.mjs)?$/.test(word)),

  command([program = "", ...rest], { assets, files }) {
    const own = withoutFlags(rest, REPLACED, REPLACED_VALUED);
    // Filters add up, so one of ours beside one of the script's would run a file that the project leaves out.
    const filtered = withoutFlags(own, /^-/, VALUED).length > 0;
    return [
      program,
      "run",
      ...(files && !filtered && files.length <= MOST_FILTERS ? files.map(quote) : []),
      ...(files ? [...own.filter((word) => !word.startsWith("--coverage")), "--coverage.enabled=false"] : own),
      "--reporter=default",
      `--reporter=${quote(`${assets}/vitest-reporter.mjs`)}`,
      "--bail=0",
      "--passWithNoTests",
    ];
  },

  settings(words) {
    const parts = words.flatMap((word) => unquote(word).split("="));
    const named = parts.filter((_, index) => /^(-c|--config)$/.test(parts[index - 1] ?? ""));
    return [...named, "**/vite.config.*", "**/vitest.{config,workspace,projects,setup}.*", "**/vitest.*.config.*"];
  },

  patterns: (_, settings) =>
    settings.flatMap((text) => {
      const program = parseProgram(text);
      return program ? includes(program).filter((glob) => !glob.startsWith("!")) : [];
    }),
};
