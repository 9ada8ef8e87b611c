import { expect, test } from "vitest";
import { EMPTY_RECIPE } from "../../src/domain/outputs/recipe.ts";
import { CommandChecks } from "../../src/quality/commands.ts";
import { isWarning, newComplaints } from "../../src/quality/complaints.ts";
import { eslintFixOf, formatterOf } from "../../src/quality/formatters.ts";
import { Tidier } from "../../src/quality/tidy.ts";
import { commandsIn } from "../../src/testing/script.ts";
import { manifest, open } from "../proof/support.js";
import { needs } from "../support/needs.js";
import { job, read } from "../testing/ci/support.js";

test.for([
  ['npx prettier -c "src/**/*.ts"', 'npx prettier --write "src/**/*.ts"'],
  ["git ls-files | xargs prettier --check", "prettier --write ."],
  ["oxfmt --check", "oxfmt --write"],
  ["biome ci .", "biome check --write --linter-enabled=false ."],
  ["dprint check", "dprint fmt"],
  ["uv run ruff format --check --diff src", "uv run ruff format src"],
  ["python -m black --check .", "python -m black ."],
  ['test -z "$(gofmt -s -l .)"', "gofmt -w -s ."],
  ["cargo +nightly fmt --all -- --check", "cargo +nightly fmt --all"],
  ["bundle exec rubocop --parallel", "bundle exec rubocop --fix-layout"],
  ["standardrb", "standardrb --fix"],
  ["vendor/bin/php-cs-fixer fix --dry-run --diff", "vendor/bin/php-cs-fixer fix"],
  ["./gradlew spotlessCheck", "./gradlew spotlessApply"],
  ["mvn -B spotless:check", "mvn -B spotless:apply"],
  ["ruff check .", undefined],
  ["biome lint .", undefined],
  ["eslint .", undefined],
])("%s is mended by %s", ([check, writer]) => {
  expect(commandsIn(check).map(formatterOf).find(Boolean)).toBe(writer);
});

test("ESLint is asked to mend only layout", () => {
  expect(eslintFixOf(["eslint", "src"])).toBe("eslint --fix --fix-type layout src");
});

test.for([
  ["src/a.ts(3,1): error TS1: x", "src/a.ts(9,1): error TS1: x", []],
  ["src/a.ts(3,1): error TS1: x", "src/a.ts(3,1): error TS1: x\nsrc/a.ts(4,1): error TS1: x", ["web/src/a.ts"]],
  ["", "/t/web/src/a.ts\n  1:1  error  No  no-x\n\n/t/web/old.ts\n  1:1  error  No  no-x", ["web/src/a.ts"]],
  ["", "/t/web/src/a.ts\n  1:1  warning  No  no-x", []],
  ["[warn] old.ts", "[warn] old.ts\n[warn] src/a.ts", ["web/src/a.ts"]],
  ["A1 Old\n --> src/a.ts:3:1", "A1 Old\n  --> src/a.ts:14:1", []],
  ["A1 Old\n --> src/a.ts:3:1", "B2 New\n --> src/a.ts:3:1", ["web/src/a.ts"]],
  ["", "warning: unused\r\n --> src/a.ts:3:1\r\n", []],
  ["", "Checking src/a.ts\nlib/src/a.ts:1: error\nsrc/a.tsx:1: error", []],
])(
  "a check that failed before is blamed only for what is new in the change's files: case %#",
  ([before, after, files]) => {
    const fresh = newComplaints({ before, after }, ["web/src/a.ts"], "web");
    expect(fresh.filter((one) => !isWarning(one)).map(({ file }) => file)).toEqual(files);
  },
);

test("what CI runs before it asks git for changes is a generator, and every job's steps that cannot run are listed", async () => {
  const recipe = await read({
    test: job(["node --test"]),
    docs: job(["node tools/a.js", "node tools/table.js", "git add -A\ngit diff --cached --exit-code"]),
    dist: job(['tsc\nif [ -n "$(git status --porcelain)" ]; then exit 1; fi']),
    lint: job([{ uses: "golangci/golangci-lint-action@v6" }]),
  });
  expect(recipe.checks.map(({ kind, text }) => `${kind}: ${text}`)).toEqual([
    "generate: tsc",
    "generate: node tools/a.js",
    "generate: node tools/table.js",
  ]);
  expect(recipe.leftOut.map(({ text }) => text)).toEqual(["golangci/golangci-lint-action@v6"]);
});

const source = { kind: "ci", file: "ci.yml" };
async function checked(files, change, checks, conventions) {
  const all = checks.map(([kind, text, dir = "."]) => ({ kind, text, dir, source }));
  const recipe = { ...EMPTY_RECIPE, test: [{ text: "node --test", dir: ".", source }], checks: all };
  const opened = await open({ "package.json": manifest("node --test"), ...files }, { change, recipe });
  const commands = new CommandChecks(opened, conventions);
  return { ...opened, commands, tidier: new Tidier(commands) };
}

