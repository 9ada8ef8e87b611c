import { resolve } from "node:path";
import { groupedBy } from "../../domain/lists.ts";
import { type Report, unread } from "../report.ts";
import { quote, withoutFlags } from "../script.ts";
import type { Runner, RunOutput, Unread } from "./runner.ts";
import { fromLcov } from "./shared/executed.ts";
import { MOST_FILES, subcommandAt, valuesOf } from "./shared/flags.ts";
import { casesAt, resultOf } from "./shared/junit-xml.ts";
import { printedBy } from "./shared/printed.ts";

const VALUED =
  /^(-[trc]|--(test-name-pattern|preload|timeout|config|env-file|conditions|seed|retry|rerun-each|max-concurrency|path-ignore-patterns|tsconfig-override))$/;
const UNHANDLED = /^# Unhandled error between tests\n-+\n(.*?)\n-+$/gms;

/** What it printed under each file's name. Its JUnit XML has no messages, and leaves out a file that does not load. */
function sectionsOf(log: string, { cwd, testFiles }: RunOutput): Map<string, string> {
  const [, ...parts] = log.split(/^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$/m);
  const known = new Set(testFiles());
  const sections = new Map<string, string>();
  for (let index = 0; index < parts.length; index += 2) {
    const file = resolve(cwd, `${parts[index]}`);
    if (known.has(file) && !sections.has(file)) sections.set(file, `${parts[index + 1]}`);
  }
  return sections;
}

/** A test's error comes before its result, after the lines of source that led to it. */
function messageOf(section: string, names: string[]): string {
  const pieces = section.split(/^(?:\((?:pass|fail|skip|todo)\)|[✓✗»✎]) (.*?)(?: \[[\d.]+m?s\])?$/m);
  const before = pieces[pieces.findIndex((piece, index) => index % 2 === 1 && piece === names.join(" > ")) - 1] ?? "";
  const start = before.search(/^(error|\w*Error): /m);
  return (
    before
      .slice(Math.max(start, 0))
      .trim()
      .replace(/^error: /, "Error: ")
      .slice(0, 4000) || "Error: It failed."
  );
}

async function read(output: RunOutput): Promise<Report | Unread> {
  const { err } = await printedBy(output);
  const sections = sectionsOf(err, output);
  const cases = await casesAt(`${output.report}.xml`);
  const byFile = groupedBy(cases ?? [], ([test, [suite]]) =>
    resolve(output.cwd, test.attributes.file ?? `${suite?.attributes.name}`),
  );
  const report = [...new Set([...byFile.keys(), ...sections.keys()])].map((file) => {
    const section = sections.get(file) ?? "";
    const tests = (byFile.get(file) ?? []).map(([test, suites]) => {
      const names = [...suites.slice(1), test].map(({ attributes }) => attributes.name ?? "");
      const { status } = resultOf(test);
      const message = status === "failed" ? messageOf(section, names) : undefined;
      return { names, status, ...(message && { message, snapshot: /^.*Snapshot/.test(message) }) };
    });
    return { file, tests, errors: [...section.matchAll(UNHANDLED)].map(([, error = ""]) => error.slice(-4000)) };
  });
  const isExplained =
    cases || report.some(({ errors }) => errors.length > 0) || /No tests found|did not match any/.test(err);
  return isExplained ? report : unread(`${output.report}.xml`);
}

export const bun: Runner = {
  name: "bun test",
  namesFiles: true,
  modules: ["bun:test"],
  captures: true,

  find: (words) => subcommandAt(words, /(^|\/)bun$/, "test"),

  command(words, { files, exact, coverage }) {
    const at = words.indexOf("test") + 1;
    const all = withoutFlags(
      words.slice(at),
      /^(-u|--(update-snapshots|bail|watch|dots|only-failures))$/,
      /^--reporter(-outfile)?$/,
    );
    const own = files || coverage ? withoutFlags(all, /^--coverage$/, /^--coverage-(reporter|dir)$/) : all;
    const filters = files && exact && files.length <= MOST_FILES ? withoutFlags(own, /^-/, VALUED) : null;
    const measured = coverage ? ["--coverage", "--coverage-reporter=lcov", `--coverage-dir=${quote(coverage)}`] : [];
    return [
      ...words.slice(0, at),
      ...(filters && files ? [...own.filter((word) => !filters.includes(word)), ...files.map(quote)] : own),
      ...[...measured, "--reporter=junit", '--reporter-outfile="$DG_REPORT.xml"'],
    ];
  },

  read,

  executed: fromLcov,

  settings: (words) => [...valuesOf(words, /^(-c|--config)$/), "**/bunfig.toml"],

  patterns: (words) => [...valuesOf(words, /^(-r|--preload)$/), "**/*_spec.{js,jsx,ts,tsx}"],
};
