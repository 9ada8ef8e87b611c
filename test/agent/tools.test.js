import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeEach, describe, expect, test } from "vitest";
import { ToolError } from "../../src/agent/tool.ts";
import { editTools } from "../../src/agent/tools/edit.ts";
import { readTools } from "../../src/agent/tools/read.ts";
import { runTool } from "../../src/agent/tools/run.ts";
import { commitSource, folderSource } from "../../src/agent/tools/sources.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { needs } from "../support/needs.js";
import { cleanEnv, git, tempDir, writeFiles } from "../support/repos.js";

let repository;
beforeEach(async () => {
  repository = await Repository.create(tempDir(), { PATH: process.env.PATH });
});

const using =
  (tools) =>
  (name, input = {}) =>
    tools
      .find((tool) => tool.name === name)
      .run(input)
      .catch((error) => (error instanceof ToolError ? `error: ${error.message}` : Promise.reject(error)));

/** A root with a sibling folder whose name starts the same. A ToolError comes back as "error: ...". */
function workingCopy(files, refuse = () => null) {
  const root = join(tempDir(), "repo");
  const outside = `${root}-outside`;
  writeFiles(root, { "a.txt": "one\n", ...files });
  writeFiles(outside, { "private.txt": "private\n" });
  const use = using([...readTools(folderSource(repository, root)), ...editTools(root, refuse)]);
  const link = (path, target) => symlinkSync(target, join(root, path));
  return { root, outside, use, link, read: (path) => readFileSync(join(root, path), "utf8") };
}

const ANY = { pattern: "private", content: "new", old_text: "private", new_text: "new" };
const EDITS = ["write_file", "edit_file", "delete_file"];

