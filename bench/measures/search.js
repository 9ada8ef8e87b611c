// The experts' search in a repository of 100,000 files, against `git grep` on the same files.
import { spawnSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { git, tempDir } from "../../test/support/repos.js";
import { bundled } from "../support/bundle.js";

const FILES = 100_000;
const ROUNDS = 5;
/** One is in a single file, and one in all of them. */
const PATTERNS = ["total_77777_3\\b", "export function"];

const textOf = (file) =>
  Array.from({ length: 10 }, (_, n) => `export function total_${file}_${n}(a, b) {\n  return a + b * ${n};\n}\n`).join(
    "",
  );

function largeRepository() {
  const root = tempDir();
  git(root, "init", "--quiet", "--initial-branch=main");
  const files = Array.from({ length: FILES }, (_, file) => {
    const text = textOf(file);
    return `M 644 inline src/${file % 1000}/${file}.js\ndata ${text.length}\n${text}\n`;
  });
  const input = `commit refs/heads/main\ncommitter A <a@example.com> 0 +0000\ndata 0\n${files.join("")}`;
  spawnSync("git", ["fast-import", "--quiet"], { cwd: root, input });
  git(root, "reset", "--quiet", "--hard");
  return root;
}

async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length / 2)];

export async function measure() {
  const modules = ["agent/tools/read", "agent/tools/sources", "conventions/left-out", "workspace/git/repository"];
  const outfile = await bundled(modules.map((name) => `export * from "./src/${name}.ts";`).join("\n"), "search.mjs");
  const { readTools, folderSource, commitSource, leftOutBy, Repository } = await import(pathToFileURL(outfile));
  const root = largeRepository();
  const head = git(root, "rev-parse", "HEAD");
  const env = { PATH: process.env.PATH, GIT_ALTERNATE_OBJECT_DIRECTORIES: `${root}/.git/objects` };
  const repository = await Repository.create(tempDir(), env);
  const leftOut = leftOutBy({ attributes: new Map(), overrides: [], isLockfile: () => false });
  const places = [
    ["a working copy", folderSource(repository, root), []],
    ["a commit", commitSource(repository, head), [head]],
  ];
  const rows = [];
  for (const [place, source, tree] of places) {
    const search = readTools(source, leftOut).find(({ name }) => name === "search");
    for (const pattern of PATTERNS) {
      const [ours, gits] = [[], []];
      for (let round = 0; round < ROUNDS; round++) {
        let found = "";
        ours.push(
          await timed(async () => {
            found = await search.run({ pattern });
          }),
        );
        if (!/\.js:\d+:export/.test(found)) throw new Error(`The search for ${pattern} gave: ${found}`);
        gits.push(
          await timed(() => spawnSync("git", ["grep", "-nP", pattern, ...tree], { cwd: root, stdio: "ignore" })),
        );
      }
      const what = `Search of 100,000 files in ${place} for \`${pattern}\``;
      rows.push({ what: `${what}, ms`, value: Math.round(median(ours)) });
      rows.push({ what: "The same, times `git grep`", value: median(ours) / median(gits), most: 2 });
    }
  }
  return rows;
}
