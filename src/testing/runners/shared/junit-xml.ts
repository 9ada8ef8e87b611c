import { lstat, readdir } from "node:fs/promises";
import { join, posix, relative, resolve } from "node:path";
import { parseXml, XmlElement } from "@rgrove/parse-xml";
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

function casesIn(element: XmlElement, suites: XmlElement[]): [XmlElement, XmlElement[]][] {
  if (element.name === "testcase") return [[element, suites]];
  const inner = element.name === "testsuite" ? [...suites, element] : suites;
  return element.children.flatMap((child) => (child instanceof XmlElement ? casesIn(child, inner) : []));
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
    let top: XmlElement | null;
    try {
      // Runners copy control characters from their errors into the XML, where they are not allowed.
      top = parseXml(text?.replace(/[^\P{Cc}\t\n\r]/gu, "") ?? "").root;
    } catch {
      const name = path.startsWith(`${output.root}/`) ? ` ${relative(output.root, path)}` : "";
      return { trouble: `The test runner's report${name} ${await whyUnread(path)}.` };
    }
    entries ??= [];
    // A report outside the tree has another path in each run, and ids must not.
    const home = path.startsWith(`${output.root}/`) ? path : join(output.cwd, "junit.xml");
    for (const [{ attributes, children }, suites] of top ? casesIn(top, []) : []) {
      const { file = "", classname = "", name = "" } = attributes;
      const child = (pattern: RegExp): XmlElement | undefined =>
        children.filter((one) => one instanceof XmlElement).find((one) => pattern.test(one.name));
      const fault = child(/^(failure|error)$/);
      const status = child(/^skipped$/) ? "skipped" : fault ? "failed" : "passed";
      const failure = fault && {
        message: `${fault.text.trim() || fault.attributes.message}`.slice(0, 4000),
        crashed: fault.name === "error",
      };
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
      else entries.push({ file: own ?? home, errors: [], tests: [{ names, status, ...failure }] });
    }
  }
  return entries;
}