describe("the boundary", () => {
  test.each(EDITS)("%s passes on why a file is needed", async (name) => {
    const { use } = workingCopy({ "a.txt": "private" }, (path, why) => (why ? null : `Say why you need ${path}.`));
    expect(await use(name, { ...ANY, path: "a.txt" })).toContain("Say why");
    expect(await use(name, { ...ANY, path: "a.txt", why: "It is stale." })).not.toContain("error");
  });

  test.each(["read_file", "list_files", "search", ...EDITS])("%s stays inside the root", async (name) => {
    const { use, link, outside } = workingCopy();
    link("folder", outside);
    link("file", join(outside, "private.txt"));
    link("dangling", join(outside, "new.txt"));
    link("loop", "loop");
    const paths = [
      join(outside, "private.txt"),
      "../repo-outside/private.txt",
      "folder/private.txt",
      "folder/new/x",
      "dangling/x",
    ];
    for (const path of name === "delete_file" ? paths : [...paths, "file", "dangling", "loop", ".."]) {
      expect(await use(name, { ...ANY, path }), path).toMatch(/^error: .*(outside the repository|broken symlink)/);
    }
    expect(readdirSync(outside)).toEqual(["private.txt"]);
    expect(readFileSync(join(outside, "private.txt"), "utf8")).toBe("private\n");
  });

  test("a search follows no symlink, and deleting one leaves its target", async () => {
    const { use, link, outside } = workingCopy();
    link("folder", outside);
    link("file", join(outside, "private.txt"));
    expect(await use("search", ANY)).toBe("No matches.");
    expect(await use("list_files")).toBe("a.txt\nfile\nfolder");
    expect(await use("delete_file", { path: "file" })).toBe("Deleted file.");
    expect(readdirSync(outside)).toEqual(["private.txt"]);
  });

  test.each(EDITS)("%s changes nothing under .git or .github", async (name) => {
    const { use, link } = workingCopy({ ".git/config": "private", ".github/ci.yml": "private" });
    link("alias", ".github");
    for (const path of [
      ".git/config",
      "sub/.GIT/config",
      "sub/.git",
      ".GitHub/ci.yml",
      "alias/ci.yml",
      "x/../.git/config",
    ]) {
      expect(await use(name, { ...ANY, path }), path).toMatch(/^error: .*Nothing under \.git/);
    }
  });

  test.each(EDITS)("%s asks about the real path", async (name) => {
    const { use, link, root, read } = workingCopy({ "test/a.js": "private" }, (path) =>
      path === "test/a.js" ? "Locked." : null,
    );
    link("alias", "test");
    for (const path of ["./test//a.js", "alias/a.js", join(root, "test/a.js")]) {
      expect(await use(name, { ...ANY, path })).toBe("error: test/a.js may not be changed. Locked.");
    }
    expect(read("test/a.js")).toBe("private");
  });

  test("no tool opens a FIFO", async (context) => {
    needs(context, "mkfifo");
    const { use, root } = workingCopy();
    execFileSync("mkfifo", [join(root, "pipe")]);
    for (const name of ["read_file", ...EDITS]) {
      expect(await use(name, { ...ANY, path: "pipe" })).toBe("error: pipe is not a regular file.");
    }
    expect(await use("search", { pattern: "one" })).toBe("a.txt:1:one");
  });

  test.each([
    ["read_file", { path: "nope" }, "no such file"],
    ["read_file", { path: "." }, "is a folder"],
    ["read_file", { path: "a\0" }, "NUL"],
    ["read_file", { path: "binary" }, "binary"],
    ["read_file", { path: "huge" }, "over the limit"],
    ["read_file", { path: "a.txt", offset: 2 }, "ends at line 1"],
    ["read_file", {}, "at path"],
    ["search", { pattern: "(" }, "missing closing parenthesis"],
    ["write_file", { path: "a.txt/b/c", content: "" }, "not a directory"],
    ["write_file", { path: "x".repeat(300), content: "" }, "too long"],
    ["edit_file", { path: "latin", old_text: "a", new_text: "b" }, "not UTF-8"],
    ["edit_file", { path: "a.txt", old_text: "two", new_text: "" }, "not in the file"],
    ["edit_file", { path: "thrice", old_text: "aa", new_text: "" }, "more than one"],
    ["delete_file", { path: ".." }, "is a folder"],
  ])("%s %j is explained", async (name, input, message) => {
    const { use } = workingCopy({
      binary: "a\0",
      huge: "x".repeat(5_000_001),
      latin: Buffer.from("aé", "latin1"),
      thrice: "aaa",
    });
    expect(await use(name, input)).toMatch(new RegExp(`^error: .*${message}`, "s"));
  });
});

