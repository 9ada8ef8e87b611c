import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { load } from "js-yaml";
import { describe, expect, test } from "vitest";
import { EMPTY_RECIPE } from "../../src/domain/outputs/recipe.ts";
import { compareToolchains, mismatchLine, toolchainsOf } from "../../src/testing/toolchains/compare.ts";
import { KNOWN } from "../../src/testing/toolchains/known.ts";
import { probeToolchains } from "../../src/testing/toolchains/probe.ts";
import { compositeAction, planSetUp, setUpBy } from "../../src/testing/toolchains/set-up.ts";
import { needs } from "../support/needs.js";
import { cleanEnv, makeRepo, tempDir, writeFiles } from "../support/repos.js";

const source = { kind: "manifest", file: ".tool-versions" };
const tool = (name, version, more) => ({ name, version, source, ...more });
const machine = (versions = {}) => new Map(Object.entries(versions));
const EXPRESSION = "$".concat("{{ github.token }}");

/** A folder of shell scripts, to put on PATH. */
function programs(scripts) {
  const dir = tempDir();
  for (const [name, text] of Object.entries(scripts)) {
    writeFiles(dir, { [name]: `#!/bin/sh\n${text}\n` });
    chmodSync(join(dir, name), 0o755);
  }
  return dir;
}

describe("a machine's toolchains", () => {
  test.each([
    ["node", ">=18", "22.1.0", true],
    ["node", "20.x", "22.1.0", false],
    ["node", "lts/*", "18.0.0", true],
    ["python", "3.1", "3.10.2", false],
    ["python", "~=3.9", "3.12.1", true],
    ["python", ">=3.9,!=3.12.*", "3.12.1", false],
    ["go", ">=1.22", "1.19.8", false],
    ["java", "8", "1.8.0", true],
    ["java", "temurin-21.0.2+13", "21.0.9", true],
    ["java", ">=17 <=21", "11.0.2", false],
    ["ruby", "~> 3.1", "3.3.0", true],
    ["php", "^7.4|^8.0", "8.2.7", true],
    ["php", ">=8.2.5", "8.2.7", true],
    ["php", "8.2.1", "8.2.7", true],
    ["pnpm", "9", "", true],
  ])("%s %s, where there is %j, fits: %s", (name, version, found, fits) => {
    const mismatches = compareToolchains([tool(name, version)], machine({ [name]: found }));
    expect(mismatches).toEqual(fits ? [] : [{ toolchain: tool(name, version), found }]);
  });

  test("are asked for their versions, and what is amiss is named with its source", async () => {
    const PATH = programs({
      java: `echo 'openjdk version "21" 2023-09-19' >&2`,
      go: "echo go version go1.19.8 linux/amd64",
      pnpm: "echo 'needs Node 22.1' >&2; exit 1",
    });
    const wanted = [tool("java", "21"), tool("go", ">=1.22"), tool("pnpm", "9"), tool("just"), tool("zig", "1")];
    const found = await probeToolchains(wanted, { PATH });
    expect(found).toEqual(machine({ java: "21", go: "1.19.8", pnpm: "" }));
    expect(compareToolchains(wanted, found).map(mismatchLine)).toEqual([
      ".tool-versions asks for go >=1.22, and this machine has 1.19.8.",
      ".tool-versions asks for just, and this machine has none.",
    ]);
  });

  test("include what the commands call", () => {
    const commands = (...texts) => texts.map((text) => ({ text, dir: ".", source }));
    const recipe = {
      ...EMPTY_RECIPE,
      toolchains: [tool("uv", "0.9")],
      setup: commands("npm ci && uv sync", "echo go; ./gradlew x"),
      test: commands("cd a; CI=1 just test", "tox", "nox-like"),
    };
    expect(toolchainsOf(recipe)).toEqual([tool("uv", "0.9"), tool("just"), tool("tox")]);
  });
});

