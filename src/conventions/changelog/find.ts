import { posix } from "node:path";
import picomatch from "picomatch";
import type { Changelog } from "../../domain/outputs/history.ts";
import { isProse } from "../../text/commits.ts";
import type { PastCommit } from "../../workspace/git/log.ts";
import { byPeople, FEWEST, RECENT } from "../commits/history.ts";
import { type Documents, dig, fieldsOf, itemsOf, stringsOf } from "../documents.ts";
import { unknownFields } from "./entry.ts";

const CHANGESETS = ".changeset/config.json";
const FRAGMENT_SETTINGS =
  /^(\.changeset\/config\.json|pnpm-workspace\.yaml|(pyproject|towncrier)\.toml|(setup\.cfg|tox\.ini|changelog\.d\/scriv\.ini)|\.changie\.ya?ml)$/;
const CHANGELOG_FILE = /^(docs?\/)?(change-?log|changes|history|news|release[-_]?notes)(\.(md|markdown|rst|txt))?$/i;
const RELEASE_FILE =
  /^(\.github\/)?(\.?release-please.*|\.releaserc.*|release\.config\.\w+|\.?cliff\.toml|\.versionrc.*|\.?release-plz\.toml|\.chglog\/.*)$/;
const RELEASE_TOOL =
  /semantic-release|standard-version|commit-and-tag-version|conventional-changelog-cli|changelogen|auto-changelog|release-please|git-cliff/;
const FRAGMENT =
  /^(.*\b(?:changelog\.d|changelog|changes|news|newsfragments))\/(?:\d+|\+[\w-]+)\.([a-z]+)(\.md|\.rst)?$/;
const NOT_CODE =
  /^\.|(^|\/)(tests?|specs?|__tests__|examples?)\/|[._](test|spec)\.\w+$|\.(lock|json|toml|ya?ml|txt|cfg|ini|mod|sum)$|^[^.]+$/;
/** Of recent changes to code, the share that must have an entry. */
const MOST = 0.6;
/** The share below which a tool for fragments is not in use. */
const FEW = 1 / 3;

export function tellsOfChangelog(path: string, paths: ReadonlyMap<string, unknown>): boolean {
  return (
    FRAGMENT_SETTINGS.test(path) || (paths.has(CHANGESETS) && /^(?!.*node_modules\/).*\/package\.json$/.test(path))
  );
}

const form = (name: Changelog["form"], path: string, extension: string, kinds: string[] = []): Changelog => ({
  form: name,
  path: posix.join(path, ".").replace(/\/$/, ""),
  extension,
  kinds,
});

/** The folder of fragments that a tool gathers at a release. */
export function fragmentsIn(documents: Documents): Changelog | undefined {
  return (
    changesets(documents) ?? towncrier(documents) ?? scriv(documents) ?? changie(documents) ?? byNames(documents.paths)
  );
}

