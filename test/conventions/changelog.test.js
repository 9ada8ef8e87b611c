import { expect, test } from "vitest";
import { entryFaults, entryFor, isEntry, obstacleIn, textOf } from "../../src/conventions/changelog/entry.ts";
import { withItem } from "../../src/conventions/changelog/file.ts";
import { changelogFiles, fragmentsIn, isUnused, keptByHand } from "../../src/conventions/changelog/find.ts";
import { hadEntry } from "../../src/steps/develop/changelog.ts";
import { documents, past } from "./history.js";

const FILES = ["packages/core/src/a.js", "packages/site/a.js", "packages/cli/README.md", "scripts/a.js"];
const NEWS = { kind: "bugfix", sentence: "Keep it.", files: FILES, issue: 12, time: new Date("2026-03-04T05:06:07Z") };
const manifest = (name) => JSON.stringify({ name, version: "1.0.0" });
const WORKSPACE = {
  ".changeset/config.json": '{"ignore": ["*-site"]}',
  "package.json": manifest("root"),
  "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
  "packages/core/package.json": manifest("@a/core"),
  "packages/core/src/package.json": manifest("no-member"),
  "packages/cli/package.json": manifest("@a/cli"),
  "packages/site/package.json": manifest("a-site"),
};

test.each([
  [WORKSPACE, ".changeset/keep-it-12.md", '---\n"@a/core": patch\n---\n\nKeep it.\n'],
  [
    { ".changeset/config.json": "{}", "package.json": manifest("a") },
    ".changeset/keep-it-12.md",
    '---\n"a": patch\n---\n\nKeep it.\n',
  ],
  [
    { "pyproject.toml": '[tool.towncrier]\npackage = "a"\npackage_dir = "src"' },
    "src/a/newsfragments/12.bugfix.rst",
    "Keep it.\n",
  ],
  [
    {
      "towncrier.toml":
        '[tool.towncrier]\ndirectory = "news/"\nfilename = "NEWS.md"\ntype = [{ directory = "breaking" }, { directory = "change" }]',
    },
    "news/12.change.md",
    "Keep it.\n",
  ],
  [{ "changes/3.feature": "" }, "changes/12.bugfix", "Keep it.\n"],
  [
    { "setup.cfg": "[scriv]\r\nformat = md\r\n" },
    "changelog.d/20260304_050607_keep_it_12.md",
    "### Fixed\n\n- Keep it.\n",
  ],
  [
    { ".changie.yaml": "kinds: [{ label: Added }, { label: Bug fixes }]\ncustom: [{ key: Issue }]" },
    ".changes/unreleased/Bugfixes-20260304-050607.yaml",
    expect.stringMatching(/^kind: Bug fixes\nbody: Keep it.\ntime: 2026-03-04T05:06:07.*\ncustom:\n {2}Issue: .12.\n$/),
  ],
  [
    { "releasenotes/notes/a.yaml": "" },
    expect.stringMatching(/^releasenotes\/notes\/keep-it-12-\w{16}\.yaml$/),
    "---\nfixes:\n  - |\n    Keep it.\n",
  ],
])("a fragment is in the repository's form, case %#", (files, path, text) => {
  const changelog = fragmentsIn(documents(files));
  const entry = entryFor(changelog, NEWS);
  expect(entry).toEqual([path, text]);
  expect([isEntry(changelog, entry[0]), entryFaults(changelog, ...entry, FILES)]).toEqual([true, []]);
});

test("a changeset is owed only for a released package, and one that a developer wrote is checked", () => {
  const changelog = fragmentsIn(documents(WORKSPACE));
  expect(entryFor(changelog, { ...NEWS, files: FILES.slice(1) })).toBeUndefined();
  expect(entryFor(changelog, { ...NEWS, kind: "feature" })[1]).toContain('"@a/core": minor');
  expect(entryFaults(changelog, ".changeset/a.md", "---\ncore: small\n---\n\nWords\n", FILES).join("\n")).toMatch(
    /core, which is no package.*one of major.*must name @a\/core/s,
  );
  expect(entryFaults(changelog, ".changeset/old.md", "", FILES, "Old")).toEqual([
    expect.stringContaining("another change's"),
  ]);
  expect([".changeset/config.json", ".changeset/README.md"].filter((path) => isEntry(changelog, path))).toEqual([]);
});

