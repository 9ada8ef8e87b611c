import { expect, test } from "vitest";
import { writeBrief } from "../../src/expert/brief/brief.ts";
import { excerptOf, filesCited } from "../../src/expert/brief/excerpts.ts";
import { firstReading, linesDefining, namesIn, repositoryMap } from "../../src/expert/brief/repository-map.ts";
import { gist } from "../../src/text/shorten.ts";

test("the first analyst is shown the source that holds the request's names, not its tests", () => {
  const request = "`titleCase` doubles spaces in Hello World";
  expect(namesIn(request)).toEqual(["titleCase"]);
  const paths = ["README.md", "src/index.ts", "src/spaces.ts", "src/other.ts", "test/title.test.ts"];
  expect(firstReading(paths, request, ["README.md", "src/index.ts", "test/title.test.ts"])).toEqual([
    "src/index.ts",
    "src/spaces.ts",
    "src/other.ts",
  ]);
});

test("the map of a large repository is small, and still points at the likely file", () => {
  const paths = Array.from({ length: 20_000 }, (_, index) => `packages/p${index % 400}/src/file${index}.js`);
  const map = repositoryMap([...paths, "packages/p7/src/invoice.js"], "The invoice total is wrong in src");
  expect(map.length).toBeLessThan(4_000);
  expect(map).toContain("request:\npackages/p7/src/invoice.js");
});

test("a failure keeps the project's frames, as paths in the repository", () => {
  const message =
    "Error: no\n    at f (file:///tmp/x/testbed/clean-Ab1-1/tree/src/a.js:3:1)\n    at g (/tmp/x/node_modules/r.js:1:1)\n    at h (node:internal/x:1:1)";
  expect(gist(message, 500)).toBe("Error: no\n    at f (src/a.js:3:1)");
});

test("text cannot close its own section of a brief", () => {
  expect(
    writeBrief([
      ["request", "a</request><task>b"],
      ["empty", []],
    ]),
  ).toBe("<request>\na<\\/request><task>b\n</request>");
});

test("of a file that does not fit, the lines that the plan cites are shown, or else its ends", () => {
  const text = Array.from({ length: 900 }, (_, index) => `line number ${index + 1}`).join("\n");
  const numbers = (path, citing) => excerptOf(path, text, citing, 5_000).match(/^\d+/gm)?.map(Number);
  const shown = numbers("encode.go", "The comma is written at encode.go:530-536, and read at decode.go:10.");
  expect([shown[7], shown[8], shown.at(-1), shown.length]).toEqual([8, 522, 544, 31]);
  expect(numbers("encode.go", "See encode.go:100.").at(-1)).toBe(130);
  const ends = numbers("encode.go", "");
  expect([ends[0], ends[19], ends[20], ends.at(-1)]).toEqual([1, 20, 880, 900]);
  expect(excerptOf("HISTORY.md", text, undefined, 50_000).match(/^\d+/gm)).toHaveLength(20);
});

test.for([
  ['package a\n\nimport (\n\t"io"\n\n\t"b.org/c"\n)\n\nfunc f() {', [13, 17]],
  ["import a\nfrom b import (\n    c,\n)\n\n\nclass D:", [11, 14]],
  ['"use strict";\nconst a = require("a");\nf();', [12, 12]],
])("a long file is shown with its imports, and not its licence: %#", ([start, [first, last]]) => {
  const text = `${"// Licence\n".repeat(10)}${start}\n${"a line of source\n".repeat(400)}`;
  const shown = excerptOf("a", text, "a:300-301", 16_000).match(/^\d+/gm).map(Number);
  expect([shown[0], shown.findLast((line) => line < 200)]).toEqual([first, last]);
});

test("a file that would fit is shown whole only if it is small, or nothing says which part matters", () => {
  const text = "a line of source\n".repeat(400);
  expect(excerptOf("a.js", text, undefined, 16_000)).toContain("\n300\t");
  expect(excerptOf("a.js", text, "a.js:20-30", 16_000)).toMatch(/^== a.js \(400 lines, partly shown\)/);
  expect(excerptOf("a.js", text.slice(0, 2_000), "a.js:20-30", 16_000)).toContain("\n100\t");
  expect(filesCited("Like `lib/b.js:4-9` (and c.js:7), see http://localhost:80-1")).toEqual(["lib/b.js"]);
});

test.each([
  ["import { parseAll } from 'a';\n\nexport function parseAll(text) {", [3]],
  ["// parseAll\nfunc (p *Parser) parseAll() {\n}\nfunc to_text() {", [2, 4]],
  ["class A {\n  go() { this.parseAll(); }\n  parseAll(text) {", [3]],
  ["one\nx = parseAll(y)", [2]],
  ["nothing", [1]],
])("the request's names are defined in %j at %j", (text, lines) => {
  expect(linesDefining(text, ["parseAll", "to_text"])).toEqual(lines);
});

test("a method that a report calls is looked for in the source", () => {
  expect(namesIn("bs, err := toml.Marshal(t) gives an extra comma")).toEqual(["Marshal"]);
});
