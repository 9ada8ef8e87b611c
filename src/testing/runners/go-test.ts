import { dirname, join } from "node:path";
import { z } from "zod";
import { readUntrusted } from "../files.ts";
import { parseJson, type Report, unread } from "../report.ts";
import { quote, withoutFlags } from "../script.ts";
import type { Executed } from "../testbed.ts";
import type { Runner, RunOutput, Unread } from "./runner.ts";
import { lineRange, record } from "./shared/executed.ts";
import { valuesOf } from "./shared/flags.ts";

const VALUED = /^--?(tags|timeout|run|skip|p|parallel|cpu|mod|ldflags|gcflags|vet|shuffle|coverpkg|covermode)$/;
const LIST = '{{.ImportPath}}|{{.Dir}}|{{join .TestGoFiles "|"}}|{{join .XTestGoFiles "|"}}';
/** Past this many files, a pattern of their tests could outgrow one argument. */
const MOST_NARROWED = 20;
const STATUS = { pass: "passed", fail: "failed", skip: "skipped" } as const;

const Event = z.object({
  Action: z.string(),
  Package: z.string().optional(),
  ImportPath: z.string().optional(),
  FailedBuild: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().optional(),
});

interface Outcome {
  status?: "passed" | "failed" | "skipped";
  output: string;
}

interface Package extends Outcome {
  tests: Map<string, Outcome>;
}

/** The folder and the test files of each package, as `go list` gave them. */
async function listed(report: string): Promise<Map<string, { dir: string; files: string[] }>> {
  const rows = ((await readUntrusted(`${report}.list`)) ?? "")
    .split("\n")
    .map((line) => line.split("|").filter(Boolean));
  return new Map(
    rows.map(([name = "", dir = "", ...files]) => [name, { dir, files: files.map((file) => join(dir, file)) }]),
  );
}

function packagesIn(text: string): Map<string, Package> {
  const packages = new Map<string, Package>();
  const builds = new Map<string | undefined, string>();
  for (const line of text.split("\n")) {
    const event = parseJson(Event, line);
    // Before Go 1.24, a failed build is plain text.
    const unbuilt = event ? undefined : /^FAIL\t(\S+) \[\w+ failed\]/.exec(line)?.[1];
    if (unbuilt) packages.set(unbuilt, { status: "failed", output: builds.get(undefined) ?? "", tests: new Map() });
    if (!event?.Package) {
      builds.set(
        event?.ImportPath,
        `${builds.get(event?.ImportPath) ?? ""}${event?.Output ?? (event ? "" : `${line}\n`)}`.slice(0, 4000),
      );
      continue;
    }
    const own: Package = packages.get(event.Package) ?? { output: "", tests: new Map() };
    packages.set(event.Package, own);
    const outcome = event.Test ? (own.tests.get(event.Test) ?? { output: "" }) : own;
    if (event.Test) own.tests.set(event.Test, outcome);
    if (event.FailedBuild) own.output = builds.get(event.FailedBuild) ?? own.output;
    if (event.Output && outcome.output.length < 4000 && !/^\s*(===|---) /.test(event.Output))
      outcome.output += event.Output;
    if (event.Action in STATUS && outcome.status !== "failed")
      outcome.status = STATUS[event.Action as keyof typeof STATUS];
  }
  return packages;
}

