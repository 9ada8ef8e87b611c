import { expect, test } from "vitest";
import { call, edit, lock, submit, turn, write } from "../../examples/feature/scenario.js";
import { evidence, LANGUAGES, taskFor } from "../cli/languages.js";
import { caches } from "../proof/support.js";
import { plannedRun } from "../support/local-run.js";
import { needs } from "../support/needs.js";
import { git, makeRepo } from "../support/repos.js";

const { rust } = LANGUAGES;
const { source, fix, red, redId, qa, qaId } = rust;
const done = submit({ summary: "Divides by two.", ...evidence(source, redId) });

function start(context, script, create = []) {
  needs(context, "cargo");
  const task = taskFor(rust);
  return plannedRun({
    script,
    dir: makeRepo({ ...rust.files, ".gitignore": "Cargo.lock\n" }),
    plan: { tasks: [{ ...task, files: { ...task.files, create } }] },
    settings: JSON.stringify({ proof: { mutants: 1 }, sandbox: { env: caches } }),
  });
}

test("Rust's inline tests are locked, and when reopened face the source of the first red", async (context) => {
  const reopen = call("reopen_tests", { reason: "A larger number is better." });
  const local = await start(context, [
    [
      "develop",
      [
        turn(edit(...red), lock, edit(source, ...fix), edit(source, "half(4), 2", "half(40), 20")),
        done,
        turn(reopen, lock),
        done,
      ],
    ],
  ]);
  const { verdict, accepted } = await local.next();
  expect(local.told("develop").join("\n")).toContain("src/lib.rs changed after the lock");
  expect(verdict.passed).toBe(true);
  expect(git(local.dir, "show", `${accepted.commits[0].sha}:${source}`)).toBe(
    rust.files[source].replace(red[1], red[2]).replace("half(4), 2", "half(40), 20").trimEnd(),
  );
});

test("QA sees Rust's source on its own lines, and none of the developer's inline tests", async (context) => {
  const nested =
    "/// Secret.\n#[cfg(test)]\nmod secret;\n\npub mod a {\n    #[test]\n    fn secret() { assert_eq!(super::half(8), 4); }\n}\n\npub fn last() {}\n";
  const local = await start(
    context,
    [
      [
        "develop",
        [
          turn(
            edit(...red),
            edit(source, "pub fn half", `${nested}pub fn half`),
            write("src/secret.rs", "const SECRET: i32 = 1;\n"),
            lock,
            edit(source, ...fix),
          ),
          done,
        ],
      ],
      [
        "qa",
        [
          turn(
            call("run", { command: "grep -rn '' src; git log -p --all" }),
            call("read_change"),
            write(...qa),
            call("run_tests", { all_ids: true }),
          ),
          submit(evidence(qa[0], qaId)),
        ],
      ],
    ],
    ["src/secret.rs"],
  );
  await local.next();
  expect((await local.next()).verdict.passed).toBe(true);
  const seen = local.told("qa").join("\n");
  expect(`${seen}${local.briefs("qa")}`).not.toMatch(/halves|half\(4\)|SECRET|Secret|fn secret/);
  expect(seen).toMatch(/lib.rs:10:pub fn last.*\+ {4}a \/ 2.*passed src\/lib.rs > tests > zero/s);
  expect(git(local.dir, "show", `dg/work/local-1:${source}`)).toContain("fn halves");
});
