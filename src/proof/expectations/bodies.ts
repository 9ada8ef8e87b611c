import { memoized } from "../../domain/memoized.ts";
import { canonical, digest } from "../../syntax/canonical.ts";
import type { Node, SourceFile } from "../../syntax/node.ts";
import { is, lastName } from "../../syntax/shapes.ts";
import { isExitCode, numbering } from "../../testing/report.ts";
import type { TestResult } from "../../testing/testbed.ts";
import { type Check, CheckReader } from "./checks.ts";
import { type Declared, declaredIn, HOLE, hidesItsTests } from "./declared.ts";
import { Meanings } from "./meaning.ts";
import { type Renames, renamesIn } from "./renames.ts";
import { Resolver } from "./resolve.ts";
import { isSwallowed, isTautology, isUnreached } from "./statements.ts";
import { type Unfolded, unfold } from "./unfolding/unfold.ts";

/** A test as it is written, with what it checks. */
export class Body {
  readonly checks: Check[];
  /** The same for a test that was only renamed, moved or reformatted. */
  readonly signature: string;

  /** Its names, as they are matched with a runner's. */
  readonly words: string[];
  private reading?: { checks: Unfolded[] | undefined };

  constructor(
    readonly declared: Declared,
    private readonly reader: CheckReader,
    private readonly others: Body[] = [],
  ) {
    this.words = declared.names.map(wordsOf);
    this.checks = reader.read(declared).filter(({ node }) => !others.some((body) => body.declared.code.holds(node)));
    const parts = this.checks.map(({ claim, keeps, hazards }) => digest(claim, ...keeps, ...hazards));
    this.signature = digest(...(parts.length > 0 ? parts : [canonical(declared.code.get("body") ?? declared.code)]));
  }

  get renames(): Renames {
    return this.reader.meanings.renames;
  }

  /** Its checks with tables unrolled and helpers inlined. Undefined where those would be too many. */
  get unfolded(): Unfolded[] | undefined {
    const isOwn = ({ top }: Unfolded): boolean => !this.others.some((body) => body.declared.code.holds(top));
    this.reading ??= { checks: unfold(this.declared, this.reader.meanings)?.filter(isOwn) };
    return this.reading.checks;
  }

  get assertions(): Check[] {
    return this.checks.filter(({ asserts }) => asserts);
  }

  get onlySnapshots(): boolean {
    return this.assertions.length > 0 && this.assertions.every(({ node }) => /snapshot$/i.test(lastName(node)));
  }

  /** Nothing that the code under test returns can make it fail. */
  get isHollow(): boolean {
    const { code } = this.declared;
    const own = this.assertions.filter(({ node }) => code.holds(node));
    const runsCode = (node: Node): boolean => is.call(node) || /import|new_/.test(node.type);
    if (own.length === 0) return code.get("body")?.some(runsCode) === false;
    return own.every(({ node }) => isTautology(node) || isSwallowed(node, code) || isUnreached(node, code));
  }
}

export interface TestFile {
  source: SourceFile;
  bodies: Body[];
  named: Map<string, Body>;
  /** Tests whose names are made at run time, with the fixed pieces. The most exact comes first. */
  generated: [pieces: string[], body: Body][];
  /** What its root checks outside its tests, for which only an exit code stands. */
  outside(root: Node): Body;
  /** What each result has been matched with so far. */
  found: Map<string, Body | undefined>;
}

