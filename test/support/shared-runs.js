import { createHash, randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { inject, vi } from "vitest";
import * as proving from "../../src/proof/prove.ts";
import * as running from "../../src/testing/suite.ts";

const { prove } = proving;
const { runSuite } = running;

const withCollections = (_, value) => (value instanceof Map || value instanceof Set ? [...value] : value);

/** What `make` gave for this key in any file of this test run. It is kept only if it `isSound`. */
async function once(key, make, isSound) {
  const name = createHash("sha256").update(JSON.stringify(key, withCollections)).digest("hex");
  const path = join(inject("builds"), name);
  if (existsSync(path)) return deserialize(readFileSync(path));
  const made = await make();
  if (isSound(made)) {
    const draft = `${path}-${randomUUID()}`;
    writeFileSync(draft, serialize(made));
    renameSync(draft, path);
  }
  return made;
}

const contentOf = (path) => statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path, "base64");

async function sharedSuite(options) {
  const { root, tracked, suite, environment, env, files, tests, cover, withoutLinters, sightings } = options;
  const contents = tracked.map((path) => [path, contentOf(join(root, path))]);
  const key = [contents, suite, environment, env, files, tests?.map(({ id }) => id), cover, withoutLinters, sightings];
  const make = async () => ({ run: await runSuite(options), seen: sightings });
  const { run, seen } = await once(key, make, ({ run }) => !run.trouble);
  for (const [file, steps] of seen) sightings.set(file, steps);
  return run;
}

async function sharedProof(testbed, repository, options) {
  const [base, head] = [await repository.treeOf(options.base), await repository.treeOf(options.head)];
  const key = [testbed.recipe, { ...options, base, head }];
  // One that was interrupted says nothing of the trees.
  const isSound = ({ proof }) => proof.verdict === "proven";
  return once(key, () => prove(testbed, repository, options), isSound);
}

/**
 * For a file whose tests are about what surrounds a repository's tests. The same tests of the same files, and the proof
 * of the same two trees, are then run once for all such files. What runs in the sandbox is never shared.
 */
export function shareTestRuns() {
  vi.spyOn(running, "runSuite").mockImplementation((options) =>
    (options.shell.sandboxed ? runSuite : sharedSuite)(options),
  );
  vi.spyOn(proving, "prove").mockImplementation((testbed, ...rest) =>
    (testbed.shell.sandboxed ? prove : sharedProof)(testbed, ...rest),
  );
}