test.each([
  [
    "# Log\n\n## [Unreleased]\n\n### Fixed\n\n- Old.\n\n### Added\n\n- New.\n\n## [1.0.0]\n",
    "# Log\n\n## [Unreleased]\n\n### Fixed\n\n- Old.\n- Keep it.\n\n### Added\n\n- New.\n\n## [1.0.0]\n",
  ],
  [
    "## Unreleased\n\n## 1.0.0\n\n### Bug fixes\n\n* Old\n",
    "## Unreleased\n\n### Bug fixes\n\n* Keep it\n\n## 1.0.0\n\n### Bug fixes\n\n* Old\n",
  ],
  [
    "# Log\r\n\r\n## 1.0.0\r\n\r\n- Old\r\n",
    "# Log\r\n\r\n## Unreleased\r\n\r\n- Keep it\r\n\r\n## 1.0.0\r\n\r\n- Old\r\n",
  ],
  [
    "Version 2.0\n-----------\n\nUnreleased\n\n-   One\n    more.\n-   Two.\n\nVersion 1.0\n-----------\n",
    "Version 2.0\n-----------\n\nUnreleased\n\n-   One\n    more.\n-   Two.\n-   Keep it.\n\nVersion 1.0\n-----------\n",
  ],
  ["1.0 / 2020\n===\n\n  * Old\n", "Unreleased\n==========\n\n  * Keep it\n\n1.0 / 2020\n===\n\n  * Old\n"],
  ["\ufeff## 1.0\n\n- Old\n", "\ufeff## Unreleased\n\n- Keep it\n\n## 1.0\n\n- Old\n"],
  ...["## 2025-03-01", "## v12", "## March 2025", "## Bookworm", "**v12**", '<a name="1"></a>\n## 1.0'].map((name) => [
    `# Log\n\n${name}\n\n- Old\n`,
    `# Log\n\n## Unreleased\n\n- Keep it\n\n${name}\n\n- Old\n`,
  ]),
  ["===\n1.0\n===\n\n- Old\n", "==========\nUnreleased\n==========\n\n- Keep it\n\n===\n1.0\n===\n\n- Old\n"],
  ["# Log\n\n- Old\n", "# Log\n\n- Keep it\n- Old\n"],
  ["## Unreleased\n\n- Old\n\n## v2\r\n\r\n- Older", "## Unreleased\n\n- Old\n- Keep it\n\n## v2\r\n\r\n- Older"],
  [
    "## Next\n### Security fixes\n- A\n### Known bugs\n- B\n### Bug fixes\n- C\n",
    "## Next\n### Security fixes\n- A\n### Known bugs\n- B\n### Bug fixes\n- C\n- Keep it\n",
  ],
  ["## Next\n\n### Breaking\n\n- A\n", "## Next\n\n### Breaking\n\n- A\n\n### Fixed\n\n- Keep it\n"],
  ["# Log\n", "# Log\n\n## Unreleased\n\n- Keep it.\n"],
])("a changelog gains an item in its own form, case %#", (before, after) => {
  expect(withItem(before, "bugfix", "Keep it.")).toBe(after);
  expect(entryFaults({ form: "file" }, "LOG", after, [], before)).toEqual([]);
  expect(entryFaults({ form: "file" }, "LOG", "Keep it.\n", [], before)).toHaveLength(1);
});