/** Reads the tests of the `wanted` files. The other `sources` hold what those may use. */
export function readTestFiles(
  sources: SourceFile[],
  wanted: Set<string>,
  renames = renamesIn([]),
): Map<string, TestFile> {
  const reader = new CheckReader(new Meanings(new Resolver(sources), renames));
  const files = new Map<string, TestFile>();
  for (const source of sources.filter(({ path }) => wanted.has(path))) {
    const bodies = declaredIn(source).map((declared) => new Body(declared, reader));
    const outside = memoized((root: Node) => new Body({ names: [], node: root, code: root }, reader, bodies));
    const file: TestFile = { source, bodies, outside, named: new Map(), generated: [], found: new Map() };
    const idOf = numbering();
    for (const body of bodies) {
      const name = body.declared.names.join(" > ");
      if (name.includes(HOLE)) file.generated.push([name.split(HOLE), body]);
      // Calls may share a title, but a later definition replaces an earlier one of the same name.
      else file.named.set(is.call(body.declared.node) ? idOf(source.path, [name]) : name, body);
    }
    file.generated.sort(([a], [b]) => b.join("").length - a.join("").length);
    files.set(source.path, file);
  }
  return files;
}

function fits(name: string, pieces: string[]): boolean {
  let position = 0;
  return pieces.every((piece) => {
    const found = name.indexOf(piece, position);
    position = found + piece.length;
    return found >= 0;
  });
}

/** What a runner adds to the name of a test for one of its cases. */
const CASE = /(\[| ?\(| #\d| with (data ?set )?["#(]|\/[^/]*$).*/s;

/** Only the words, since each runner joins and escapes them in its own way. */
const wordsOf = (name: string): string =>
  ` ${name
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\0]+/gu, " ")
    .trim()} `;

/** Of the tests whose own name ends the runner's, the one that has most of its words. */
function closest({ bodies }: TestFile, name: string): Body | undefined {
  for (const given of new Set([name, name.replace(/ #\d+$/, ""), name.replace(CASE, "")].map(wordsOf))) {
    const scored = bodies.flatMap((body): [Body, number][] => {
      const names = body.words;
      const own = `${names.at(-1)}`.split(HOLE);
      if (own.join("").trim() === "" || !fits(given, own) || !given.endsWith(`${own.at(-1)}`)) return [];
      const found = names.filter((one) => fits(given, one.split(HOLE)));
      // A test is inherited under another class's name, but a group's title stays.
      return found.length < names.length && is.call(body.declared.node) ? [] : [[body, found.join("").length]];
    });
    if (scored.length > 0) return scored.reduce((best, one) => (one[1] > best[1] ? one : best))[0];
  }
  return undefined;
}

/** TAP may give a test inside another its own name alone, so one name can stand for several, in their order. */
function byOwnName({ bodies }: TestFile, name: string): Body | undefined {
  const [, own, count = 1] = /^(.*?)(?: #(\d+))?$/s.exec(name) ?? [];
  return bodies.filter(({ declared }) => declared.names.at(-1) === own)[Number(count) - 1];
}

/** Undefined when the test is declared in a way that cannot be read, or in a file that is not among `files`. */
export function bodyFor(files: Map<string, TestFile>, test: TestResult): Body | undefined {
  const file = files.get(test.file);
  if (!file) return undefined;
  // A file that hides its tests is compared line by line.
  if (isExitCode(test)) return hidesItsTests(file.source) ? undefined : file.outside(file.source.root);
  const name = test.id.slice(`${test.file} > `.length);
  const names = name.replace(/(\[| ?\(| #\d).*/s, "").split(" > ");
  const own = `${file.source.language.hasSubtests ? names[0] : names.at(-1)}`;
  const isNamesake = ({ declared }: Body): boolean => !is.call(declared.node) && declared.names.at(-1) === own;
  const find = (): Body | undefined =>
    file.named.get(test.id) ??
    file.named.get(test.id.replace(/ #\d+$/, "")) ??
    file.named.get(names.join(" > ")) ??
    file.named.get(own) ??
    (test.broad && byOwnName(file, name)) ??
    file.generated.find(([pieces]) => fits(name, pieces))?.[1] ??
    closest(file, name) ??
    // An inherited test runs under the name of another class.
    file.bodies.findLast(isNamesake);
  if (!file.found.has(test.id)) file.found.set(test.id, find());
  return file.found.get(test.id);
}
