import { isDependencyFile, scriptsIn } from "../testing/ecosystems/index.ts";
import { comparesFiles } from "../testing/recipe/follow.ts";
import { WITH_BINARIES } from "../testing/suite-script.ts";
import { readBlobs } from "../workspace/git/blobs.ts";
import { applied } from "../workspace/git/changes.ts";
import type { Change } from "../workspace/git/repository.ts";
import { type CommandChecks, textOf } from "./commands.ts";
import { eslintFixOf, formatterOf, LAYOUT_RULES, mayHoldSettings, settingsIn } from "./formatters.ts";

const WRITING_SCRIPTS = ["format", "fmt", "lint:fix"];

const isFile = ({ before, after }: Change): boolean =>
  [before, after].every((one) => !one || one.mode.startsWith("100"));

/** Formats and generates with the repository's own commands, in the sandbox. With none, it runs nothing. */
export class Tidier {
  /** By path, the blobs that its generators have written in this job. */
  readonly rewritten = new Map<string, (string | undefined)[]>();
  private readonly authored: Set<string>;
  private found?: Promise<string[]>;

  /** `authored` are the files that experts wrote in earlier jobs. */
  constructor(
    private readonly checks: CommandChecks,
    authored: string[] = [],
  ) {
    this.authored = new Set(authored);
  }

  /** The files that it has generated, with the `earlier` ones. What an expert wrote stays theirs, though a fixer mends it. */
  generated(earlier: string[] = []): string[] {
    return [...new Set([...earlier, ...this.rewritten.keys()])].filter((path) => !this.authored.has(path));
  }

  /** `tree`, with what differs from `from` formatted and what has gone stale generated anew. */
  async tidy(from: string, tree: string): Promise<string> {
    for (const { path, after } of await this.checks.setting.repository.changes(from, tree))
      if (!this.rewritten.get(path)?.includes(after?.sha)) this.authored.add(path);
    return this.generate(await this.format(from, tree));
  }

  /** A file that a formatter would change on the base is left as written: the diff would drown in its old lines. */
  async format(from: string, start: string): Promise<string> {
    const { repository, base } = this.checks.setting;
    const formatters = await this.formatters();
    if (formatters.length === 0 || (await this.altersSettings(start))) return start;
    const own = new Set(await repository.changedPaths(from, start));
    const old = await repository.files(base);
    let tree = start;
    for (const command of own.size > 0 ? formatters : []) {
      const { changes, timedOut } = await this.checks.run(command, tree, "format");
      const edits = changes.filter((one) => !timedOut && own.has(one.path) && one.after && isFile(one));
      const added = edits.filter(({ path }) => !old.has(path));
      const clean = await this.checks.newlyStale(
        command,
        "format",
        edits.filter(({ path }) => old.has(path)),
      );
      if (added.length + clean.length > 0) tree = await repository.edit(tree, applied([...added, ...clean]));
    }
    return tree;
  }

  /** Those of the files that differ between two trees in formatting alone. */
  async onlyReformatted(one: string, other: string, paths: string[]): Promise<string[]> {
    const { repository } = this.checks.setting;
    const formatters = paths.length > 0 && !(await this.altersSettings(other)) ? await this.formatters() : [];
    if (formatters.length === 0) return [];
    const formatted = async (start: string): Promise<string> => {
      let tree = start;
      for (const command of formatters)
        tree = await repository.edit(tree, applied((await this.checks.run(command, tree, "format")).changes));
      return tree;
    };
    const different = await repository.changedPaths(await formatted(one), await formatted(other));
    return paths.filter((path) => !different.includes(path));
  }

  async generate(start: string): Promise<string> {
    const { repository, testbed } = this.checks.setting;
    // These need a maintainer's approval, whoever writes them.
    const isGuarded = (path: string): boolean =>
      path.startsWith(".github/") || isDependencyFile(path) || testbed.sideOf(path) === "harness";
    let tree = start;
    for (const { command, compares } of await this.generators()) {
      const { changes, exitCode, timedOut } = await this.checks.run(command, tree, "generate");
      if (timedOut || (exitCode !== 0 && !compares)) continue;
      const allowed = changes.filter((change) => isFile(change) && !isGuarded(change.path));
      const stale = await this.checks.newlyStale(command, "generate", allowed);
      if (stale.length === 0) continue;
      const next = await repository.edit(tree, applied(stale));
      if ((await testbed.installChanges(tree, next)).length > 0) continue;
      for (const { path, after } of stale) this.rewritten.set(path, [...(this.rewritten.get(path) ?? []), after?.sha]);
      tree = next;
    }
    return tree;
  }

  formatters(): Promise<string[]> {
    this.found ??= this.findFormatters();
    return this.found;
  }

  /** One that `compares` ends with `git diff --exit-code` or the like, and so fails whenever it has had work to do. */
  async generators(): Promise<{ command: string; compares: boolean }[]> {
    const { all, conventions } = this.checks;
    const found: { command: string; compares: boolean }[] = [];
    for (const check of conventions.generate === "none" ? [] : all) {
      const programs = await this.checks.programsOf(check);
      const compares = programs.some(({ words }) => comparesFiles(words.join(" ")));
      const isGenerator = check.kind === "generate" || (compares && check.kind !== "format" && !conventions.generate);
      const checking = programs.filter(({ words }) => words.includes("--check") && !formatterOf(words));
      const writing = checking.map(({ dir, words }) =>
        textOf({ dir, text: words.filter((word) => word !== "--check").join(" ") }),
      );
      if (isGenerator) found.push({ command: writing.join(" && ") || textOf(check), compares });
    }
    return found;
  }

  private async findFormatters(): Promise<string[]> {
    const { all, conventions, setting } = this.checks;
    if (conventions.format) return conventions.format === "none" ? [] : [conventions.format];
    const checks = all.filter(({ kind }) => kind !== "build" && kind !== "generate");
    const commands = [...checks, ...setting.testbed.recipe.test];
    const programs = (await Promise.all(commands.map((one) => this.checks.programsOf(one)))).flat();
    const derive = (formOf: typeof formatterOf): string[] => [
      ...new Set(
        programs.flatMap(({ dir, words }) => {
          const text = formOf(words);
          return text ? textOf({ dir, text: dir === "." ? text : `${WITH_BINARIES} && ${text}` }) : [];
        }),
      ),
    ];
    const known = derive(formatterOf);
    if (known.length > 0) return known;
    const view = await this.checks.view;
    const scripted = checks.flatMap(({ kind, dir }) => {
      const scripts = kind === "format" ? scriptsIn(view, dir) : [];
      const [script] = WRITING_SCRIPTS.flatMap((wanted) => scripts.filter(({ name, text }) => name === wanted && text));
      return script ? textOf({ dir, text: script.command }) : [];
    });
    if (scripted.length > 0) return [...new Set(scripted)];
    return [...view.texts.values()].some((text) => LAYOUT_RULES.test(text)) ? derive(eslintFixOf) : [];
  }

  /** Formatters run with the base's settings only, and those would undo a change that means to alter them. */
  private async altersSettings(tree: string): Promise<boolean> {
    const { repository, base } = this.checks.setting;
    const changes = (await repository.changes(base, tree)).filter(({ path }) => mayHoldSettings(path));
    if (changes.length === 0) return false;
    const read = await readBlobs(
      repository,
      changes.flatMap(({ before, after }) => [before, after]),
    );
    return changes.some(({ path, before, after }) => settingsIn(path, read(before)) !== settingsIn(path, read(after)));
  }
}