describe("reading", () => {
  test("numbers lines, hides BOM and CRLF, and says how to continue", async () => {
    const { use, root } = workingCopy({ "..b": "\uFEFFa\r\nb\r\nc\r\n" });
    expect(await use("read_file", { path: "..b", limit: 2 })).toBe(
      "1\ta\n2\tb\n[Lines 1-2 of 3. Continue with offset 3.]",
    );
    expect(await use("read_file", { path: join(root, "..b"), offset: 3 })).toBe("3\tc");
  });

  test("keeps a page of long lines small", async () => {
    const page = await workingCopy({ wide: `${"x".repeat(9000)}\n`.repeat(100) }).use("read_file", { path: "wide" });
    expect(page.length).toBeLessThan(41_000);
    expect(page).toMatch(/line cut, 9000 characters.*Continue with offset 20/s);
  });

  test("leaves out what git ignores", async () => {
    const names =
      "x.log keep.log dist/a src/dist src/a.js src/b.tmp src/y.log src/z.log src/gen/a top lib/top X.LOG".split(" ");
    const { use, root } = workingCopy({
      ...Object.fromEntries(names.map((name) => [name, "one"])),
      ".gitignore": "\uFEFF*.log\r\n!keep.log\r\ndist/\r\n/top\r\n",
      "src/.gitignore": "*.tmp\n!y.log\n/gen\n",
    });
    git(root, "init", "--quiet");
    for (const path of [".", "src"]) {
      expect(await use("list_files", { path })).toBe(git(root, "ls-files", "--others", "--exclude-standard", path));
    }
    expect(await use("list_files", { path: "dist" })).toBe("dist/a");
    expect(await use("search", { pattern: "one", path: "dist" })).toBe("dist/a:1:one");
    expect(await use("search", { pattern: "one", path: "src" })).toBe(
      "src/a.js:1:one\nsrc/dist:1:one\nsrc/y.log:1:one",
    );
  });

  test("the folder's own git settings do not apply, and a repository inside it is seen", async () => {
    const { use, root } = workingCopy({ "sub/in/b.txt": "École" });
    git(root, "init", "--quiet");
    git(join(root, "sub"), "init", "--quiet");
    writeFiles(root, { ".git/config": "not a setting [" });
    expect(await use("search", { pattern: "one|école", ignore_case: true })).toBe("a.txt:1:one\nsub/in/b.txt:1:École");
    for (const path of ["sub", "sub/in"]) expect(await use("list_files", { path })).toBe("sub/in/b.txt");
  });

  test("a commit is read with no checkout, several files to a call", async () => {
    const link = { mode: "120000", content: Buffer.from("a.txt") };
    const files = { "src/a.txt": "one\n", "src/link": link, "src2/long": "x\n".repeat(301) };
    const use = using(readTools(commitSource(repository, await repository.edit(null, Object.entries(files)))));
    expect(await use("list_files", { path: "./src/" })).toBe("src/a.txt\nsrc/link");
    expect(await use("search", { pattern: "one|txt" })).toBe("src/a.txt:1:one");
    expect(await use("read_file", { path: "src2/long" })).toMatch(/Continue with offset 301/);
    const more = ["src/link", "../a", "src", "nope"].map((path) => ({ path }));
    expect(await use("read_file", { path: "src/a.txt", more })).toMatch(
      /failed: 2, 3, 4, 5.*1\tone.*symlink to src\/a.txt.*outside.*is a folder.*no such file/s,
    );
  });

  test("sums up a large tree by folder", async () => {
    const { use } = workingCopy(Object.fromEntries(Array.from({ length: 450 }, (_, n) => [`src/${n % 2}/${n}`, ""])));
    expect(await use("list_files")).toMatch(/^a\.txt\nsrc\/ \(450 files\)\n\[451 files/);
    expect(await use("list_files", { path: "src" })).toMatch(/^src\/0\/ \(225 files\)\nsrc\/1\/ \(225 files\)/);
  });

  test("search skips binary files, gives a few matches their context, and stops at 100 matches", async () => {
    const { use } = workingCopy({
      "b.txt": "x\r\nONE\r\n",
      c: "one\n\0",
      many: "z\n".repeat(500),
    });
    expect(await use("search", { pattern: "^one$", ignore_case: true })).toBe("a.txt:1:one\n--\n1\tx\nb.txt:2:ONE");
    expect(await use("search", { pattern: "z" })).toMatch(/many:100:z\n\[Only the first 100/);
  });

  test("search stops a pattern that would never end", async () => {
    const { use } = workingCopy({ trap: `${"a".repeat(60)}!` });
    expect(await use("search", { pattern: "^(a+)+$" })).toMatch(/^error: .*simplify the pattern/s);
  });
});

describe("editing", () => {
  test.each([
    ["a\nb\n", "b", "$& $1 $$", "a\n$& $1 $$\n"],
    ["\uFEFFa\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "\uFEFFx\r\ny\r\nz\r\nc\r\n"],
    ["a\r\nb\r\n", "\nb\n", "\n", "a\r\n"],
    ["a\r\nb\nc\nd\n", "c", "x\ny", "a\r\nb\nx\ny\nd\n"],
  ])("%j with %j as %j", async (before, old_text, new_text, after) => {
    const { use, read } = workingCopy({ file: before });
    await use("edit_file", { path: "file", old_text, new_text });
    expect(read("file")).toBe(after);
  });

  test("an edit shows its surroundings, and not the middle of what it wrote", async () => {
    const { use } = workingCopy({ file: "a\nb\nc\nd\ne\nf\ng\n" });
    expect(await use("edit_file", { path: "file", old_text: "d", new_text: "w\nx\ny\nz" })).toBe(
      "Edited file.\n2\tb\n3\tc\n4\tw\n[2 lines]\n7\tz\n8\te\n9\tf",
    );
  });

  test("several edits say which were made, and only the syntax errors that they leave behind", async () => {
    const { use, read } = workingCopy({ "a.js": "f(1);\ng(2);\n" });
    const edit = (old_text, new_text) => ({ path: "a.js", old_text, new_text });
    const result = await use("edit_file", { ...edit("f(", "f(h("), more: [edit("nope", ""), edit("1)", "1))")] });
    expect(result).toMatch(/^error: Of 3, these failed: 2\. The others are done/);
    expect([read("a.js"), /syntax/.test(result)]).toEqual(["f(h(1));\ng(2);\n", false]);
    expect(await use("edit_file", edit("g(2)", "g(2"))).toMatch(/syntax error at a.js:2: g\(2;$/);
    expect(await use("edit_file", edit("h(", "k("))).not.toMatch(/syntax/);
    expect(await use("write_file", { path: "b.py", content: "def f(:\n  pass\n" })).toMatch(/syntax error at b.py:1/);
  });

  test("write_file creates folders, keeps the style and mode of a file, and has a size limit", async () => {
    const { use, read, root } = workingCopy({ script: "\uFEFFa\r\n" });
    execFileSync("chmod", ["755", join(root, "script")]);
    expect(await use("write_file", { path: "x/y/z", content: "new\n" })).toBe("Created x/y/z.");
    await use("write_file", { path: "script", content: "b\nc\n" });
    expect([read("x/y/z"), read("script")]).toEqual(["new\n", "\uFEFFb\r\nc\r\n"]);
    expect(statSync(join(root, "script")).mode & 0o777).toBe(0o755);
    expect(await use("write_file", { path: "big", content: "x".repeat(5_000_001) })).toMatch(/^error: .*at most/);
    await use("delete_file", { path: "x/y/z" });
    expect(existsSync(join(root, "x/y/z"))).toBe(false);
  });
});

describe("run", () => {
  const shell = {
    sandboxed: false,
    async run(command, { root, seconds }) {
      const options = { cwd: root, env: cleanEnv, extendEnv: false, timeout: seconds * 1000, all: true, reject: false };
      const { exitCode = null, timedOut, all } = await execa("sh", ["-c", command], options);
      return { exitCode, timedOut, output: all };
    },
  };
  const run = (command, seconds = 60) => runTool(workingCopy(), shell, seconds).run({ command });

  test("gives the exit code and plain output", async () => {
    expect(await run("printf '\\033[31mred\\033[0m '; cat a.txt; exit 3")).toBe("Exit code 3.\nred one");
    expect(await run("exec sleep 60", 0.1)).toBe("Stopped after 0.1 seconds.");
  });

  test("says little of tests that pass", async () => {
    const passes = "seq 1 500 | sed 's/.*/ok & - adds\\n  duration_ms: 1/'";
    expect(await run(`${passes}; echo '# pass 500'`)).toMatch(/^Exit code 0.\n\[500 lines.{0,950}# pass 500$/s);
    expect(await run(`echo 'not ok 0'; ${passes}; exit 1`)).toContain("not ok 0");
  });

  test("does not take lines of source for passing tests", async () => {
    const output = await run("seq 1 12 | sed 's/.*/ok parses(&);\\n  ok := has(&)/'");
    expect(output.match(/ok /g)).toHaveLength(24);
    expect(await run("seq 1 12 | sed 's/.*/ok  \\tpkg&\\t0.1s/'")).toContain("[12 lines of passing tests");
  });

  test("keeps the head and the tail of long output", async () => {
    const output = await run("seq 1 50000");
    expect(output.length).toBeLessThan(17_000);
    expect(output).toMatch(/^Exit code 0\.\n1\n2\n.*characters cut.*\n50000$/s);
  });
});