async function entriesOf({ status, output, tests }: Package, dir: string, files: string[]): Promise<Report> {
  const entries: Report = (files.length > 0 ? files : [dir]).map((file) => ({ file, errors: [], tests: [] }));
  const owners = new Map<string, Report[number]>();
  for (const entry of entries)
    for (const [, name = ""] of ((await readUntrusted(entry.file)) ?? "").matchAll(/^func\s+([^\s(]+)/gm))
      if (!owners.has(name)) owners.set(name, entry);
  const failed = [...tests].filter(([, test]) => (test.status ?? "failed") === "failed");
  // A panic is printed under the top-level test, and fails each test above the one that raised it.
  const panics = new Map(
    failed
      .map(([name, test]) => [name.split("/")[0], /^panic: .*/m.exec(test.output)?.[0]] as const)
      .filter(([, panic]) => panic),
  );
  for (const [name, test] of tests) {
    const names = name.split("/");
    const entry = owners.get(`${names[0]}`) ?? entries[0];
    const panic = panics.get(names[0]) ?? (test.status ? undefined : "The test did not finish.");
    const failure = { message: `${panic ? `${panic}\n` : ""}${test.output.trim()}`, crashed: panic !== undefined };
    entry?.tests.push({
      names,
      status: test.status ?? "failed",
      ...((test.status ?? "failed") === "failed" && failure),
    });
  }
  if (status === "failed" && failed.length === 0) for (const entry of entries) entry.errors.push(output);
  return entries;
}

async function read({ report, exitCode }: RunOutput): Promise<Report | Unread> {
  const text = await readUntrusted(report);
  if (text === null) return unread(report);
  const [packages, places] = [packagesIn(text), await listed(report)];
  if (packages.size === 0 && exitCode !== 0 && !/no packages to test/.test(text))
    return { trouble: `go test ran no package: ${text.trim().slice(0, 500)}` };
  const entries: Report[] = [];
  for (const [name, own] of packages) {
    const isCut = !own.status || (own.status === "passed" && [...own.tests.values()].some(({ status }) => !status));
    if (isCut) return { trouble: `The tests of ${name} ended before they had all reported.` };
    const place = places.get(name);
    entries.push(await entriesOf(own, place?.dir || name, place?.files ?? []));
  }
  return entries.flat();
}

async function executed(folder: string, paths: string[], { report }: RunOutput): Promise<Executed> {
  const [lines, places]: [Executed, Awaited<ReturnType<typeof listed>>] = [new Map(), await listed(report)];
  const profile = (await readUntrusted(join(folder, "profile"))) ?? "";
  for (const [, name = "", file = "", first, last, count] of profile.matchAll(
    /^(\S+)\/([^/:]+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)$/gm,
  )) {
    const path = join(places.get(name)?.dir ?? "", file);
    if (paths.includes(path)) record(lines, path, count === "0" ? [] : lineRange(Number(first), Number(last)));
  }
  return lines;
}

/** A pattern for the tests that these files declare, as the shell finds them in the tree that is run. */
function declaredIn(files: string[]): string {
  const name = quote("s/^func[[:space:]]+((Test|Example|Fuzz)[^[:space:](]*).*/\\1/p");
  return `"^($(for file in ${files.map(quote).join(" ")}; do sed -nE ${name} "$file"; done 2>/dev/null | paste -sd'|' -))$"`;
}

export const goTest: Runner = {
  name: "go test",
  pulses: true,

  find: (words) => words.findIndex((word, index) => /(^|\/)go$/.test(word) && words[index + 1] === "test"),

  command([program = "", , ...rest], { files, exact, tests, coverage }) {
    const own = withoutFlags(rest, /^--?(json|failfast|v|cover)$/, /^--?(count|coverprofile)$/);
    const named = withoutFlags(own, /^-/, VALUED);
    const flags = own.filter((word) => !named.includes(word));
    const packages = files && exact ? [...new Set(files.map(dirname))].map(quote) : named;
    const names = new Set(tests?.map(({ id, file }) => `${id.slice(`${file} > `.length).split(" > ")[0]}`));
    const tags = valuesOf(own, /^--?tags$/).map((value) => `-tags=${quote(value)}`);
    // Go runs packages, and the rest of a file's package can take far longer than the file.
    const narrows = files && exact && files.length <= MOST_NARROWED && valuesOf(own, /^--?run$/).length === 0;
    return [
      ...[program, "test", "-json", "-count=1", ...flags],
      ...(tests ? ["-vet=off", `-run=${quote(`^(${[...names].join("|")})$`)}`] : []),
      ...(narrows && !tests ? [`-run=${declaredIn(files)}`] : []),
      ...(coverage ? ["-coverpkg=./...", `-coverprofile=${quote(join(coverage, "profile"))}`] : []),
      ...[...packages, '>"$DG_REPORT" 2>&1; dg_exit=$?;'],
      // The events name no file, and a build constraint can leave one out.
      ...[program, "list", "-e", ...tags, "-f", quote(LIST), ...named, '>"$DG_REPORT.list"; (exit $dg_exit)'],
    ];
  },

  read,
  executed,
};
