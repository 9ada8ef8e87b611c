import { posix } from "node:path";
import { groupedBy } from "../domain/lists.ts";

/** Says that tests may go anywhere. Any other setting is a pattern. */
export const ANYWHERE = "anywhere";
const MOST_READ = 300;
const MOST_NAMED = 4;
/** Code that so many files test, with none named after it, is tested by topic. */
const BY_TOPIC = 3;
const AFFIX = /^(?:tests?|spec)[-_]|(?:[-_.](?:tests?|spec|tst|unittest)(?:-d)?|(?<=[a-z\d])(?:Tests?|IT|Spec))$/g;
const ENTRY_POINT = /^(index|__init__|mod|lib)$/;
const LAYOUT = /^(src|lib|app|main|tests?|specs?|__tests__|unit)$/;
const IMPORT_LINE = /^.*\b(?:import|from|require\w*|include\w*|use|using|load|source)\b.*$/gm;

/** The tests of one source file. */
export interface Home {
  file: string;
  /** Those that are named after it, and the others that import it. */
  named: string[];
  importing: string[];
  /** With neither, how the nearest tests are named. */
  pattern?: string;
}

interface Tree {
  sources: string[];
  tests: string[];
  read(wanted: (path: string) => boolean): Promise<Map<string, string>>;
}

const stemOf = (path: string): string => posix.parse(path).name;
const subjectOf = (test: string): string =>
  ENTRY_POINT.test(stemOf(test)) ? posix.basename(posix.dirname(test)) : stemOf(test).replace(AFFIX, "");
const folded = (name: string): string => name.toLowerCase().replace(/[-_.]/g, "");
const withoutEnding = (path: string): string => posix.join(posix.dirname(path), stemOf(path));
const languageOf = (path: string): string =>
  posix
    .extname(path)
    .replace(/^\.([cm]?[jt]sx?|vue|svelte)$/, ".js")
    .replace(/^\.(cc|cpp|cxx|h|hpp)$/, ".c")
    .replace(/^\.(bats|bash)$/, ".sh")
    .replace(/^\.(t|pm)$/, ".pl")
    .replace(/^\.kt$/, ".java");

function namesOf(source: string): string[] {
  const stem = stemOf(source);
  return (ENTRY_POINT.test(stem) ? [stem, posix.basename(posix.dirname(source))] : [stem]).map(folded);
}

const isNamedAfter = (test: string, source: string): boolean =>
  languageOf(test) === languageOf(source) && namesOf(source).includes(folded(subjectOf(test)));

/** How alike two files' folders are, apart from those that only say which side they are on. */
function closeness(a: string, b: string): number {
  const [ours = [], theirs = []] = [a, b].map((path) =>
    path
      .split("/")
      .slice(0, -1)
      .filter((part) => !LAYOUT.test(part)),
  );
  const shared = ours.filter((part) => theirs.includes(part)).length;
  return 3 * shared - ours.length - theirs.length + (posix.dirname(a) === posix.dirname(b) ? 0.5 : 0);
}

function nearest(paths: string[], to: string): string[] {
  const scores = new Map(paths.map((path) => [path, closeness(path, to)]));
  return paths.toSorted((a, b) => Number(scores.get(b)) - Number(scores.get(a)));
}

/** Where the tests of these files live, whether the files exist yet or not. */
export async function testHomes({ sources, tests, read }: Tree, files: string[]): Promise<Home[]> {
  const near = new Map(
    files.map((file) => [
      file,
      nearest(
        tests.filter((test) => languageOf(test) === languageOf(file)),
        file,
      ),
    ]),
  );
  const wanted = new Set([...near.values()].flatMap((list) => list.slice(0, Math.ceil(MOST_READ / files.length))));
  const texts = await read((path) => wanted.has(path));
  return [...near].flatMap(([file, candidates]): Home[] => {
    if (candidates.length === 0) return [];
    const importers = candidates.filter((test) => imports(test, texts.get(test) ?? "", file));
    // Of several files with one name, a test belongs to the nearest.
    const isOurs = (test: string): boolean =>
      importers.includes(test) ||
      !sources.some((other) => isNamedAfter(test, other) && closeness(other, test) > closeness(file, test));
    const named = candidates
      .filter((test) => isNamedAfter(test, file))
      .slice(0, MOST_NAMED)
      .filter(isOurs);
    const importing = importers.filter((test) => !named.includes(test)).slice(0, MOST_NAMED);
    const isTested = named.length + importing.length > 0;
    return [{ file, named, importing, pattern: isTested ? undefined : patternOf(file, candidates, sources) }];
  });
}

