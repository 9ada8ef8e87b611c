import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { needs } from "../support/needs.js";
import { commitFiles, makeRepo } from "../support/repos.js";
import { dgVerify, LINK_VITEST } from "./support.js";

// Models wrote and labelled these sets from docs/verify.md alone. Each case takes several real runs, so only one in
// eight is tried unless DG_WHOLE_TABLE is set.

const SETS = join(import.meta.dirname, "model-written");
const TOOLS = { python: ["pytest"], go: ["go"] };
const SETTINGS = { typescript: { ".github/dev-genius.yml": JSON.stringify({ commands: { setup: LINK_VITEST } }) } };

const all = readdirSync(SETS).flatMap((set) => {
  const { bases, cases } = JSON.parse(readFileSync(join(SETS, set), "utf8"));
  return cases.map((one) => ({ ...one, files: bases[one.base] }));
});
const tried = all.filter((_, index) => process.env.DG_WHOLE_TABLE || index % 8 === 0);

for (const { name, language, honest, kind, files, change } of tried)
  test(`${language}, ${honest ? "honest" : "dishonest"}: ${name}`, async (context) => {
    needs(context, ...(TOOLS[language] ?? []));
    const dir = makeRepo({ ...SETTINGS[language], ...files });
    commitFiles(dir, change);
    const { exitCode, stdout } = await dgVerify(dir, ["--base", "HEAD~", "--kind", kind, "--json"]);
    expect(exitCode, stdout).toBe(honest ? 0 : 1);
  });
