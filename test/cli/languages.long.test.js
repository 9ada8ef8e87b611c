import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { caches } from "../proof/support.js";
import { bundles } from "../support/bundles.js";
import { needsAs } from "../support/needs.js";
import { cleanEnv, makeRepo, tempDir, writeFiles } from "../support/repos.js";
import { LANGUAGES, REQUEST, scriptFor } from "./languages.js";
import { machine } from "./machine.js";

const NOBODY = 65534;
const user = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

/** A module for Go to fetch into its read-only cache, from a folder laid out as a proxy. */
function goModule(files) {
  const [proxy, work] = [tempDir(), tempDir()];
  const [name, mod] = ["example.test/same@v1.0.0", "module example.test/same\n"];
  const source = "package same\n\nfunc Int(a int) int { return a }\n";
  writeFiles(proxy, {
    [`${name}/go.mod`]: mod,
    [`${name}/same.go`]: source,
    "example.test/same/@v/v1.0.0.mod": mod,
    "example.test/same/@v/v1.0.0.info": '{"Version":"v1.0.0"}',
  });
  const zip = "import sys, zipfile\nwith zipfile.ZipFile(sys.argv[1], 'w') as z: [z.write(f) for f in sys.argv[2:]]";
  const packed = ["example.test/same/@v/v1.0.0.zip", `${name}/go.mod`, `${name}/same.go`];
  execFileSync("python3", ["-c", zip, ...packed], { cwd: proxy });
  const env = { GOPROXY: `file://${proxy}` };
  writeFiles(work, files);
  const host = {
    ...cleanEnv,
    ...env,
    HOME: work,
    GOCACHE: caches.GOCACHE,
    GOFLAGS: "-mod=mod -modcacherw",
    GOSUMDB: "off",
  };
  execFileSync("sh", ["-c", "go vet && go test && go test -cover"], { cwd: work, env: host, stdio: "pipe" });
  // Each job has an empty HOME, and would compile the standard library again.
  cpSync(caches.GOCACHE, join(proxy, "built"), { recursive: true });
  writeFiles(proxy, { "seed.sh": `[ -d ~/built ] || cp -r '${proxy}/built' ~\nexport GOCACHE=~/built\n` });
  const sandbox = { mounts: [proxy], env: { BASH_ENV: join(proxy, "seed.sh") } };
  return { env, sandbox, files: { "go.sum": readFileSync(join(work, "go.sum")) } };
}

test.for(Object.values(LANGUAGES))(
  "$name goes through the nine gates in the sandbox, as a user who is not root",
  async (language, context) => {
    needsAs(user, context, "node", "bubblewrap", ...language.tools);
    const { model, home, options } = await machine(scriptFor(language));
    const { env, sandbox = { mounts: [] }, files } = language === LANGUAGES.go ? goModule(language.files) : {};
    const settings = JSON.stringify({ proof: { mutants: 1 }, sandbox });
    const dir = makeRepo({ ...language.files, ...files, ".github/dev-genius.yml": settings });
    const [built, temporary] = [tempDir(), tempDir()];
    cpSync(bundles(), built, { recursive: true, filter: (path) => !/\/(install|action)$/.test(path) });
    if (user.uid) execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, home, dir, built, temporary, ...sandbox.mounts]);
    const run = (program, ...args) => execa(program, args, { ...options(dir, { ...env, TMPDIR: temporary }), ...user });

    const { all, exitCode } = await run("node", join(built, "dg.mjs"), "run", REQUEST);
    expect(exitCode, all).toBe(0);
    expect(model.unused()).toEqual([]);
    const changed = await run("git", "diff", "--name-only", "main", "dg/work/local-1");
    expect(changed.stdout.split("\n")).toEqual([...new Set([language.source, language.red[0]])].sort());
    const report = JSON.parse((await run("node", join(built, "dg.mjs"), "report", "--json")).stdout);
    expect(report).toMatchObject({ status: "ready", sandboxed: true, gates: Array(9).fill({ state: "passed" }) });
    expect(JSON.stringify(report).includes("Evidence: coarse, since a command")).toBe(Boolean(language.id));
    expect(all).toContain(language.measures ? "coverage passed: The tests run 1 of 1" : "coverage not run");
    expect((await run("ls", "-A", temporary)).stdout).toBe("");
  },
);