test("a changelog that is not UTF-8 keeps its bytes, or is named", () => {
  const file = { form: "file", path: "NEWS", extension: "", kinds: [] };
  const before = Buffer.from("## 1.0\n\n- By Jos\xe9\n", "latin1");
  const [, after] = entryFor(file, NEWS, before);
  expect(after).toEqual(Buffer.concat([Buffer.from("## Unreleased\n\n- Keep it\n\n"), before]));
  expect(entryFaults(file, "NEWS", before.toString(), [], textOf(before))).toHaveLength(1);
  const wide = Buffer.from("\ufeff## 1.0\n", "utf16le");
  expect([entryFor(file, NEWS, wide), obstacleIn(file, wide)]).toEqual([undefined, expect.stringContaining("UTF-16")]);
});

test("a fragment takes the kind that is plainly its own, or is left to a person", () => {
  const folder = (...kinds) => ({ form: "towncrier", path: "news", extension: "", kinds });
  const pathIn = (changelog, kind) => entryFor(changelog, { ...NEWS, kind })?.[0];
  expect(pathIn(folder("major-feature", "api-feature", "improvement", "feature"), "feature")).toBe("news/12.feature");
  expect(pathIn(folder("security_fix", "cli_fix"), "bugfix")).toBe("news/12.cli_fix");
  const unfit = folder("breaking-change", "security-fix", "feature");
  expect([pathIn(unfit, "bugfix"), obstacleIn(unfit)]).toEqual([undefined, expect.stringContaining("for a bugfix,")]);
});

test.each([
  [".md", "Keep <br> and __init__.", "Keep `<br>` and `__init__`."],
  [".md", "Parse @media in `@types/node` (#12).", "Parse `@media` in `@types/node` (`#12`)."],
  [".md", '# keeps <a href="b"> in a_b.', '`#` keeps `<a href="b">` in a_b.'],
  [".rst", "Keep *args and `a`.", "Keep ``*args`` and ``a``."],
])("in %s, %s stays text", (extension, sentence, text) => {
  const changelog = { form: "towncrier", path: "news", extension, kinds: [] };
  expect(entryFor(changelog, { ...NEWS, sentence })[1]).toBe(`${text}\n`);
});

test("an entry that accepted work or a person has touched is not added again", () => {
  const had = (files, theirs) =>
    hadEntry({
      scan: { history: { changelog: fragmentsIn(documents(WORKSPACE)) } },
      units: new Map([["develop", { accepted: { kind: "work", files } }]]),
      theirs: new Set(theirs),
    });
  const entry = [".changeset/a.md"];
  expect([had(entry, []), had([], entry), had(["a.js"], [".changeset/config.json"])]).toEqual([true, true, false]);
});

test("a changelog is kept by hand if most changes to code add to it, and no tool writes it", () => {
  const changes = (count, ...files) => past(["Change"], { files }, count);
  const docs = changes(20, "README.md", "package.json");
  const kept = (...history) => keptByHand(["CHANGES.md"], history.flat())?.path;
  expect(kept(docs, changes(14, "a.js", "CHANGES.md"), changes(6, "a.js"))).toBe("CHANGES.md");
  expect(kept(changes(20, "package.json", "CHANGES.md"), changes(6, "a.js"))).toBeUndefined();
  const tools = [{}, { "release-please-config.json": "" }, { "package.json": '{"release": "changelogen"}' }];
  expect(tools.map((files) => changelogFiles(documents({ ...files, "CHANGES.md": "" })).length)).toEqual([1, 0, 0]);
});

test("a tool for fragments counts while people use it, and from the day that it is set up", () => {
  const changes = (count, ...files) => past(["Change"], { files }, count);
  const unused = (...history) => isUnused({ path: "news" }, history.flat());
  const [withEntry, without] = [(count) => changes(count, "a.js", "news/1.fix"), (count) => changes(count, "a.js")];
  expect([unused(without(20)), unused(without(11), withEntry(1))]).toEqual([true, true]);
  expect([unused(without(4)), unused(withEntry(2), without(18)), unused(without(6), withEntry(6))]).toEqual([
    false,
    false,
    false,
  ]);
});
