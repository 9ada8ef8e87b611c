import { lstat, readdir } from "node:fs/promises";
import { join, posix, relative, resolve } from "node:path";
import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { orElse } from "../../../domain/errors/or-else.ts";
import { readUntrusted, whyUnread } from "../../files.ts";
import type { Report } from "../../report.ts";
import type { RunOutput, Unread } from "../runner.ts";

const UNSEARCHED = /^(node_modules|\.git|\.venv|classes|test-classes)$/;

/** The XML files that the run has added to the tree. */
async function newReports(folder: string, isTracked: (path: string) => boolean): Promise<string[]> {
  const found: string[][] = [];
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && !UNSEARCHED.test(entry.name)) found.push(await newReports(path, isTracked));
    else if (entry.name.endsWith(".xml") && !isTracked(path)) found.push([path]);
  }
  return found.flat();
}

/** A `testcase`, and the suites around it, outermost first. */
export type Case = [test: XmlElement, suites: XmlElement[]];

function casesIn(element: XmlElement, suites: XmlElement[]): Case[] {
  if (element.name === "testcase") return [[element, suites]];
  const inner = element.name === "testsuite" ? [...suites, element] : suites;
  return element.children.flatMap((child) => (child instanceof XmlElement ? casesIn(child, inner) : []));
}

/** Null unless the text is whole XML. Runners copy control characters from their errors into it, where they are not allowed. */
export function xmlOf(text: string | null): XmlElement | null {
  return orElse(() => parseXml(text?.replace(/[^\P{Cc}\t\n\r]/gu, "") ?? "").root, null);
}

/** For a runner that has its own way to name a case's file. Null when the report cannot be read. */
export async function casesAt(path: string): Promise<Case[] | null> {
  const top = xmlOf(await readUntrusted(path));
  return top && casesIn(top, []);
}

export function childOf({ children }: XmlElement, name: RegExp): XmlElement | undefined {
  return children.filter((one) => one instanceof XmlElement).find((one) => name.test(one.name));
}

export function resultOf(test: XmlElement): Omit<Report[number]["tests"][number], "names"> {
  const fault = childOf(test, /^(failure|error)$/);
  const failure = fault && {
    message: `${fault.text.trim() || fault.attributes.message}`.slice(0, 4000),
    crashed: fault.name === "error",
  };
  return { status: childOf(test, /^skipped$/) ? "skipped" : fault ? "failed" : "passed", ...failure };
}

/** Finds a case's file by its `file` attribute, or by a class name that spells a path. */
function locator({ root, cwd, tracked }: RunOutput): (names: string[]) => string | undefined {
  const known = new Set(tracked);
  const byEnding = new Map<string, string>();
  for (const path of tracked) {
    const parts = path.slice(0, path.length - posix.extname(path).length).split("/");
    for (const start of parts.keys()) byEnding.set(parts.slice(start).join("."), path);
  }
  return (names) => {
    for (const name of names) {
      const parts = name.replace(/\$.*/, "").split(".");
      const path = known.has(relative(root, resolve(cwd, name)))
        ? relative(root, resolve(cwd, name))
        : (byEnding.get(parts.join(".")) ?? byEnding.get(parts.slice(0, -1).join(".")));
      if (path) return join(root, path);
    }
    return undefined;
  };
}

/** Reads the report at `place`, or all that the run has added under that folder. Null when there is none. */
export async function readReports(output: RunOutput, place = output.root): Promise<Report | Unread | null> {
  const tracked = new Set(output.tracked);
  const isFile = (await lstat(place).catch(() => null))?.isDirectory() === false;
  const paths = isFile ? [place] : await newReports(place, (path) => tracked.has(relative(output.root, path)));
  const locate = locator(output);
  let entries: Report | null = null;
  for (const path of paths) {
    const text = await readUntrusted(path);
    if (!isFile && text !== null && !/<testsuite/.test(text.slice(0, 4000))) continue;
    const top = xmlOf(text);
    if (!top) {
      const name = path.startsWith(`${output.root}/`) ? ` ${relative(output.root, path)}` : "";
      return { trouble: `The test runner's report${name} ${await whyUnread(path)}.` };
    }
    entries ??= [];
    // A report outside the tree has another path in each run, and ids must not.
    const home = path.startsWith(`${output.root}/`) ? path : join(output.cwd, "junit.xml");
    for (const [test, suites] of casesIn(top, [])) {
      const { file = "", classname = "", name = "" } = test.attributes;
      const fault = childOf(test, /^(failure|error)$/);
      const own = locate(
        [
          file,
          classname,
          ...suites.flatMap((suite) => [suite.attributes.file ?? "", suite.attributes.name ?? ""]),
        ].filter(Boolean),
      );
      const group = /^(?:[\w$]+\.)*([A-Z][\w$]*)$/.exec(classname)?.[1];
      const names = own ? [...(group ? [group] : []), name] : [classname, name].filter(Boolean);
      // pytest reports a file that does not load as a case.
      if (fault?.attributes.message === "collection failure")
        entries.push({ file: locate([name]) ?? home, errors: [fault.text], tests: [] });
      else entries.push({ file: own ?? home, errors: [], tests: [{ names, ...resultOf(test) }] });
    }
  }
  return entries;
}
