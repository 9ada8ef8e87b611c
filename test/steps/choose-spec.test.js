import { expect, test } from "vitest";
import { nearestPassages } from "../../src/expert/brief/spec.ts";
import { listedIn } from "../../src/spec/listed.ts";
import { chooseSpec } from "../../src/steps/scan/choose-spec.ts";
import { History } from "../support/histories.js";

const KIT = "specs/001-export/spec.md";
const KIRO = ".kiro/specs/user-login/requirements.md";
const PATHS = [KIT, KIRO, "docs/rfc.md", "README.md"];

function choose(body, { paths = PATHS, setting, answer } = {}) {
  const { state } = new History({ request: { title: "Do it", body, notes: [], issue: null } });
  const answers = answer ? [{ by: "maintainer", ...chooseSpec(state, PATHS), text: answer }] : [];
  const choice = chooseSpec({ ...state, answers }, paths, setting);
  return choice.question ? "asks" : (choice.ref?.format ?? "the issue");
}

test.each([
  ["asks", "Update README.md too", {}],
  ["kiro", `See ${KIRO}`, { setting: KIT }],
  ["markdown", "Implement docs/rfc.md", {}],
  ["spec-kit", "", { setting: "specs/001-export" }],
  ["the issue", "", { setting: "None" }],
  ["spec-kit", "", { paths: [KIT] }],
  ["the issue", "", { paths: ["README.md"] }],
  ["kiro", "", { answer: "the user-login one" }],
  ["the issue", "", { answer: "None: use the issue alone" }],
  ["asks", "", { answer: "whichever" }],
  ["asks", "Implement specs/003-gone/spec.md", { paths: [KIT] }],
  ["kiro", "", { paths: [KIT, ".kiro/specs/no-cache/requirements.md"], answer: "no-cache" }],
])("%s, for %j with %j", (expected, body, options) => {
  expect(choose(body, options)).toBe(expected);
});

test("a setting that names nothing is an error", () => {
  expect(() => choose("", { setting: "docs/gone.md" })).toThrow("docs/gone.md");
});

test("a duplicate id stays two requirements", () => {
  expect(listedIn({ requirements: [{ id: "FR-1" }, { id: "FR-1" }] }).map(({ id }) => id)).toEqual(["FR-1", "FR-1~2"]);
});

test("a brief gets the sections nearest its task when not all fit", () => {
  const text = ["colours", "fonts", "invoices"]
    .map((topic) => `# About ${topic}\n\n${"Some words. ".repeat(2)}\n`)
    .join("");
  expect(nearestPassages([{ file: "ux.md", text }], "Total the invoices", 80)).toMatch(
    /^== ux.md\n# About colours\n[^#]*# About invoices\n[^#]*more in ux.md/,
  );
});
