import { dirname, join, relative, resolve } from "node:path";
import { z } from "zod";
import { readUntrusted } from "../files.ts";
import { parseJson, type Report, unread } from "../report.ts";
import { withoutFlags } from "../script.ts";
import type { Runner, RunOutput, Unread } from "./runner.ts";

const Message = z.object({
  reason: z.string(),
  success: z.boolean().optional(),
  executable: z.string().nullish(),
  target: z.object({ src_path: z.string() }).optional(),
  message: z.object({ level: z.string(), rendered: z.string().nullish() }).optional(),
});
const STATUS = { ok: "passed", FAILED: "failed", ignored: "skipped" } as const;

/** The deepest file along a test's module path, and the names that are left. */
function locate(target: string, names: string[], exists: (path: string) => boolean): [file: string, names: string[]] {
  for (let depth = names.length - 1; depth > 0; depth--) {
    const stem = join(dirname(target), ...names.slice(0, depth));
    const file = [`${stem}.rs`, `${stem}/mod.rs`].find(exists);
    if (file) return [file, names.slice(depth)];
  }
  return [target, names];
}

/** One target that fails to compile stops them all. */
async function unbuilt({ root, tracked }: RunOutput, message: string): Promise<Report> {
  const entries: Report = [];
  for (const file of tracked.filter((path) => path.endsWith(".rs")).map((path) => join(root, path)))
    if (/#\[(\w+::)?test\b/.test((await readUntrusted(file)) ?? ""))
      entries.push({ file, errors: [message], tests: [] });
  return entries;
}

async function read(output: RunOutput): Promise<Report | Unread> {
  const { report, root, cwd } = output;
  const text = await readUntrusted(report);
  if (text === null) return unread(report);
  const [build = "", ...sections] = text.split(/^ +(?=Running |Doc-tests )/m);
  const messages = build.split("\n").flatMap((line) => parseJson(Message, line) ?? []);
  const errors = messages.flatMap(({ message }) => (message?.level === "error" ? (message.rendered ?? []) : []));
  if (errors.length > 0) return unbuilt(output, errors.join("").slice(0, 4000));
  const plain = build.replace(/^\{.*\n/gm, "").trim();
  if (!messages.some(({ success }) => success))
    return { trouble: `cargo could not build the tests: ${plain.slice(-500)}` };
  const targets = new Map(messages.map(({ executable, target }) => [executable, target?.src_path]));
  const tracked = new Set(output.tracked);
  const entries: Report = [];
  for (const section of sections) {
    const [heading = ""] = section.split("\n", 1);
    if (/^running \d/m.test(section) && !/^test result: /m.test(section))
      return { trouble: `The tests ended before they had all reported (${heading}).` };
    const target = targets.get(resolve(cwd, /\((.*)\)$/.exec(heading)?.[1] ?? "")) ?? cwd;
    const outputs = new Map(
      section
        .split(/^---- /m)
        .map((part) => [part.split(" stdout ----", 1)[0], part.slice(part.indexOf("\n") + 1).trim()]),
    );
    for (const [, name = "", result] of section.matchAll(
      /^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)/gm,
    )) {
      // A doc-test's name holds its line, which moves with any edit above it.
      const [, page, item] = /^(.+?) - (.*?) ?\(line \d+\)/.exec(name) ?? [];
      const [file, names] = page
        ? [join(cwd, page), [`(doc) ${item}`]]
        : locate(target, name.split("::"), (path) => tracked.has(relative(root, path)));
      const message = (outputs.get(name) ?? "").replace(/^thread .* panicked at .*\n/, "").slice(0, 4000);
      const failure = { message, crashed: /^(attempt to|index out of|not (yet )?implemented)/.test(message) };
      entries.push({
        file,
        errors: [],
        tests: [{ names, status: STATUS[result as keyof typeof STATUS], ...(result === "FAILED" && failure) }],
      });
    }
  }
  return entries;
}

export const cargoTest: Runner = {
  name: "cargo test",

  find: (words) =>
    words.findIndex((word, index) => /(^|\/)cargo$/.test(word) && words.slice(index + 1, index + 3).includes("test")),

  command(words) {
    const own = withoutFlags(words, /^(-q|--(quiet|nocapture|no-fail-fast))$/, /^--message-format$/);
    const at = own.indexOf("test") + 1;
    const added = ["--no-fail-fast", "--message-format=json", "--color=never"];
    return [...own.slice(0, at), ...added, ...own.slice(at), '>"$DG_REPORT" 2>&1'];
  },

  read,

  settings: () => ["**/.cargo/config{,.toml}"],
};
