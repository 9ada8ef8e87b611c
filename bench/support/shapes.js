// Projects in the shapes that libraries usually have, each with a small fix and its test as the last commit.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { commitFiles, makeRepo } from "../../test/support/repos.js";

const MODULES = join(import.meta.dirname, "../../node_modules");
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Each test stirs a number for `steps` rounds, which stands for its work. */
const javascript = (extension, head, test) => ({
  sourcePath: (index) => `src/m${index}.${extension}`,
  testPath: (index) => `test/m${index}.test.${extension}`,
  source: (_, isFixed) =>
    `export function scale(value) {\n${isFixed ? "  if (value < 0) return 0;\n  if (value > 50) return 100;\n" : ""}  return value * 2;\n}\n`,
  head: (index) =>
    `import assert from "node:assert/strict";\n${head}import { scale } from "../src/m${index}.${extension}";\n`,
  test: (_, number, steps) => `
${test}("scales ${number}", () => {
  let hash = 1;
  for (let step = 0; step < ${steps}; step++) hash = Math.imul(hash ^ (hash >>> 7), 31) + step | 0;
  assert.ok(Number.isInteger(hash));
  assert.equal(scale(${number}), ${2 * number});
});
`,
  added: `\n${test}("clamps", () => assert.deepEqual([-1, 60].map(scale), [0, 100]));\n`,
});

const python = {
  sourcePath: (index) => `scales/m${index}.py`,
  testPath: (index) => `tests/test_m${index}.py`,
  source: (_, isFixed) => `def scale(value):\n    return ${isFixed ? "min(max(value, 0), 50)" : "value"} * 2\n`,
  head: (index) => `from scales.m${index} import scale\n`,
  test: (_, number, steps) =>
    `\n\ndef test_scales_${number}():\n    assert sum(step % 7 for step in range(${steps}))\n    assert scale(${number}) == ${2 * number}\n`,
  added: "\n\ndef test_clamps():\n    assert [scale(-1), scale(60)] == [0, 100]\n",
};

const go = {
  sourcePath: (index) => `m${index}.go`,
  testPath: (index) => `m${index}_test.go`,
  source: (index, isFixed) =>
    `package scales\n\nfunc Scale${index}(value int) int {\n${isFixed ? "\tif value < 0 {\n\t\treturn 0\n\t}\n" : ""}\treturn value * 2\n}\n`,
  head: () => 'package scales\n\nimport "testing"\n',
  test: (index, number, steps) => `
func TestScale${index}By${number}(t *testing.T) {
	hash := 1
	for step := 0; step < ${steps}; step++ {
		hash = (hash^hash>>7)*31 + step
	}
	if hash == 0 || Scale${index}(${number}) != ${2 * number} {
		t.Fail()
	}
}
`,
  added: "\nfunc TestClamps(t *testing.T) {\n\tif Scale0(-1) != 0 {\n\t\tt.Fail()\n\t}\n}\n",
};

const npm = (test) => ({
  more: { "package.json": JSON.stringify({ type: "module", scripts: { test } }), ".gitignore": "node_modules\n" },
  command: ["npm", "test"],
});

export const LARGE = {
  name: "node:test, 40 files",
  ...npm("node --test"),
  language: javascript("js", 'import { test } from "node:test";\n', "test"),
  ...{ files: 40, tests: 1, steps: 100_000_000 },
};

export const SHAPES = [
  {
    name: "mocha, 4 files",
    ...npm("mocha"),
    language: javascript("js", "", "it"),
    files: 4,
    tests: 40,
    steps: 1000,
    links: true,
  },
  {
    name: "go test, one package of 12 files",
    ...{ more: { "go.mod": "module scales\n\ngo 1.20\n" }, command: ["go", "test", "-count=1", "./..."] },
    ...{ language: go, files: 12, tests: 8, steps: 5_000_000 },
  },
  {
    name: "vitest, 12 files of TypeScript",
    ...npm("vitest run"),
    language: javascript("ts", 'import { test } from "vitest";\n', "test"),
    ...{ files: 12, tests: 20, steps: 1_000_000, links: true },
  },
  {
    name: "pytest, 20 files",
    more: {
      "pytest.ini": "[pytest]\npythonpath = .\n",
      "pyproject.toml": '[project]\nname = "scales"\nversion = "1"\n',
      "scales/__init__.py": "",
    },
    ...{ command: ["python3", "-m", "pytest"] },
    ...{ language: python, files: 20, tests: 15, steps: 200_000 },
  },
  LARGE,
];

export function project({ language, more, files, tests, steps, links }) {
  const { sourcePath, testPath, source, head, test, added } = language;
  const testsOf = (index) => head(index) + times(tests, (number) => test(index, number, steps)).join("");
  const own = times(files, (index) => [
    [sourcePath(index), source(index, false)],
    [testPath(index), testsOf(index)],
  ]);
  const dir = makeRepo({ ...more, ...Object.fromEntries(own.flat()) });
  commitFiles(dir, { [sourcePath(0)]: source(0, true), [testPath(0)]: testsOf(0) + added });
  if (links) symlinkSync(MODULES, join(dir, "node_modules"));
  return dir;
}
