import { join, posix, resolve } from "node:path";
import type { Report } from "../report.ts";
import { quote, withoutFlags } from "../script.ts";
import { hasTestName } from "../sides.ts";
import type { Runner, RunOutput, Unread } from "./runner.ts";
import { MOST_FILES, valuesOf } from "./shared/flags.ts";
import { type Case, casesAt, childOf, resultOf } from "./shared/junit-xml.ts";
import { linesLike, logged, logOf, noneLoaded } from "./shared/unbuilt.ts";

const FATAL = /(Fatal|Parse) error|^Error in bootstrap script|^An error occurred inside PHPUnit/m;
const BAD_PROVIDER = /The data provider .*?specified for (?:[\w\\]+\\)?(\w+)::\w+ is invalid.*\n.*/g;

function entryOf([test, suites]: Case, { cwd, exitCode }: RunOutput): Report[number] {
  // A case names the file of its method, which may be that of a trait or a parent class.
  const group = suites.findLast(({ attributes }) => attributes.file)?.attributes;
  const file = resolve(cwd, `${group?.file ?? test.attributes.file ?? "phpunit.xml"}`.replace(/::.*/s, ""));
  const names = [`${group?.name ?? test.attributes.class ?? ""}`.replace(/.*\\/, ""), `${test.attributes.name}`];
  // Up to PHPUnit 9, a test that asserts nothing is written as an error, even where the run passes.
  const isRisky = /Risky|Unintentionally|OutputError/.test(childOf(test, /^error$/)?.attributes.type ?? "");
  const result = isRisky && (exitCode === 0 || exitCode === 2) ? { status: "passed" as const } : resultOf(test);
  // The message starts with the test's own name.
  if (result.message) result.message = result.message.replace(/^[\w\\]+::.*\n/, "");
  return { file, errors: [], tests: [{ names, ...result }] };
}

async function read(output: RunOutput): Promise<Report | Unread> {
  const [cases, log] = [await casesAt(output.report), await logOf(output)];
  if (!cases) {
    const at = output.exitCode === 0 ? -1 : log.search(FATAL);
    if (at >= 0) return noneLoaded(output, (path) => path.endsWith(".php") && hasTestName(path), log.slice(at).trim());
    return { trouble: `PHPUnit ended with no report. ${linesLike(log.slice(-400), /\S/)}`.trim() };
  }
  const entries = cases.map((one) => entryOf(one, output));
  // A test whose data cannot be made has no ids, so its file counts as one that did not load.
  const unloaded = new Map(
    [...log.matchAll(BAD_PROVIDER)].flatMap(([message, group]) =>
      output.tracked
        .filter((path) => posix.basename(path) === `${group}.php`)
        .map((path) => [join(output.root, path), message] as const),
    ),
  );
  return [
    ...entries.filter(({ file }) => !unloaded.has(file)),
    ...[...unloaded].map(([file, message]) => ({ file, errors: [message], tests: [] })),
  ];
}

export const phpunit: Runner = {
  name: "PHPUnit",
  namesFiles: true,
  modules: ["PHPUnit"],
  pulses: true,

  find(words) {
    if (words.some((word) => /^(require|remove|update|install|--version|--migrate-configuration)$/.test(word)))
      return -1;
    return words.findIndex((word) => /(^|\/)((simple-)?phpunit(\.phar)?|pest)["']?$/.test(word));
  },

  command([program = "", ...rest], { files, exact }) {
    const own = withoutFlags(
      rest,
      /^(--(stop-on-\w+|colors|testdox|parallel|coverage(-text)?|min))$/,
      /^--(log-junit|coverage-(clover|cobertura|crap4j|html|php|xml))$/,
    );
    // Before version 11 it takes one path at most, but a class is named after its file.
    const classes = exact && files ? files.map((file) => posix.parse(file).name) : [];
    const isPlain = classes.every((name) => /^\w+Test$/.test(name)) && !own.some((word) => word.startsWith("--filter"));
    const only =
      isPlain && classes.length > 0 && classes.length <= MOST_FILES
        ? ["--filter", quote(`/(${classes.join("|")})::/i`)]
        : [];
    return logged([program, '--log-junit "$DG_REPORT"', "--no-coverage", "--colors=never", ...only, ...own]);
  },

  read,

  settings: (words) => [...valuesOf(words, /^(-c|--configuration)$/), "**/phpunit{,.dist}.xml{,.dist}"],
};
