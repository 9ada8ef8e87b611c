import { expect, test } from "vitest";
import { Dependency, labelOf } from "../../../src/domain/outputs/plan.ts";
import { dependencyFaults } from "../../../src/steps/plan/dependencies.ts";
import { boundsOf } from "../../../src/testing/ecosystems/adding.ts";
import { additionOf } from "../../../src/testing/install/additions.ts";
import { viewWith, wanted } from "./support.js";

const added = (files, name, more) => additionOf(viewWith(files), wanted(name, more));

const NAMES = {
  "package.json": "@scope/tiny",
  "requirements.txt": "Tiny_One[fast]",
  "go.mod": "example.test/Tiny/v2",
  "Cargo.toml": "tiny-one",
  Gemfile: "tiny",
  "deno.json": "jsr:@std/tiny",
  "pom.xml": "org.example:tiny",
  "build.gradle": "org.example:tiny",
  "App.csproj": "Example.Tiny",
};
const TEXTS = { "Cargo.toml": "[package]", "pom.xml": "<project></project>" };

test.for(Object.entries(NAMES))("%s takes %s, and no address, path, flag or code", ([manifest, name]) => {
  const files = { [manifest]: TEXTS[manifest] ?? "" };
  expect(added(files, name)).toMatchObject({ manifest });
  const names = [
    "https://a.test/b",
    "git:a",
    "file:a",
    "github:a/b",
    "../a",
    "/a",
    "-e",
    "--git=a",
    "a b",
    "a;b",
    "$(a)",
    'a"',
    "a\nb",
  ];
  for (const bad of [
    ...names.filter((one) => !(name.includes("example:") && /^\w+:\w$/.test(one))),
    "a.whl",
    "a.tar.gz",
    `${name}@1`,
  ])
    expect(added(files, bad), bad).toHaveProperty("refusal");
  for (const version of ["1.tgz", "file:a", "a/b", "-1", "1 --git a", "main", "1'", ""])
    expect(added(files, name, { version }), version).toHaveProperty("refusal");
});

test("a dependency with no manifest is stored and named as it was given", () => {
  expect(Dependency.parse(wanted("tiny"))).toStrictEqual(wanted("tiny"));
  expect(labelOf(wanted("tiny"))).toBe("tiny@^1.0.0");
});

test("the plan's gate refuses what cannot be added, and a name that two registries may have", () => {
  const view = viewWith({
    "package.json": "{}",
    "pyproject.toml": '[project]\nname = "a"',
    "uv.lock": "",
    "requirements.txt": "",
    "old/requirements.txt": "a==1 --hash=sha256:0",
    "go/go.mod": "",
    "go/vendor/modules.txt": "",
    "rust/Cargo.toml": "[workspace]",
    "README.md": "",
  });
  const faults = (manifest, name = "tiny", plan = undefined) =>
    dependencyFaults([wanted(name, { manifest })], { plan }, view).join();
  expect(faults("pyproject.toml")).toBe("");
  expect(faults(undefined)).toContain("needs a manifest, such as package.json or pyproject.toml");
  expect(faults(undefined, "tiny", { newDependencies: [wanted("tiny")] })).toBe("");
  expect(faults("../package.json")).toContain("does not exist");
  expect(faults("README.md")).toContain("not a manifest");
  expect(faults("requirements.txt")).toContain("uv installs from pyproject.toml");
  expect(faults("old/requirements.txt")).toContain("is compiled");
  expect(faults("go/go.mod", "example.test/tiny")).toContain("vendors");
  expect(faults("rust/Cargo.toml")).toContain("name a member's");
});

test("a range has the bounds that npm gives it", () => {
  const ranges = ["^1.2.3", "^0.2.3", "^0.0.3", "^0", "~1.2.3", "~1", "v1.2.3"];
  expect(ranges.map((range) => boundsOf(range).below)).toEqual(["2", "0.3", "0.0.4", "1", "1.3", "2", undefined]);
});

const ENTRY =
  "<dependency>\n  <groupId>a</groupId>\n  <artifactId>b</artifactId>\n  <version>1.0.0</version>\n</dependency>";
const indented = (text, space) => text.replace(/^/gm, space);
const MANAGED = "  <!-- é 😀 -->\n  <dependencyManagement><dependencies></dependencies></dependencyManagement>";
const PYPROJECT = '[project]\nname = "a"\n';

const EDITS = [
  ["pyproject.toml", `${PYPROJECT}dependencies = []\n`, `${PYPROJECT}dependencies = ["b==1.0.0"]\n`],
  ["pyproject.toml", `${PYPROJECT}\n[tool.a]\n`, `${PYPROJECT}dependencies = ["b==1.0.0"]\n\n[tool.a]\n`],
  [
    "pyproject.toml",
    `${PYPROJECT}dependencies = [ # Kept\n  "c",\n]\n`,
    `${PYPROJECT}dependencies = [ # Kept\n  "b==1.0.0",\n  "c",\n]\n`,
  ],
  ["pyproject.toml", PYPROJECT, `${PYPROJECT}\n[dependency-groups]\ntest = ["b==1.0.0"]\n`, true],
  [
    "pyproject.toml",
    '[project.optional-dependencies]\ntests = ["c"]\n',
    '[project.optional-dependencies]\ntests = ["b==1.0.0", "c"]\n',
    true,
  ],
  ["requirements.txt", "c\n", "c\nb==1.0.0\n"],
  [
    "pom.xml",
    `<project>\n${MANAGED}\n</project>\n`,
    `<project>\n${MANAGED}\n  <dependencies>\n${indented(ENTRY, "    ")}\n  </dependencies>\n</project>\n`,
  ],
  [
    "pom.xml",
    "<project>\n  <dependencies/>\n</project>",
    `<project>\n  <dependencies>\n${indented(ENTRY, "    ")}\n  </dependencies>\n</project>`,
  ],
  [
    "pom.xml",
    "<project>\n  <dependencies>\n  </dependencies>\n</project>",
    `<project>\n  <dependencies>\n${indented(ENTRY, "    ")}\n  </dependencies>\n</project>`,
  ],
  [
    "build.gradle",
    "buildscript {\n  dependencies {\n  }\n}\n",
    'buildscript {\n  dependencies {\n  }\n}\n\ndependencies {\n    implementation("a:b:1.0.0")\n}\n',
  ],
  [
    "build.gradle.kts",
    "dependencies {\n\tapi(c)\n}\n",
    'dependencies {\n\ttestImplementation("a:b:1.0.0")\n\tapi(c)\n}\n',
    true,
  ],
];

test.for(EDITS)(
  "%s gains one entry and keeps the rest, with either line end (%#)",
  ([manifest, before, after, dev = false]) => {
    const name = /pom|gradle/.test(manifest) ? "a:b" : "b";
    for (const ended of [String, (text) => text.replaceAll("\n", "\r\n")])
      expect(added({ [manifest]: ended(before) }, name, { version: "1.0.0", dev }).text).toBe(ended(after));
  },
);