test("formatters in subfolders rewrite only the change's files, and none that was untidy before", async (context) => {
  needs(context, "ruff", "gofmt");
  const { repository, base, head, edit, commands, tidier, calls } = await checked(
    {
      "py/ruff.toml": '[format]\nquote-style = "single"\n',
      "py/old.py": "a=1\n",
      "py/other.py": "b=1\n",
      "py/neat.py": "c = 1\n",
      "go/a.go": "package a\n",
    },
    { "py/old.py": "a=2\n", "py/neat.py": 'c="x"\n', "py/new.py": "d=1\n", "go/a.go": "package a\nvar  X=1\n" },
    [
      ["format", "ruff format --check --no-cache .", "py"],
      ["format", 'test -z "$(gofmt -l .)"', "go"],
      ["format", 'test -z "$(absentfmt -l .)"'],
    ],
  );
  expect((await commands.check("format", head, false)).faults).toMatchObject([
    { files: ["py/neat.py", "py/new.py"] },
    {},
  ]);
  const tree = await tidier.tidy(base, head);
  expect(await repository.changedPaths(head, tree)).toEqual(["go/a.go", "py/neat.py", "py/new.py"]);
  expect(await repository.read(tree, "py/neat.py")).toBe("c = 'x'\n");
  expect((await commands.check("format", tree, false)).status).toBe("passed");
  expect(commands.stepsNotRun.map(({ reason }) => reason)).toEqual(["base", "missing"]);
  expect(
    await tidier.onlyReformatted(head, await edit(head, { "py/old.py": "a = 2\n", "py/new.py": "d=2\n" }), [
      "py/old.py",
      "py/new.py",
    ]),
  ).toEqual(["py/old.py"]);

  const [restyled, before] = [await edit(head, { "py/ruff.toml": "" }), calls.length];
  expect([await tidier.tidy(base, restyled), calls.length]).toEqual([restyled, before]);
});

test("only what the change makes stale is generated anew, and a setting replaces or stops that", async () => {
  const files = { "in.txt": "1", "out.txt": "1", "stale.txt": "old", ".github/x.yml": "1" };
  const generate = "cp in.txt out.txt; echo new > stale.txt";
  const { repository, testbed, base, head, commands, tidier } = await checked(files, { "in.txt": "2" }, [
    ["generate", generate],
    ["lint", "cp in.txt .github/x.yml && git diff --exit-code"],
  ]);
  expect((await commands.check("generate", head, true)).faults).toMatchObject([{ files: ["out.txt"] }]);
  const tree = await tidier.tidy(base, head);
  expect(await repository.changedPaths(head, tree)).toEqual(["out.txt"]);
  expect((await commands.check("generate", tree, true)).status).toBe("passed");
  expect((await commands.check("lint", tree, true)).status).toBe("failed");

  const under = async (conventions) =>
    repository.changedPaths(
      head,
      await new Tidier(new CommandChecks({ testbed, repository, base }, conventions)).tidy(base, head),
    );
  expect(await under({ generate: "none" })).toEqual([]);
  expect(await under({ generate: "grep -q 1 in.txt || touch own.txt", format: "sed -i s/2/3/ in.txt" })).toEqual([
    "in.txt",
    "own.txt",
  ]);
});

test("a file that an expert wrote is mended by a fixer, and never counts as generated", async () => {
  const fixer = "sed -i s/var/let/ *.js; cat a.js b.js > all.txt; cp a.js copy.txt";
  const { repository, base, head, edit, commands } = await checked(
    { "a.js": "", "b.js": "", "all.txt": "", "copy.txt": "" },
    { "b.js": "var b" },
    [["generate", fixer]],
  );
  const tidier = new Tidier(commands, ["b.js"]);
  const tree = await tidier.tidy(head, await edit(head, { "a.js": "var a" }));
  expect(await repository.read(tree, "all.txt")).toBe("let alet b");
  expect(await repository.read(tree, "a.js")).toBe("let a");
  await tidier.tidy(base, tree);
  expect(tidier.generated(["a.js", "old.txt"])).toEqual(["old.txt", "all.txt", "copy.txt"]);
  await tidier.tidy(base, await edit(tree, { "copy.txt": "by hand" }));
  expect(tidier.generated()).toEqual(["all.txt"]);
});

test("a repository with no such commands runs nothing", async () => {
  const { base, head, tidier, calls } = await checked({}, { "a.js": "x  =  1" }, []);
  expect([await tidier.tidy(base, head), calls]).toEqual([head, []]);
});
