import type { Shape } from "./node-types.ts";

export interface SourceFile {
  /** The grammar had to skip something, or to supply it. */
  hasError: boolean;
  path: string;
  language: Language;
  text: string;
  root: Node;
  comments: Comment[];
}

export type Comment = Pick<Node, "text" | "start" | "line" | "endLine">;

/** The text of those files of a tree that are wanted and are no tests, by path. */
export type ReadTree = (wanted: (path: string) => boolean) => Promise<Map<string, string>>;

/** A node of a syntax tree, copied out of WebAssembly memory, less comments. Only reshaping changes one. */
export class Node {
  children: Node[] = [];
  /** The children that are not keywords or punctuation. */
  parts: Node[] = [];
  isNamed = true;

  constructor(
    readonly file: SourceFile,
    public parent: Node | null,
    public type: string,
    public field: string | null,
    readonly start: number,
    readonly end: number,
    readonly line: number,
    readonly endLine: number,
  ) {}

  get text(): string {
    return this.file.text.slice(this.start, this.end);
  }

  adopt(children: Node[]): void {
    for (const child of children) child.parent = this;
    this.children = children;
    this.parts = children.filter(({ isNamed }) => isNamed);
  }

  get(field: string): Node | undefined {
    return this.children.find((child) => child.field === field);
  }

  holds(other: Node): boolean {
    return this.file === other.file && this.start <= other.start && other.end <= this.end;
  }

  /** The nearest node above this one that fits. */
  above(fits: (node: Node) => boolean): Node | undefined {
    for (let node = this.parent; node; node = node.parent) if (fits(node)) return node;
    return undefined;
  }

  /** This node and those below it that fit, in the order of the text. Nothing below a `closed` node is visited. */
  find(fits: (node: Node) => boolean, closed?: (node: Node) => boolean): Node[] {
    const found: Node[] = [];
    const visit = (node: Node): void => {
      if (fits(node)) found.push(node);
      if (node === this || !closed?.(node)) for (const part of node.parts) visit(part);
    };
    visit(this);
    return found;
  }

  some(fits: (node: Node) => boolean): boolean {
    return fits(this) || this.parts.some((part) => part.some(fits));
  }
}

/** A test for any of the node types in a space-separated list. */
export function ofType(types: string): (node: Node | null | undefined) => boolean {
  const set = new Set(types.split(/\s+/));
  return (node) => set.has(node?.type ?? "");
}

/** For each type of node, its usual name or how to rebuild it. A node's children are rebuilt first, its parent later. */
export type Reshaping = Record<string, string | ((node: Node) => Node | Node[])>;

/** One language. Whatever it leaves out, or answers with undefined, goes by the rules that all languages share. */
export interface Language {
  /** Each grammar is loaded when a file with one of its extensions is first parsed. */
  grammars: [extensions: RegExp, load: () => Promise<{ default: string }>][];
  /** The paths that name a file as one of tests. */
  testFiles: RegExp;
  /** Rebuilds the trees of a grammar that is far from the usual one. */
  reshaping?: Reshaping;
  /** Tests that take the place of the usual ones in `node-types.ts`. */
  shapes?: Partial<Record<Shape, (node: Node) => boolean>>;
  /** Decorators, annotations or attributes, or the code that they stand for. */
  marksOf?(node: Node): Node[];
  /** The object and the method of a call that holds them itself, with no `member` between. */
  methodOf?(node: Node): [object: Node | undefined, name: string] | undefined;
  /** How a comment starts that changes the build. */
  directive?: string;
  /** `1.0` is `1`. */
  hasOneNumberType?: true;
  /** How a string starts in which a backslash is only a backslash. */
  rawStrings?: RegExp;
  /** A list after `return` is several results, and not one tuple. */
  returnsSeveral?: true;
  /** A field that is left out is `0`, `""`, `false` or `nil`, as its declared type has it. */
  hasZeroValues?: true;
  /** No caller can tell what a parameter is called. */
  hasNoNamedArguments?: true;
  runsInBrowser?(path: string, text: string): boolean;