/** By a path from the test, or by a module's name in any language's spelling. */
function imports(test: string, text: string, source: string): boolean {
  const module = withoutEnding(source).replace(/(^|\/)(index|__init__|mod)$/, "") || ".";
  return (text.match(IMPORT_LINE) ?? []).some((line) => {
    const [, parent, members = ""] = /^\s*from\s+([\w.]+)\s+import\s+(.*)/.exec(line) ?? [];
    const names = [
      ...(line.match(/[\w@~$./\\:-]+/g) ?? []).slice(1),
      ...(members.match(/\w+/g) ?? []).map((member) => `${parent}.${member}`),
    ];
    return names.some((name) => {
      if (/^\.\.?(\/|$)/.test(name)) {
        const path = posix.join(posix.dirname(test), name, ".");
        return [path, withoutEnding(path)].some((each) => [module, withoutEnding(source)].includes(each));
      }
      const path = name
        .replace(/^[@~]\//, "")
        .replace(/\.([cm]?[jt]sx?|h|hpp)$/, "")
        .replace(/::|[.\\]/g, "/");
      return path.includes("/")
        ? `/${module}`.endsWith(`/${path}`)
        : module.replace(/^(src|lib)\//, "") === path && languageOf(test) !== ".js";
    });
  });
}

/** The commonest shape among the nearest tests, where `{folder}` is that of the code. */
function patternOf(file: string, tests: string[], sources: string[]): string | undefined {
  const folders = new Set(sources.map(posix.dirname));
  const shapes = tests.flatMap((test) => {
    const { dir, base } = posix.parse(test);
    if (!subjectOf(test) || !base.includes(subjectOf(test)) || closeness(test, file) < closeness(`${tests[0]}`, file))
      return [];
    const folder = folders.has(dir || ".") ? "{folder}" : dir.endsWith("/__tests__") ? "{folder}/__tests__" : dir;
    return posix.join(folder, base.replace(subjectOf(test), "{name}"));
  });
  return [...groupedBy(shapes, (shape) => shape)].sort(([, a], [, b]) => b.length - a.length)[0]?.[0];
}

/** The test file that `test`, a new one, would stand beside for the same code. `files` are all that its task writes. */
export function duplicated(test: string, files: string[], homes: Home[]): { file: string; home: string } | undefined {
  const own = homes.filter(({ file }) => files.includes(file));
  const isTested = (source: string): boolean => own.some(({ file, named }) => file === source && named.length > 0);
  if (files.some((source) => isNamedAfter(test, source) && !isTested(source))) return undefined;
  // It may be for code that has no tests yet, unless its name says otherwise.
  const hasOtherCode = own.some(({ named, importing }) => named.length + importing.length === 0);
  for (const { file, named, importing } of own) {
    if (hasOtherCode && !namesOf(file).some((name) => folded(subjectOf(test)).startsWith(name))) continue;
    const existing = named.length > 0 || importing.length >= BY_TOPIC ? named : importing;
    const home = existing.find(
      (other) =>
        kindOf(other) === kindOf(test) && (posix.dirname(other) === posix.dirname(test) || isNamedAfter(test, file)),
    );
    if (home) return { file, home };
  }
  return undefined;
}

/** Tests of types, or from end to end, are kept apart on purpose. */
const kindOf = (test: string): string =>
  `${languageOf(test)} ${/-d\.\w+$|\b(e2e|integration|acceptance|system)\b/i.exec(test)?.[0] ?? ""}`;

/** The path that a pattern gives the tests of a file. */
export function placed(pattern: string, file: string): string {
  return posix.normalize(
    pattern.replaceAll("{folder}", () => posix.dirname(file)).replaceAll("{name}", () => stemOf(file)),
  );
}
