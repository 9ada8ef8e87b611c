import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { findProjects } from "../../src/testing/ecosystems/index.ts";

function viewOf(files) {
  const texts = new Map(Object.entries(files));
  return { files: texts, texts, read: async (wanted) => new Map([...texts].filter(([path]) => wanted(path))) };
}

async function stated(files) {
  const view = viewOf(files);
  const found = await Promise.all(
    (await findProjects(view)).map(({ ecosystem, dir }) => ecosystem.toolchains(view, dir)),
  );
  return found.flat().map(({ name, version = "any", source }) => `${name} ${version} from ${source.file}`);
}

describe("the versions that a repository's files state", () => {
  const poetry = (version) => `[tool.poetry.dependencies]\npython = "${version}"\n`;
  const project = (version) => `[project]\nname = "a"\n${version ? `requires-python = "${version}"\n` : ""}`;

  test.each([
    ["pyproject.toml", project() + poetry("~3.10"), "~3.10"],
    ["pyproject.toml", project(">=3.9") + poetry(">=3.9,<3.12"), ">=3.9 <3.12"],
    ["pyproject.toml", poetry("3.10"), "3.10"],
    ["pyproject.toml", poetry("~2.7 | ^3.9"), "~2.7 || ^3.9"],
    ["api/pyproject.toml", poetry(">= 3.9, != 3.9.7, < 3.13"), ">=3.9 <3.9.7 <3.13 || >=3.9 >3.9.7 <3.13"],
    ["api/pyproject.toml", project("==3.11.*"), "3.11"],
    ["pyproject.toml", project("~=3.11.2"), "~3.11.2"],
    ["pyproject.toml", project("~=3.11"), "^3.11"],
    ["pyproject.toml", poetry("*"), "any"],
    ["pyproject.toml", poetry("3.9: latest"), "any"],
  ])("the Python of %s with %j", async (path, text, version) => {
    const files = { [path]: text, [join(path, "../test_a.py")]: "def test_a(): pass\n" };
    expect((await stated(files))[0]).toBe(`python ${version} from ${path}`);
  });

  const node = (fields) => ({ "package.json": JSON.stringify({ scripts: { test: "node --test" }, ...fields }) });

  test.each([
    [node(), ["node any from package.json"]],
    [node({ engines: { node: ">=18", npm: ">=7" } }), ["node >=18 from package.json"]],
    [node({ engines: ["node"], volta: { node: "20.1.0" } }), ["node 20.1.0 from package.json"]],
    [
      { ...node({ engines: { node: ">=18" } }), ".nvmrc": "\uFEFF# ours\r\nv22.1 # LTS\r\n" },
      ["node 22.1 from .nvmrc"],
    ],
    [{ ...node(), ".nvmrc": "system\n", ".tool-versions": "ruby 3\nnodejs 20 18\n" }, ["node 20 from .tool-versions"]],
    [{ ...node(), "mise.toml": '[tools]\nnode = [{ version = "22" }, "20"]\n' }, ["node 22 from mise.toml"]],
    [
      { ...node(), "pnpm-lock.yaml": "lockfileVersion: '6.0'\n" },
      ["node any from package.json", "pnpm 8 from pnpm-lock.yaml"],
    ],
    [
      { ...node({ packageManager: "yarn@4.1.0+sha512.ab" }), "yarn.lock": "" },
      ["node any from package.json", "yarn 4.1.0 from package.json"],
    ],
    [{ "a/b/go.mod": "go 1.21.3\n", ".go-version": "1.20", "a/.go-version": "1.23" }, ["go 1.23 from a/.go-version"]],
    [{ "go.mod": "module a\r\ngo 1.21.3\r\n" }, ["go >=1.21.3 from go.mod"]],
    [{ "Cargo.toml": "", "rust-toolchain": "nightly-2026-01-01\n" }, ["rust nightly-2026-01-01 from rust-toolchain"]],
    [
      { "Cargo.toml": "", "rust-toolchain.toml": '[toolchain]\nchannel = "1.80"' },
      ["rust 1.80 from rust-toolchain.toml"],
    ],
    [{ "pom.xml": "<java.version>1.7</java.version>" }, ["java >=7 <=11 from pom.xml", "maven any from pom.xml"]],
    [{ "pom.xml": "", ".sdkmanrc": "java=21.0.2-tem\n" }, ["java 21.0.2-tem from .sdkmanrc", "maven any from pom.xml"]],
  ])("%j", async (files, toolchains) => expect(await stated(files)).toEqual(toolchains));
});