  /** The names that an import binds, each with its module and the way into it. */
  importsOf?(node: Node): [site: Node, name: string, keys: string[]][];
  /** A module is `a.b` under any folder, and not a relative path. */
  hasDottedModules?: true;
  /** The files of a folder share their names and hooks, and no other folder sees those of its tests. */
  hasPackages?: true;
  /** A file's text with the old spellings that mean the same in their new form. */
  modernised?(text: string): string;
  /** What a condition gives on every release of the language that is still run. */
  truthOf?(node: Node): boolean | undefined;
  /** A file uses what others declare without importing it by name. */
  hasGlobalNames?: true;
  /** Matches a file that offers something to others. */
  exports?: RegExp;
  /** What a call gives back, if it only tells a type checker what that is. */
  valueOfCast?(node: Node): Node | undefined;
  /** Whether only the project's own code can call a function. */
  isInternal?(fn: Node, read: ReadTree): boolean | Promise<boolean>;
  /** Whether a statement drops an error that is a result. `functions` are those whose declarations are known. */
  discardsError?(statement: Node, functions: Node[]): boolean;
  /** How a method names its object. Where this is given, a plain assignment declares a name of its own scope. */
  self?: RegExp;

  /** What a call declares, where tests are calls with a title. Otherwise they are the `test` shape. */
  declares?(call: Node): "suite" | "test" | null;
  /** The title that such a call gives, where it is not the first argument. Empty if the runner makes one up. */
  titleOf?(call: Node): string | undefined;
  /** A test's name starts with its classes. */
  hasTestClasses?: true;
  /** A test's name is followed by those of the subtests that it starts. */
  hasSubtests?: true;
  inlineTests?: InlineTests;
  /** The file whose hooks and fixtures serve all tests below its folder. */
  setupFile?: string;
  /** The parameter by which a test reports, and which assertions take first. */
  testParameter?: { name: string; type: RegExp };
  /** None of its runners measures lines. */
  lacksCoverage?: true;

  isAssertion?(call: Node): boolean | undefined;
  /** What an assertion compares, if it does nothing else. A text after them is its message. */
  operandsOf?(call: Node): Node[] | undefined;
  /** Where equality has degrees: what an operator or an assertion asks for that a looser one does not. */
  strictnessOf?(comparison: Node): string[];
  /** A text for a node that is the same however it is worded. What may not be lost, such as strictness, goes in `keeps`. */
  meaningOf?(node: Node, textOf: (part: Node) => string, keeps: string[]): string | undefined;
  meaningOfImport?(names: string[], keeps: string[]): string;
  /** The cases that a parameter is given one by one, and the way to it in each. */
  columnOf?(parameter: { site: Node; keys: string[] }, fn: Node): { cases: Node; keys: string[] } | undefined;
  /** The cells of a row whose fields are declared, the same however the row is written. */
  cellsOf?(row: Node, table: Node): [field: string, value: Node][] | undefined;
  /** The parts of a helper's mark that change what it does. */
  effectsOf?(mark: Node): Node[];
  /** What can keep a test function from counting. Where this is given, any mark can too. */
  hazardsOf?(test: Node): string[];

  shortcuts?: {
    /** `asksCaller` says whether a word about tests is compared with what the code knows of its caller. */
    detectsTests?(node: Node, asksCaller: (word: Node) => boolean): boolean | undefined;
    /** In place of the usual names: of what ends the process, tells code who runs it, and compares two values. */
    names?: Partial<Record<"exits" | "introspection" | "equals", RegExp>>;
    /** No runner's name is a global. */
    importsRunner?: true;
    /** Assigning to an undeclared name replaces a global. */
    assignsGlobals?: true;
    /** A function named `init` runs as its file loads. */
    runsInit?: true;
    /** The methods by which `==` turns an object into a plain value. */
    coercions?: RegExp;
  };

  mutants?: {
    /** Another value of the same type, found at run time. */
    otherValue?(result: Node): string;
    /** Another value of a declared type that is no number, boolean or string. */
    otherOfType?(text: string, type: string): string | undefined;
    /** Empty where the result would not compile, here and in `swaps`. */
    negated?(condition: string): string;
    removed?(statement: string): string;
    /** In place of the usual operators. */
    swaps?: Record<string, string>;
    /** Given if a block comment cannot stand just anywhere. */
    lineComment?: string;
  };
}

/** For a language that keeps tests in its source files. They are the `inlineTest` shape. */
export interface InlineTests {
  /** Shows, with no parsing, that a file holds a test. */
  sign: RegExp;
  /** Whether a file is built only for tests. */
  isWhole(path: string, read: (path: string) => Promise<SourceFile | null>): Promise<boolean>;
  /** Equal for two files that have the same tests. */
  testsIn(file: SourceFile | null): string;
  /** The source of `file` with the tests of `donor`. `keepLines` pads them, so that the source stays on its lines. */
  withTests(file: SourceFile | null, donor: SourceFile | null, keepLines?: boolean): string;
}
