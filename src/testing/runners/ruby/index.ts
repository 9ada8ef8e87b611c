import { z } from "zod";
import { readUntrusted } from "../../files.ts";
import { parseJson, type Report } from "../../report.ts";
import { quote, unquote } from "../../script.ts";
import { hasTestName } from "../../sides.ts";
import { readAny } from "../exit-code.ts";
import type { Runner, RunOutput, Unread } from "../runner.ts";
import { logged, noneLoaded } from "../shared/unbuilt.ts";
import reporter from "./reporter.rb?raw";

const Event = z.discriminatedUnion("event", [
  z.object({ event: z.enum(["start", "end"]) }),
  z.object({ event: z.literal("error"), file: z.string().optional(), message: z.string() }),
  z.object({
    event: z.literal("test"),
    file: z.string(),
    names: z.array(z.string()),
    status: z.enum(["passed", "failed", "skipped"]),
    message: z.string().optional(),
    crashed: z.boolean().optional(),
  }),
]);

const TEST_TASK = /^(default|ci|(app:)?(tests?|r?specs?|minitest)([:_-][\w:-]+)?)$/;

async function read(output: RunOutput): Promise<Report | Unread> {
  const lines = ((await readUntrusted(output.report)) ?? "").split("\n");
  const events = lines.flatMap((line) => parseJson(Event, line) ?? []);
  const count = (kind: string): number => events.filter(({ event }) => event === kind).length;
  // The tests are of another framework, or of none.
  if (events.length === 0) return output.exitCode === 127 ? { trouble: "The command was not found." } : readAny(output);
  if (count("start") > count("end")) return { trouble: "The tests ended before they had all reported." };
  const errors = events.filter((one) => one.event === "error");
  const unloaded = new Set(errors.map(({ file }) => file));
  const tests = events.filter((one) => one.event === "test").filter(({ file }) => !unloaded.has(file));
  const outside = errors.flatMap(({ file, message }) => (file ? [] : message));
  if (outside.length > 0 && tests.length === 0)
    return noneLoaded(output, (path) => path.endsWith(".rb") && hasTestName(path), outside.join("\n"));
  // Minitest runs in a random order.
  const sorted = tests.toSorted((a, b) => `${a.names}`.localeCompare(`${b.names}`, "en"));
  const entries = new Map<string, Report[number]>();
  const entry = (file: string): Report[number] =>
    entries.get(file) ?? (entries.set(file, { file, errors: [], tests: [] }).get(file) as Report[number]);
  for (const { event, file, ...test } of sorted) entry(file).tests.push(test);
  for (const { file, message } of errors) entry(file ?? `${sorted[0]?.file}`).errors.push(message);
  return [...entries.values()];
}

/** None of these frameworks has a report that outlives a file which does not load, so all three share ours. */
function rubyRunner(name: string, program: RegExp, runsTests: (rest: string[]) => boolean): Runner {
  return {
    name,
    namesFiles: true,
    kin: "ruby",
    modules: ["rspec", "minitest"],
    assets: { "dg_reporter.rb": reporter },
    pulses: true,
    find(words) {
      const at = words.findIndex((word) => program.test(word));
      if (at < 0 || words.slice(0, at).includes("install") || !runsTests(words.slice(at + 1).map(unquote))) return -1;
      // Bundler adds to RUBYOPT, so ours must be set before it starts.
      const bundler = words.findIndex((word, index) => /(^|\/)bundler?$/.test(word) && index < at);
      return bundler < 0 ? at : bundler;
    },
    command: (words, { assets }) =>
      logged([
        ...["env", `RUBYLIB=${quote(assets)}\${RUBYLIB:+:"$RUBYLIB"}`, 'RUBYOPT="$RUBYOPT -rdg_reporter"'],
        ...words.filter((word) => !word.startsWith("--fail-fast")),
      ]),
    read,
    settings: () => ["**/{.rspec,.simplecov,rakefile,Rakefile.rb}"],
  };
}

export const rspec = rubyRunner("RSpec", /(^|\/)rspec$/, () => true);

export const minitest = rubyRunner(
  "minitest",
  /(^|\/)(ruby|rails)$/,
  (rest) =>
    /^test(:\w+)?$/.test(`${rest[0]}`) ||
    rest.some((word) => /^-I.*\b(test|spec)|\b(tests?|spec)\/.*\.rb|_test\.rb/.test(word)),
);

export const rake = rubyRunner("Rake", /(^|\/)rake$/, (rest) => {
  const tasks = rest.filter((word) => !/^-|=/.test(word));
  return tasks.length === 0 || tasks.some((task) => TEST_TASK.test(task));
});
