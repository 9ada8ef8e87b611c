import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { savingJobIn } from "../../src/github/read/saving-job.ts";
import { planInstall } from "../../src/install/plan.ts";
import { withoutSavingJob } from "../../src/install/saving-job.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { cleanEnv, tempDir, writeFiles } from "../support/repos.js";

const PLACE = /^ +# Set up your toolchain here.*\n.*\n/m;
const WARNING = "      # Do not install dependencies or run the repository's code here: this is outside the sandbox.\n";
const NODE = `      - name: Set up Node
        uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: "24"
          package-manager-cache: false
`;
const PNPM = "      - name: Install the package manager\n        run: npm install --global pnpm@10\n";
const OWN = "      - name: Install Zig\n        run: |\n          cd /opt\n\n          ./install-zig\n";
const FROZEN = `      # The toolchain, as dg init detected it.\n${WARNING}${NODE}\n${PNPM}`;
const UNUSED = `      # Set up your toolchain here if the runner's own will not do, for example with actions/setup-node.\n${WARNING}`;

const shipped = (name) => readFileSync(join(import.meta.dirname, `../../workflows/dev-genius-${name}.yml`), "utf8");
/** The workflow as version 0.1.0 wrote it. */
const released = (text, toolchain) =>
  text.replace(/^ +- name: Choose the toolchains\n.*?(?=^ +- name: Prepare)/ms, "").replace(PLACE, toolchain);
const withOwn = (text, steps) => text.replace(PLACE, (place) => `${place}\n${steps}`);

async function upgrade(original, yours, wanted) {
  const [root, path] = [tempDir(), ".github/workflows/dev-genius-step.yml"];
  writeFiles(root, { [path]: yours });
  const installed = { version: "0.1.0", app: false, generated: [], originals: { [path]: original } };
  const place = { root, installed, repository: await Repository.create(tempDir(), cleanEnv) };
  const files = { generated: new Map(), editable: new Map([[path, wanted]]), settings: "" };
  const [change] = await planInstall(place, files, { version: "0.1.0", app: false });
  expect(change.verb, change.text).not.toBe("conflict");
  return change.text;
}

test.each(["step", "verify"])("in the %s workflow, frozen steps go and a person's stay", async (name) => {
  const wanted = shipped(name);
  const original = released(wanted, FROZEN);
  const after = (...edit) => upgrade(original, original.replace(...edit), wanted);
  expect(await upgrade(original, original, wanted)).toBe(wanted);
  expect(await after(PNPM, `${PNPM}\n${OWN}`)).toBe(withOwn(wanted, OWN));
  expect(await after(NODE, `${OWN}\n${NODE}`)).toBe(withOwn(wanted, OWN));
  expect(await after('"24"', '"20"')).toBe(withOwn(wanted, NODE.replace('"24"', '"20"')));
  expect(await after('"24"', "'24'")).toBe(wanted);
  expect(await after(/\n/g, "\r\n")).toBe(wanted.replaceAll("\n", "\r\n"));
  expect(await after(/^ {6}/gm, "        ")).toBe(wanted.replace(/^ {6}/gm, "        "));
});

test("a person's step in place of the comment stays, as does the removal of the sandbox's step", async () => {
  const wanted = shipped("step");
  const original = released(wanted, UNUSED);
  const sandbox = /^ +- name: Prepare the sandbox\n.*?\n\n/ms;
  expect(await upgrade(original, original.replace(UNUSED, OWN).replace(sandbox, ""), wanted)).toBe(
    wanted.replace(PLACE, OWN).replace(sandbox, ""),
  );
});

test("with a released action, the checkout stays only for a person's step that reads a version file", async () => {
  const [fetch] = /^ +- name: Fetch the action\n.*?\n\n/ms.exec(shipped("step"));
  const oldFetch = fetch.replace("the action", "the files that name the toolchain");
  const withFetch = (step) => shipped("step").replace(fetch, step).replaceAll("./.github/actions/dev-genius", "a/b@v1");
  const byFile = (file) => NODE.replace('node-version: "24"', `node-version-file: ${file}`);
  const original = released(withFetch(oldFetch), FROZEN.replace(NODE, byFile(".nvmrc")));
  const after = (...edit) => upgrade(original, original.replace(...edit), withFetch(""));
  expect(await after(PNPM, `${PNPM}\n${OWN}`)).toBe(withOwn(withFetch(""), OWN));
  expect(await after(".nvmrc", ".node-version")).toBe(withOwn(withFetch(oldFetch), byFile(".node-version")));
});

test.each([
  ["nothing", "name: Dev-Genius step", "name: Ours", "fit"],
  ["a variable on its last step", /$/, "        env:\n          TZ: UTC\n", "fit"],
  ["a permission", "      actions: write", "      id-token: write\n$&", "fit"],
  ["a runner", "ubuntu-24.04", "self-hosted", "unlike"],
  ["a service", "    steps:", "    services: { db: { image: postgres } }\n$&", "unlike"],
  ["no sandbox", "          anthropic-base-url:", '          sandbox: "false"\n$&', "none"],
])("a step workflow from before gate 0 had a job, given %s, upgrades with no conflict", async (_, from, to, found) => {
  const wanted = shipped("step");
  const original = withoutSavingJob(wanted).replace(/^ +(if: inputs.*|cache:\n.*\n.*)\n/gm, "");
  expect(savingJobIn(original)).toBe("none");
  const upgraded = await upgrade(original, original.replace(from, to), wanted);
  expect(withoutSavingJob(upgraded)).toBe(withoutSavingJob(wanted).replace(from, to));
  expect(savingJobIn(upgraded)).toBe(found);
  expect(savingJobIn(wanted.replace(/cache-mode: write/, ""))).toBe("none");
});