describe("a runner's set-up", () => {
  const askedFor = (toolchain) => {
    const [{ with: inputs, env }] = planSetUp([toolchain], [], machine()).steps;
    return inputs?.[`${toolchain.name}-version`] ?? env.PACKAGE ?? env.VERSION;
  };

  test.each([
    ["node", undefined, "24"],
    ["node", "lts/iron", "lts/iron"],
    ["node", "^18.17 || >= 20", "^18.17 || >=20"],
    ["pnpm", "9.1.0", "pnpm@9.1.0"],
    ["yarn", undefined, "yarn@1"],
    ["yarn", "4.1.0", "@yarnpkg/cli-dist@4.1.0"],
    ["python", "3.10", "3.10"],
    ["python", "pypy3.10", "pypy3.10"],
    ["python", "my-virtualenv", "3.x"],
    ["poetry", "1.8", "poetry>=1.8.0,<1.9.0"],
    ["uv", "0.9.2", "uv==0.9.2"],
    ["tox", "latest", "tox"],
    ["go", "oldstable", "oldstable"],
    ["rust", "1.80", "1.80"],
    ["rust", "nightly-2026-01-01", "nightly-2026-01-01"],
    ["java", "1.8", "8"],
    ["java", "21.0.2-tem", "21"],
    ["gradle", "8.5", "8.5"],
    ["dotnet", "8.0.x", "8.0"],
    ["dotnet", "8.0.1xx", "8.0.1xx"],
    ["ruby", "ruby-3.2.2-p53", "3.2.2"],
    ["ruby", "~> 3.1", "3.4"],
    ["php", ">=8.1 <8.4", "8.3"],
    ["bun", "1.2.x", "1.2.x"],
    ["deno", "v2.x", "2.x"],
    ["just", undefined, "*"],
  ])("asks for %s %s as %s", (name, version, asked) => expect(askedFor(tool(name, version))).toBe(asked));

  test("holds only what the runner lacks, each after what installs it", () => {
    const wanted = [tool("npm", "10"), tool("node", "20"), tool("go", ">=1.21"), tool("maven"), tool("cmake", "4")];
    const has = machine({ node: "22.1.0", npm: "10.1.0", go: "1.24.0", cmake: "3.31.0" });
    expect(planSetUp(wanted, ["libpq-dev"], has).steps.map(({ name }) => name)).toEqual([
      "Install libpq-dev maven",
      "Set up node 20",
      "Set up npm 10",
    ]);
  });

  test.each([EXPRESSION, "20\nrun: id", "20; id", "$(id)", "--help", "../x", "file:x", "https://a.test/b", "20 `id`"])(
    "takes nothing from %j",
    (text) => {
      const all = (version, more) => [...KNOWN.keys()].map((name) => tool(name, version, more));
      const odd = all(text, { distribution: text, components: [text], targets: [text] });
      const { steps, notes } = planSetUp([...odd, tool(text, "1")], [text, "sudo-", "a=1", "./a.deb"], machine());
      const isJava = ({ name }) => name.includes("java");
      // Java's release is the number that its version starts with.
      expect(steps.filter((step) => !isJava(step))).toEqual(
        planSetUp(all(), [], machine()).steps.filter((step) => !isJava(step)),
      );
      expect(steps.find(isJava).with).toMatchObject({
        "java-version": expect.stringMatching(/^2[01]$/),
        distribution: "temurin",
      });
      expect(notes).toContain(`${JSON.stringify(text)} is no version of node that can be set up.`);
      expect(notes).toContain(`"sudo-" is no package's name.`);
    },
  );

  test.each([
    [{ uses: "actions/setup-node@v7" }, ["node"]],
    [{ uses: "pnpm/action-setup@v4" }, ["pnpm"]],
    [{ uses: "dtolnay/rust-toolchain@stable" }, ["rust"]],
    [{ uses: "gradle/actions/setup-gradle@v6" }, ["gradle"]],
    [{ uses: "acme/node-report@v1" }, []],
    [{ run: "rustup default 1.80" }, ["rust"]],
    [{ run: "npm install --global yarn@1\npython -m pip install 'uv==0.9' go-task" }, ["yarn", "uv"]],
    [{ run: "# install node\napt-get install php-gd" }, []],
  ])("leaves to a person's step %j: %j", (step, names) => {
    const workflow = readFileSync(join(import.meta.dirname, "../../workflows/dev-genius-step.yml"), "utf8");
    expect(setUpBy(workflow.replace(/# Set up your toolchain here.*/, `- ${JSON.stringify(step)}`))).toEqual(names);
  });

  test("installs the packages that are missing, and goes on without one that cannot be had", async () => {
    const dir = programs({
      "dpkg-query": 'case "$*" in *libc6) printf installed;; *) exit 1;; esac',
      sudo: 'case "$*" in *" -- "*) echo "$*" | sed "s/.* -- /install /";; esac; case "$*" in *gone*) exit 100;; esac',
    });
    const [{ run, env }] = planSetUp([], ["libc6", "g++", "gone"], machine()).steps;
    const options = { env: { ...env, PATH: `${dir}:${cleanEnv.PATH}` }, extendEnv: false, lines: true };
    expect((await execa("bash", ["-eo", "pipefail", "-c", run], options)).stdout).toEqual([
      "install g++ gone",
      "install g++",
      "install gone",
      "::warning::The package gone could not be installed.",
    ]);
  });

  test("of every toolchain passes both linters", async (context) => {
    needs(context, "actionlint", "zizmor");
    const action = compositeAction(
      planSetUp(
        [...KNOWN.keys()].map((name) => tool(name)),
        ["jq"],
        machine(),
      ).steps,
    );
    // actionlint reads steps only in a workflow.
    const jobs = { all: { "runs-on": "ubuntu-24.04", steps: load(action).runs.steps } };
    // To add to PATH is what these steps are for.
    const exception = { ".github/zizmor.yml": "rules: { github-env: { disable: true } }" };
    const cwd = makeRepo({
      ...exception,
      "action.yml": action,
      ".github/workflows/all.yml": JSON.stringify({ on: "push", jobs }),
    });
    const run = execa({ cwd, env: cleanEnv, extendEnv: false, all: true, reject: false });
    for (const { all, exitCode } of [await run`actionlint`, await run`zizmor --offline --no-progress action.yml`])
      expect(exitCode, all).toBe(0);
  });
});
