import { expect, test } from "vitest";
import { findSpecs, specAt } from "../../src/spec/layouts.ts";
import { specsNamedIn } from "../../src/spec/named.ts";

const DI = ".di/phases/07_documentation";
const OLD = "openspec/changes/archive/2026-01-01-slips";
const PATHS = [
  ".boss/fines/prd.md",
  "_bmad-output/planning-artifacts/prd.md",
  "_bmad-output/planning-artifacts/prd-validation-report.md",
  "openspec/changes/add-holds/specs/holds/spec.md",
  `${OLD}/specs/holds/spec.md`,
  "openspec/specs/holds/spec.md",
  ".kiro/specs/search/requirements.md",
  "specs/001-shelf/spec.md",
  "specs/001-shelf/plan.md",
  "specs/002-desk/spec.md",
  "test/fixtures/specs/001-a/spec.md",
  `${DI}/00-INDEX.md`,
  `${DI}/ux-spec/flow.md`,
  ".di/phases/03_documentation/INDEX.md",
  "README.md",
  "docs/rfc.md",
  "docs/loans.md",
  "docs/Late fees.md",
  "src/a.js",
];
const paths = (specs) => specs.map(({ path }) => path);

test("active specs are found, design-interrogator first", () => {
  expect(paths(findSpecs(PATHS))).toEqual([
    DI,
    "specs/001-shelf",
    "specs/002-desk",
    ".kiro/specs/search",
    "openspec/changes/add-holds",
    "_bmad-output/planning-artifacts/prd.md",
    ".boss/fines",
  ]);
});

test.each([
  [".\\Specs\\001-SHELF\\plan.md", ["specs/001-shelf"]],
  ["./specs/", ["specs/001-shelf", "specs/002-desk"]],
  [".di", [DI]],
  [`${DI}/00-INDEX.md`, [DI]],
  [`${DI}/ux-spec`, [`${DI}/ux-spec`]],
  ["openspec/changes/add-holds/specs/holds/spec.md", ["openspec/changes/add-holds/specs/holds"]],
  [OLD, [OLD]],
  ["readme.md", ["README.md"]],
  ["src/a.js", []],
  ["docs/missing.md", []],
])("the path %s means %j", (path, expected) => {
  expect(paths(specAt(path, PATHS.values()))).toEqual(expected);
});

test.each([
  ["Please do specs/001-shelf/spec.md.", ["specs/001-shelf"]],
  ["https://github.com/owner/repo/blob/feature/x/specs/002-desk/spec.md#L4", ["specs/002-desk"]],
  ["https://github.com/owner/repo/tree/main/.kiro/specs/search", [".kiro/specs/search"]],
  ["Finish Add-Holds", ["openspec/changes/add-holds"]],
  ["Build the search spec", [".kiro/specs/search"]],
  ["Make search faster", []],
  ["spec: docs/loans.md", ["docs/loans.md"]],
  ["**Spec:** `docs/Late fees.md`", ["docs/Late fees.md"]],
  ["As described in [this page](docs/Late%20fees.md)", ["docs/Late fees.md"]],
  ["请按照docs/loans.md实现", ["docs/loans.md"]],
  ["Implement loans.md and update README.md", ["docs/loans.md"]],
  ["See docs/rfc.md", ["docs/rfc.md"]],
  ["Fix the typo in docs/rfc.md", []],
  ["Add a flag to the build. Mention it in README.md and docs/loans.md", []],
  ["Things to do:\n- fix the build\n- README.md needs the new flag", []],
  ["Add specs for src/a.js under test/", []],
])("the issue %j names %j", (text, expected) => {
  expect(paths(specsNamedIn(text, PATHS.values()))).toEqual(expected);
});
