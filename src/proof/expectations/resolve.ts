import { posix } from "node:path";
import { groupedBy } from "../../domain/lists.ts";
import { memoized } from "../../domain/memoized.ts";
import type { Node, SourceFile } from "../../syntax/node.ts";
import type { Origin } from "../../syntax/origin.ts";
import { type Binding, boundIn, lookUp, nameOf } from "../../syntax/scope.ts";
import { is } from "../../syntax/shapes.ts";
import { hasTestName, isTestSupport } from "../../testing/sides.ts";

const stem = (path: string): string => path.replace(/\.[cm]?[jt]sx?$|\.py$/, "").replace(/\/(index|__init__)$/, "");

/** The scopes of a file that are inside no function. */
const outerScopes = memoized(({ root }: SourceFile): Node[] =>
  root.find((node) => node === root || is.class(node) || is.scope(node), is.function),
);

/** Follows names from one file on the tests' side into the others. */
export class Resolver {
  private readonly modules = new Map<string, SourceFile[]>();
  private readonly folders: Map<string, SourceFile[]>;
  private readonly classes: Node[];
  private readonly setups: SourceFile[];
  private readonly helpers: SourceFile[];

  constructor(readonly files: SourceFile[]) {
    for (const file of files) {
      const parts = stem(file.path).split("/");
      const dotted = parts.map((_, start) => parts.slice(start).join("."));
      for (const name of file.language.hasDottedModules ? dotted : [stem(file.path)])
        this.modules.set(name, [...(this.modules.get(name) ?? []), file]);
    }
    this.folders = groupedBy(files, ({ path }) => posix.dirname(path));
    this.setups = files.filter(({ path, language }) => posix.basename(path) === language.setupFile);
    this.helpers = files.filter(({ path }) => !hasTestName(path)).sort((a, b) => a.path.localeCompare(b.path));
    this.classes = files.flatMap((file) => (file.language.self ? file.root.find(is.class) : []));
  }

  bindingsOf(use: Node): Binding[] {
    const [own, name] = [lookUp(use), nameOf(use)];
    if (!name) return [];
    // Any file of a package can declare one of its variables, or assign to it.
    if (use.file.language.hasPackages && own[0]?.kind !== "import" && !own[0]?.site.above(is.function)) {
      const others = this.beside(use.file).flatMap(({ root }) => boundIn(root, name));
      return [...own, ...others.filter(({ kind }) => kind !== "import")];
    }
    // A file with inline tests holds its source too, and that is not part of what its tests mean.
    if (use.above(is.inlineTest) && !isTestSupport(use.file.path))
      return own.filter(({ site }) => site.above(is.inlineTest));
    if (own.length > 0) return own;
    const inherited = name.startsWith("self.") ? this.inherited(use.above(is.class), name, 5) : [];
    if (inherited.length === 0 && use.file.language.hasGlobalNames) return this.anywhere(use, name);
    if (name.startsWith("self.")) return inherited;
    return boundIn(use.file.root, "*").flatMap(
      ({ keys }) => this.imported(use.file, { imported: true, names: [...keys.slice(0, -1), name] })?.bindings ?? [],
    );
  }

  /** The fixture that a parameter asks for. */
  fixture(parameter: Node): Binding[] {
    const setups = this.setupFiles(parameter.file).map(({ root }) => root);
    const scopes = [parameter.above(is.class) ?? [], parameter.file.root, setups].flat();
    const found = scopes.map((scope) => boundIn(scope, `${is.class(scope) ? "self." : ""}${parameter.text}`));
    return found.map((all) => all.filter(({ value }) => !value?.holds(parameter))).find((all) => all.length > 0) ?? [];
  }

  /** What an import from the tests' side stands for, with the names that follow it. Null for any other import. */
  imported(from: SourceFile, { names }: Origin): { bindings: Binding[]; file: SourceFile; rest: string[] } | null {
    const dotted = from.language.hasDottedModules;
    for (let length = dotted ? names.length : 1; length > 0; length--) {
      const key = dotted ? names.slice(0, length).join(".") : stem(posix.join(posix.dirname(from.path), `${names[0]}`));
      const candidates = dotted || names[0]?.startsWith(".") ? (this.modules.get(key) ?? []) : [];
      const file = candidates.find(({ path }) => posix.dirname(path) === posix.dirname(from.path)) ?? candidates[0];
      if (!file || file === from) continue;
      const bindings = boundIn(file.root, `${names[length]}`);
      return { file, bindings, rest: names.slice(bindings.length > 0 ? length + 1 : length) };
    }
    return null;
  }

  /** The one method of this name that the tests of a package declare. */
  method(file: SourceFile, name: string): Node | undefined {
    const isIt = (node: Node): boolean => node.get("receiver") !== undefined && node.get("name")?.text === name;
    const [only, other] = [file, ...this.beside(file)].flatMap(({ root }) => root.parts.filter(isIt));
    return other ? undefined : only;
  }

  /** The files whose hooks run for the tests of this one. */
  around(file: SourceFile): SourceFile[] {
    return file.language.hasPackages ? this.beside(file) : this.setupFiles(file);
  }

  /** What a name stands for that no scope around it has: a member of a fixture, a mixin or a helper's file. */
  private anywhere(use: Node, name: string): Binding[] {
    const boundBy = (scopes: Node[]): Binding[][] =>
      scopes.map((scope) => boundIn(scope, name)).filter((all) => all.length > 0);
    const own = boundBy(outerScopes(use.file).filter(({ start }) => start <= use.start)).at(-1);
    if (own) return own;
    const helpers = this.helpers.filter(({ language }) => language === use.file.language);
    return boundBy(helpers.flatMap(outerScopes))[0] ?? [];
  }

  private beside(file: SourceFile): SourceFile[] {
    return (this.folders.get(posix.dirname(file.path)) ?? []).filter((other) => other !== file);
  }

  /** The nearest comes first. */
  private setupFiles(file: SourceFile): SourceFile[] {
    return this.setups
      .filter((other) => other !== file && file.path.startsWith(other.path.replace(/[^/]*$/, "")))
      .sort((a, b) => b.path.length - a.path.length);
  }

  private inherited(child: Node | undefined, name: string, steps: number): Binding[] {
    const parents = new Set(child?.get("superclasses")?.parts.map(({ text }) => text.split(".").at(-1)));
    return this.classes
      .filter((one) => steps > 0 && parents.has(one.get("name")?.text))
      .flatMap((one) => (boundIn(one, name).length > 0 ? boundIn(one, name) : this.inherited(one, name, steps - 1)));
  }
}
