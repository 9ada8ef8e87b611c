import { posix } from "node:path";
import type { Unread } from "../../domain/outputs/history.ts";
import { withoutInvisible } from "../../text/invisible.ts";
import { SYMLINK_MODE } from "../../workspace/git/repository.ts";
import { frontMatter } from "../front-matter.ts";
import { covers, FORMATS, type Format, type Reader, RULES_FOLDER } from "./formats.ts";
import { importsIn } from "./markdown.ts";

const IMPORT_HOPS = 4;
const LINK_HOPS = 10;
/** Far more than any budget, so that a longer file is still seen to be cut. */
const PARSED_CHARS = 200_000;
/** Any other word after an `@` that is no file is a person or a package. */
const MEANT_AS_FILE = /^\.\.?\/|\.(mdc?|markdown|rst|txt)$/i;

export interface Tree {
  files: ReadonlyMap<string, { mode: string }>;
  read(wanted: (path: string) => boolean): Promise<Map<string, string>>;
}

export interface Guide {
  path: string;
  /** The folder or globs that it is for. Empty for the whole repository. */
  scope: string;
  text: string;
  forPeople?: boolean;
}

export interface Found {
  /** The most specific first, each followed by what it imports. */
  guides: Guide[];
  /** What is for other files, or for whoever wants it. */
  others: { path: string; about: string }[];
  unread: Unread[];
}

interface Candidate {
  path: string;
  folder: string;
  format: Format;
}

/** The repository's guidance for one reader. */
export async function findGuidance(tree: Tree, reader: Reader): Promise<Found> {
  const files = new Files(tree);
  const candidates = candidatesAmong(await files.paths()).filter(
    ({ format }) => !format.forPeople || reader.work !== "documents",
  );
  const isNear = ({ folder }: Candidate): boolean => !folder || reader.files.some((file) => file.startsWith(folder));
  const others = candidates.filter((one) => !isNear(one)).map(({ path }) => ({ path, about: "" }));
  const near = candidates.filter(isNear);
  await files.load(near.map(({ path }) => path));

  const chosen: (Candidate & { guide: Guide; rank: number })[] = [];
  for (const candidate of near) {
    const { path, folder, format } = candidate;
    const text = await files.text(path);
    if (text === undefined) continue;
    const { fields, body } = format.reach ? frontMatter(text) : { fields: {}, body: text };
    const reach = format.reach?.(fields, reader) ?? "always";
    if (reach === "never") continue;
    const globs = typeof reach === "string" ? "" : reach.globs.join(", ");
    if (reach === "always" || (reach !== "on-request" && reader.files.some((file) => covers(reach, folder, file)))) {
      const guide = { path, scope: globs || folder, text: body, forPeople: format.forPeople };
      chosen.push({ ...candidate, guide, rank: folder.split("/").length + (globs ? 0.5 : 0) });
    } else others.push({ path, about: globs || `${fields.description ?? ""}` });
  }

  const guides: Guide[] = [];
  const seen = new Set<string>();
  async function add(guide: Guide, folder: string, hops: number): Promise<void> {
    const real = `${await files.resolve(guide.path)}`;
    if (seen.has(real)) return;
    seen.add(real);
    guides.push({ ...guide, text: guide.text.slice(0, PARSED_CHARS) });
    if (guide.forPeople || hops === IMPORT_HOPS) return;
    const from = [posix.dirname(real), posix.dirname(guide.path), folder];
    const paths = await files.imported(importsIn(guide.text.slice(0, PARSED_CHARS)), from, guide.path);
    await files.load(paths);
    for (const path of paths) {
      const text = await files.text(path);
      if (text !== undefined) await add({ path, scope: guide.scope, text }, folder, hops + 1);
    }
  }
  for (const { guide, folder } of chosen.sort((a, b) => b.rank - a.rank)) await add(guide, folder, 0);
  return { guides, others: others.filter(({ path }) => !seen.has(path)), unread: files.unread };
}

/** The text of one file, through any links. */
export async function readGuide(tree: Tree, path: string): Promise<string | undefined> {
  const files = new Files(tree);
  await files.load([path]);
  return files.text(path);
}

function candidatesAmong(paths: string[]): Candidate[] {
  const likely = paths.filter((path) => /\.mdc?$|cursorrules$|contributing/i.test(path));
  return FORMATS.flatMap((format) =>
    likely.flatMap((path) => {
      const found = format.name.exec(path);
      return found ? { path, folder: found[1] ?? "", format } : [];
    }),
  );
}

/** A tree's files as a checkout would show them, but that no link leads out of it. */
class Files {
  readonly unread: Unread[] = [];
  private readonly texts = new Map<string, string>();
  private links?: Promise<Map<string, string>>;

  constructor(private readonly tree: Tree) {}

  /** With those in a linked folder of rules, by their name there. */
  async paths(): Promise<string[]> {
    const all = [...this.tree.files.keys()];
    const linked: string[][] = [];
    for (const link of all.filter((path) => this.isLink(path) && RULES_FOLDER.test(path))) {
      const target = `${await this.resolve(link)}/`;
      linked.push(all.filter((path) => path.startsWith(target)).map((path) => `${link}/${path.slice(target.length)}`));
    }
    return all.concat(...linked);
  }

  /** Undefined if it leads out of the repository, or round in a circle. Git stores a link as its target's path. */
  async resolve(path: string, hops = 0): Promise<string | undefined> {
    if (hops > LINK_HOPS || /^([/~]|\.\.(\/|$))/.test(path)) return undefined;
    const parts = path.split("/");
    const at = parts.findIndex((_, index) => this.isLink(parts.slice(0, index + 1).join("/")));
    if (at < 0) return path;
    this.links ??= this.tree.read((each) => this.isLink(each));
    const target = `${(await this.links).get(parts.slice(0, at + 1).join("/"))}`.trim();
    if (target.startsWith("/")) return undefined;
    return this.resolve(posix.join(...parts.slice(0, at), target, ...parts.slice(at + 1), "."), hops + 1);
  }

  /** The files that these imports name, each looked for in the folders in turn. */
  async imported(names: string[], folders: string[], by: string): Promise<string[]> {
    const paths: string[] = [];
    for (const name of new Set(names)) {
      const places = /^[/~]/.test(name) ? [] : folders.map((folder) => posix.join(folder, name));
      const reals = await Promise.all(places.map((place) => this.resolve(place)));
      const path = reals.find((real) => real && this.tree.files.has(real));
      if (path) paths.push(path);
      else if (MEANT_AS_FILE.test(name)) this.note(name, `${by} imports it, and it is not in the repository`);
    }
    return paths;
  }

  async load(paths: string[]): Promise<void> {
    const reals = await Promise.all(paths.map((path) => this.resolve(path)));
    const wanted = new Set(reals.filter((real) => real && !this.texts.has(real)));
    if (wanted.size === 0) return;
    for (const [path, text] of await this.tree.read((each) => wanted.has(each))) this.texts.set(path, text);
  }

  /** Of a file that has been loaded. */
  async text(path: string): Promise<string | undefined> {
    const text = this.texts.get((await this.resolve(path)) ?? "");
    if (text === undefined) return this.note(path, "it links to no file of the repository");
    if (text.includes("\0")) return this.note(path, "it is not UTF-8 text");
    return withoutInvisible(text);
  }

  private isLink(path: string): boolean {
    return this.tree.files.get(path)?.mode === SYMLINK_MODE;
  }

  private note(path: string, reason: string): undefined {
    if (!this.unread.some((file) => file.path === path)) this.unread.push({ path, reason });
  }
}