/** A changelog that people might be writing by hand. */
export function changelogFiles(documents: Documents): string[] {
  const tools = documents.find(/^package\.json$|^\.github\/workflows\//).map((path) => documents.text(path));
  const isWritten =
    documents.paths.some((path) => RELEASE_FILE.test(path)) || tools.some((text) => RELEASE_TOOL.test(text));
  return isWritten ? [] : documents.paths.filter((path) => CHANGELOG_FILE.test(path));
}

function recentToCode(changes: PastCommit[]): PastCommit[] {
  const merges = changes.filter(({ parents, subject }) => parents > 1 && !/dependabot|renovate|release/i.test(subject));
  const people = new Set([...byPeople(changes), ...merges]);
  return changes
    .filter((change) => people.has(change) && change.parents > 0)
    .filter((change) => change.files.some((path) => !isProse(path) && !NOT_CODE.test(path)))
    .slice(0, RECENT);
}

/** Whether people do without the tool that is set up. What came before its first trace does not count against it. */
export function isUnused({ path }: Changelog, changes: PastCommit[]): boolean {
  const hasEntry = ({ files }: PastCommit): boolean => files.some((file) => file.startsWith(`${path}/`));
  const recent = recentToCode(changes.slice(0, changes.findLastIndex(hasEntry) + 1 || undefined));
  return recent.length >= FEWEST && recent.filter(hasEntry).length < recent.length * FEW;
}

/** The one of `files` that most recent changes to code have added to. */
export function keptByHand(files: string[], changes: PastCommit[]): Changelog | undefined {
  const recent = recentToCode(changes);
  const share = (path: string): number => recent.filter((change) => change.files.includes(path)).length / recent.length;
  const path = files.find((file) => recent.length >= FEWEST && share(file) >= MOST);
  return path ? form("file", path, posix.extname(path)) : undefined;
}

/** What the setting names: the folder that was found, another folder of fragments, or a file. */
export function namedChangelog(documents: Documents, given: string): Changelog | undefined {
  const named = form("file", given, posix.extname(given));
  if (documents.paths.includes(named.path)) return named;
  const inside = documents.paths.filter((path) => path.startsWith(`${named.path}/`));
  const found = fragmentsIn(documents);
  if (found?.path === named.path) return found;
  if (inside.length > 0) return { ...(byNames(inside) ?? form("towncrier", given, ".md")), path: named.path };
  documents.note(given, "conventions.changelog names it, and the base has no such file or folder");
  return undefined;
}

function changesets(documents: Documents): Changelog | undefined {
  if (!documents.paths.includes(CHANGESETS)) return undefined;
  const settings = documents.data(CHANGESETS);
  const workspaces = dig(documents.data("package.json"), "workspaces");
  const globs = stringsOf(
    dig(documents.data("pnpm-workspace.yaml"), "packages") ?? dig(workspaces, "packages") ?? workspaces,
  ).map((glob) => glob.replace(/^(!?)\.\/(?=.)/, "$1").replace(/\/$/, ""));
  const matching = (patterns: string[]): ((name: string) => boolean) =>
    picomatch(
      patterns.filter((glob) => !glob.startsWith("!")),
      { ignore: patterns.flatMap((glob) => (glob.startsWith("!") ? glob.slice(1) : [])) },
    );
  const [isMember, isIgnored] = [matching(globs), matching(stringsOf(dig(settings, "ignore")))];
  const privately = dig(settings, "privatePackages");
  const versionsPrivate = privately !== false && dig(privately, "version") !== false;
  const packages = documents.find(/(^|\/)package\.json$/).flatMap((path) => {
    const dir = posix.dirname(path);
    if (globs.length === 0 ? dir !== "." : !globs.includes(dir) && (dir === "." || !isMember(dir))) return [];
    const { name, version, private: isPrivate } = fieldsOf(documents.data(path));
    if (typeof name !== "string") return [];
    return { dir, name, released: Boolean(version) && !isIgnored(name) && (!isPrivate || versionsPrivate) };
  });
  return { ...form("changesets", ".changeset", ".md"), packages };
}

function towncrier(documents: Documents): Changelog | undefined {
  const path = ["towncrier.toml", "pyproject.toml"].find((name) => documents.text(name).includes("[tool.towncrier"));
  const settings = path && dig(documents.data(path), "tool", "towncrier");
  if (!settings) return undefined;
  const {
    directory,
    package: name = "",
    package_dir = ".",
    filename = "NEWS.rst",
    type,
    fragment,
  } = fieldsOf(settings);
  const folder = `${directory ?? posix.join(`${package_dir}`, `${name}`, "newsfragments")}`;
  const kinds = [
    ...itemsOf(type).map((each) => `${dig(each, "directory") ?? `${dig(each, "name")}`.toLowerCase()}`),
    ...Object.keys(fieldsOf(fragment)),
  ];
  const found = form("towncrier", folder, /\.md$/.test(`${filename}`) ? ".md" : ".rst", kinds);
  const there = byNames(documents.paths.filter((file) => posix.dirname(file) === found.path));
  return { ...found, extension: there?.extension ?? found.extension };
}

function scriv(documents: Documents): Changelog | undefined {
  const section = /^\[(?:tool[.:])?scriv\]\n((?:(?!\[).*\n?)*)/m;
  const [settings] = documents.find(FRAGMENT_SETTINGS).flatMap((path) => section.exec(documents.text(path))?.[1] ?? []);
  if (settings === undefined) return undefined;
  const value = (key: string): string[] =>
    (new RegExp(`^${key} *[=:] *(.*(?:\\n[ \\t].*)*)`, "m").exec(settings)?.[1] ?? "")
      .split(/[,\n]/)
      .flatMap((item) => item.replace(/["'[\]]/g, "").trim() || []);
  const [folder = "changelog.d"] = value("fragment_directory");
  return form("scriv", folder, `.${value("format")[0] ?? "rst"}`, value("categories"));
}

function changie(documents: Documents): Changelog | undefined {
  const [path] = documents.find(/^\.changie\./);
  const settings = path && documents.data(path);
  if (!settings) return undefined;
  const {
    changesDir = ".changes",
    unreleasedDir = "unreleased",
    kinds,
    custom,
    components,
    projects,
  } = fieldsOf(settings);
  const names = itemsOf(kinds).map((kind) => `${dig(kind, "key") ?? dig(kind, "label")}`);
  const fields = [
    ...itemsOf(custom).flatMap((field) => (dig(field, "optional") ? [] : `${dig(field, "key")}`)),
    ...(itemsOf(components).length > 0 ? ["component"] : []),
    ...(itemsOf(projects).length > 0 ? ["project"] : []),
  ];
  const found = { ...form("changie", `${changesDir}/${unreleasedDir}`, ".yaml", names), fields };
  const unknown = unknownFields(found, true);
  if (unknown.length > 0) documents.note(`${path}`, `an entry needs ${unknown.join(", ")}, so a person must add it`);
  return found;
}

/** With no settings, the fragments that are there show their form. */
function byNames(paths: string[]): Changelog | undefined {
  if (paths.some((path) => /^releasenotes\/notes\/.+\.yaml$/.test(path)))
    return form("reno", "releasenotes/notes", ".yaml");
  const found = paths.flatMap((path) => {
    const [, folder = "", kind = "", extension = ""] = FRAGMENT.exec(path) ?? [];
    return folder && !NOT_CODE.test(`${folder}/a.b`) && !/^(md|rst|txt|ya?ml|json|html)$/.test(kind)
      ? { folder, extension }
      : [];
  });
  return found[0] && form("towncrier", found[0].folder, found[0].extension);
}
