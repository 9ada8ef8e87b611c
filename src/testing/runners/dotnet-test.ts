import { readdir } from "node:fs/promises";
import { join, posix } from "node:path";
import { XmlElement } from "@rgrove/parse-xml";
import { readUntrusted, whyUnread } from "../files.ts";
import type { Report } from "../report.ts";
import { withoutFlags } from "../script.ts";
import { hasTestName, isTestSupport } from "../sides.ts";
import type { Runner, RunOutput, Unread } from "./runner.ts";
import { childOf, xmlOf } from "./shared/junit-xml.ts";
import { linesLike, logged, logOf, noneLoaded } from "./shared/unbuilt.ts";

const TEST_FOLDERS = ["**/*.{,Unit,Integration,Functional}Test{,s}/**", "**/{,Unit,Integration}Tests/**"];
const ASSERTION = /^\s*(\w*Assert\w*\.|Expected|Xunit\.Sdk\.|Shouldly\.|Moq\.MockException)|\bExpected\b.*\bbut\b/is;

const isTest = (path: string): boolean =>
  /\.(cs|fs|vb)$/.test(path) && (hasTestName(path) || isTestSupport(path) || /Tests?\//.test(path));

function named(parent: XmlElement, name: string): XmlElement[] {
  const children = parent.children.filter((child) => child instanceof XmlElement);
  return children.flatMap((child) => [...(child.name === name ? [child] : []), ...named(child, name)]);
}

/** A report names no file, so each is searched for the class. A partial class is told apart by the method. */
async function locator({ root, tracked }: RunOutput): Promise<(type: string, method: string) => string | undefined> {
  const declaring = new Map<string, [path: string, text: string][]>();
  for (const path of tracked.filter(isTest).map((one) => join(root, one))) {
    const text = (await readUntrusted(path)) ?? "";
    for (const [, name = ""] of text.matchAll(/\b(?:class|module|type) +(?:[\w.]+\.)?(\w+)/gi))
      declaring.set(name, [...(declaring.get(name) ?? []), [path, text]]);
  }
  return (type, method) => {
    const [outer = ""] = type.split(/[+(<`,]/);
    const space = outer.slice(0, Math.max(0, outer.lastIndexOf(".")));
    const fit = ([, text]: [string, string]): number =>
      2 * Number(new RegExp(`namespace +${space.replace(/\W/g, ".")}(?![\\w.])`).test(text)) +
      Number(text.includes(method));
    return declaring.get(outer.slice(outer.lastIndexOf(".") + 1))?.toSorted((a, b) => fit(b) - fit(a))[0]?.[0];
  };
}

async function read(output: RunOutput): Promise<Report | Unread> {
  const [folder, log] = [`${output.report}.d`, await logOf(output)];
  const errors = linesLike(log, /: error (CS|FS|BC)\d+/);
  if (errors && output.exitCode !== 0) return noneLoaded(output, isTest, errors);
  if (/test run was aborted/i.test(log)) return { trouble: "The tests ended before they had all reported." };
  const names = (await readdir(folder).catch(() => [])).filter((name) => name.endsWith(".trx"));
  if (names.length === 0)
    return output.exitCode === 0
      ? []
      : { trouble: `dotnet test failed: ${linesLike(log, /\berror\b/i) || log.slice(-500)}` };
  const locate = await locator(output);
  const entries: Report = [];
  for (const path of names.map((name) => join(folder, name))) {
    const top = xmlOf(await readUntrusted(path));
    if (!top) return { trouble: `The test runner's report ${await whyUnread(path)}.` };
    const methods = new Map(
      named(top, "UnitTest").map((one) => [one.attributes.id, childOf(one, /^TestMethod$/)?.attributes]),
    );
    // The rows of a table are inside the result of their method, in older versions of MSTest.
    for (const result of named(top, "UnitTestResult").filter((one) => !childOf(one, /^InnerResults$/))) {
      const { testId, testName = "", outcome = "" } = result.attributes;
      const { className = "", name = "" } = methods.get(testId) ?? {};
      const type = className.replace(/, .*/, "");
      const own = testName.startsWith(`${type}.`) ? testName.slice(type.length + 1) : testName;
      const status =
        outcome === "Passed" ? "passed" : /^(Failed|Error|Timeout|Aborted)$/.test(outcome) ? "failed" : "skipped";
      const [message = "", trace = ""] = ["Message", "StackTrace"].map((part) => named(result, part)[0]?.text);
      const failure = { message: `${message}\n${trace}`.trim().slice(0, 4000), crashed: !ASSERTION.test(message) };
      entries.push({
        file: locate(type, name.replace(/\W.*/, "")) ?? posix.join(output.cwd, "trx.xml"),
        errors: [],
        tests: [
          { names: [...type.replace(/^[\w.]*\./, "").split("+"), own], status, ...(status === "failed" && failure) },
        ],
      });
    }
  }
  // Projects and classes run side by side, in no fixed order.
  return entries.toSorted((a, b) => `${a.tests[0]?.names}`.localeCompare(`${b.tests[0]?.names}`, "en"));
}

export const dotnetTest: Runner = {
  name: "dotnet test",

  find: (words) => words.findIndex((word, index) => /(^|\/)dotnet$/.test(word) && words[index + 1] === "test"),

  command(words) {
    // Each tree is restored and built for itself. Other loggers and collectors may be packages that write elsewhere.
    const [program = "", verb = "", ...own] = withoutFlags(
      words,
      /^--no-(build|restore)$/,
      /^(-l|--(logger|results-directory|collect))$/,
    );
    return logged([program, verb, "--logger trx", '--results-directory "$DG_REPORT.d"', ...own]);
  },

  read,

  settings: () => ["**/*.runsettings", "**/xunit.runner.json"],

  patterns: () => TEST_FOLDERS.map((folder) => `${folder}/!(*proj|packages.lock.json)`),
};
