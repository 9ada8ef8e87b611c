import { expect, test } from "vitest";
import { changed, faults, MODULES, manifest, open, outcomes } from "../proof/support.js";
import { needs } from "../support/needs.js";

const link = (name, program) =>
  `mkdir -p node_modules/.bin && ln -s '${MODULES}/${name}' node_modules/ && ln -s ../${name}/${program} node_modules/.bin/${name}`;

/** The whole suite, then its first file alone, which must give the same ids. */
async function run(files, commands = {}) {
  const { testbed, base } = await open(files, { commands });
  const all = await testbed.runTests(base);
  expect(all, all.output).toMatchObject({ trouble: null, failedSteps: [] });
  expect(all.evidence).toBeUndefined();
  const { file } = all.tests[0];
  const alone = await testbed.runTests(base, [file]);
  expect(alone.trouble).toBeNull();
  expect(outcomes(alone)).toEqual(outcomes({ tests: all.tests.filter((one) => one.file === file) }));
  const named = (name) => all.tests.find(({ id }) => id.endsWith(name));
  return { ...all, named, crashes: all.tests.filter(({ crashed }) => crashed).map(({ id }) => id) };
}

test.concurrent("ava", async () => {
  const ava = (...lines) => ['import test from "ava";', ...lines].join("\n");
  const files = {
    "package.json": manifest("ava --verbose --fail-fast"),
    "test.js": ava(
      'test("differs", (t) => { console.log("ok 9 - printed"); t.is(1, 2); }); test("throws", () => null.x);',
      'test("a › b # c", (t) => t.pass()); test.skip("skip", () => {}); test("snap", (t) => t.snapshot(1));',
    ),
    "test/deep/a.test.js": ava('test("passes", (t) => t.pass());'),
    "test/broken.js": 'import "./missing.js";',
  };
  const result = await run(files, { setup: link("ava", "entrypoints/cli.mjs") });
  expect(outcomes(result)).toEqual([
    "passed test.js > a › b # c",
    "failed test.js > differs",
    "skipped test.js > skip",
    "failed test.js > snap",
    "failed test.js > throws",
    "passed test/deep/a.test.js > passes",
  ]);
  expect(result.crashes).toEqual(["test.js > throws"]);
  expect(result.named("snap").snapshot).toBe(true);
  expect(result.unloaded).toEqual([{ file: "test/broken.js", message: expect.stringContaining("missing.js") }]);
});

test.concurrent("tap's stream has a subtest for each file, and assertions inside a test are no tests", async () => {
  // tap itself is too large to install for this, so a program prints what it would.
  const stream = `TAP version 14
1..2
# Subtest: test/a.js
    # Subtest: outer
        ok 1 - should be equal
        # Subtest: #inner()
            not ok 1 - no such thing
              ---
              tapCaught: returnedPromiseRejection
              ...
            1..1
        not ok 2 - #inner() # time=2ms
        1..2
    not ok 1 - outer # time=3ms
    ok 2 - skip # SKIP
    1..2
not ok 1 - test/a.js # time=5ms
# Subtest: test/broken.js
    1..0 # no tests found
not ok 2 - test/broken.js # time=5ms
`;
  const result = await run({
    "package.json": manifest("./bin/tap run --bail"),
    "bin/tap": { mode: "100755", content: `#!/bin/sh\necho '${stream}'; echo Cannot find module >&2; exit 1` },
    "test/a.js": "",
    "test/broken.js": "",
  });
  expect(outcomes(result)).toEqual([
    "failed test/a.js > outer",
    "failed test/a.js > outer > #inner()",
    "skipped test/a.js > skip",
  ]);
  expect(result.named("#inner()").crashed).toBe(true);
  expect(result.unloaded).toEqual([{ file: "test/broken.js", message: "Cannot find module" }]);
});

const tape = (...lines) => ['import test from "tape";', ...lines].join("\n");
const LINK_TAPE = { setup: link("tape", "bin/tape") };

test.concurrent("tape", async () => {
  const files = {
    "package.json": manifest("tape 'checks/**/*.js' | tap-spec"),
    "checks/a.js": tape(
      'test("outer", (t) => { t.ok(1); t.test("inner", (st) => { st.ok(1); st.equal(1, 2); st.end(); }); });',
      'test.skip("skip", () => {}); test("throws", () => null.x);',
    ),
    "checks/broken.js": 'import "./missing.js";',
    "checks/deep/b.js": tape('test("passes", async (t) => t.pass());'),
    "checks/values.js": "export {};",
  };
  const result = await run(files, LINK_TAPE);
  expect(outcomes(result)).toEqual([
    "passed checks/a.js > outer",
    "failed checks/a.js > inner",
    "skipped checks/a.js > skip",
    "failed checks/a.js > throws",
    "passed checks/deep/b.js > passes",
  ]);
  expect(result.crashes).toEqual(["checks/a.js > throws"]);
  expect(result.unloaded).toEqual([{ file: "checks/broken.js", message: expect.stringContaining("missing.js") }]);
});

test.concurrent("a proof under tape has a red, a mutant and coverage, and sees a weakened assertion", async () => {
  const files = {
    "package.json": manifest("tape test"),
    "sums.js": "export const add = (a, b) => a + b;\n",
    "test.js": tape(
      'import * as sums from "./sums.js";',
      'test("sums", (t) => {\n  t.test("adds", async (st) => st.equal(sums.add(1, 2), 3));\n});\n',
    ),
  };
  const change = changed(
    files,
    { "sums.js": [/$/, "export function half(n) {\n  return n / 2;\n}\n"] },
    { "test.js": [/$/, 'test("halves", async (t) => t.equal(sums.half(4), 2));\n'] },
    { "test.js": ["equal(sums.add(1, 2), 3)", "ok(sums.add(1, 2))"] },
  );
  const proof = await (await open(files, { change, commands: LINK_TAPE })).judge();
  expect(proof).toMatchObject({ failToPass: ["test.js > halves"], mutants: { killed: 1 }, coverage: { covered: 1 } });
  expect(faults(proof)).toEqual(["changed-expectation"]);
  expect(proof.findings[0].test).toBe("test.js > adds");
});

test.concurrent("bats, with no manifest", async (context) => {
  needs(context, "bats");
  const result = await run({
    "test/a.bats": '@test "passes" { true; }\n@test "differs" { [ 1 = 2 ]; }\n@test "skip" { skip; }\n',
    "test/broken.bats": '@test "x" { if; }\n',
  });
  expect(outcomes(result)).toEqual([
    "passed test/a.bats > passes",
    "failed test/a.bats > differs",
    "skipped test/a.bats > skip",
  ]);
  expect(result.named("differs").message).toContain("[ 1 = 2 ]");
  expect(result.unloaded).toEqual([{ file: "test/broken.bats", message: expect.stringContaining("syntax error") }]);
});

test.concurrent("prove, in a Perl distribution", async (context) => {
  needs(context, "prove");
  const result = await run({
    "Makefile.PL": "use ExtUtils::MakeMaker; WriteMakefile(NAME => 'Two');",
    "lib/Two.pm": "package Two; sub two { 2 } 1;",
    "t/a.t":
      "use Test::More; use Two; ok(1); is(Two::two(), 3, 'differs'); subtest inner => sub { ok(1); done_testing }; done_testing;",
    "t/broken.t": "use Missing;",
    "t/deep/b.t": "use Test::More tests => 1; ok(1, 'passes');",
    "t/dies.t": "use Test::More; ok(1, 'first'); die 'early';",
    "t/skipped.t": "use Test::More skip_all => 'not here';",
  });
  expect(outcomes(result)).toEqual([
    "passed t/a.t > (unnamed)",
    "failed t/a.t > differs",
    "passed t/a.t > inner",
    "passed t/deep/b.t > passes",
    "passed t/dies.t > first",
    "failed t/dies.t > (outside any test)",
  ]);
  expect(result.named("differs").message).toContain("expected: '3'");
  expect(result.unloaded).toEqual([{ file: "t/broken.t", message: expect.stringContaining("Missing.pm") }]);
});

test.concurrent("bun test, with no test script", async (context) => {
  needs(context, "bun");
  const result = await run({
    "package.json": "{}",
    "bunfig.toml": "",
    "a.test.ts": `import { describe, expect, test } from "bun:test";
describe("outer", () => describe("inner", () => { test("differs", () => expect(1).toBe(2)); }));
test("throws", () => null.x); test.skip("skip", () => {}); test("snap", () => expect(1).toMatchSnapshot()); test("passes", () => {});`,
    "broken.test.ts": 'import "./missing";',
  });
  expect(outcomes(result)).toEqual([
    "failed a.test.ts > outer > inner > differs",
    "failed a.test.ts > throws",
    "skipped a.test.ts > skip",
    "failed a.test.ts > snap",
    "passed a.test.ts > passes",
  ]);
  expect(result.crashes).toEqual(["a.test.ts > throws"]);
  expect(result.named("differs").message).toContain("Expected: 2");
  expect(result.named("snap").snapshot).toBe(true);
  expect(result.unloaded).toEqual([{ file: "broken.test.ts", message: expect.stringContaining("missing") }]);
});

test.concurrent("deno test, through a task", async (context) => {
  needs(context, "deno");
  const files = {
    "deno.jsonc": '// Tasks\n{ "tasks": { "test": "deno test --no-check --fail-fast" } }',
    "a_test.ts": `import assert from "node:assert";
Deno.test("outer", async (t) => { await t.step("differs", () => assert.equal(1, 2)); });
Deno.test("throws", () => null.x); Deno.test.ignore("skip", () => {}); Deno.test(function passes() {});`,
    "broken_test.ts": 'throw new Error("on load");',
  };
  const result = await run(files);
  expect(outcomes(result)).toEqual([
    "failed a_test.ts > outer",
    "failed a_test.ts > throws",
    "skipped a_test.ts > skip",
    "passed a_test.ts > passes",
    "failed a_test.ts > outer > differs",
  ]);
  expect(result.named("differs").crashed).toBe(false);
  expect(result.named("throws").crashed).toBe(true);
  expect(result.unloaded).toEqual([{ file: "broken_test.ts", message: expect.stringContaining("on load") }]);

  const { testbed, base } = await open({ ...files, "broken_test.ts": 'import "./missing.ts";' });
  expect((await testbed.runTests(base)).unloaded.map(({ file }) => file)).toEqual(["a_test.ts", "broken_test.ts"]);
});

const SITE = {
  "settings.py":
    'SECRET_KEY = "x"\nINSTALLED_APPS = ["shop"]\nDATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}\n',
  "manage.py": `import os, sys
from django.core.management import execute_from_command_line
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
if __name__ == "__main__":
    execute_from_command_line(sys.argv)`,
  "shop/__init__.py": "",
  "shop/models.py": "from django.db import models\nclass Item(models.Model):\n    pass\n",
  "shop/tests.py": `from django.test import TestCase
from shop.models import Item
class Items(TestCase):
    def test_differs(self):
        self.assertEqual(Item.objects.count(), 1)
    def test_stores(self):
        Item.objects.create()`,
  "shop/test_broken.py": "import missing",
};
const RUNTESTS = `import os, sys, django
from django.test.runner import DiscoverRunner
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
django.setup()
sys.exit(bool(DiscoverRunner(failfast=True).run_tests(["shop"])))`;

test.concurrent.for([
  ["manage.py", {}],
  ["runtests.py", { "runtests.py": RUNTESTS }],
  ["django-admin", {}, "django-admin test --settings=settings --parallel 2"],
])("Django's runner, through %s", async ([, more, command], context) => {
  needs(context, "django-admin");
  // Debian's Django is for Debian's Python.
  const setup = "mkdir -p .venv/bin && ln -s /usr/bin/python3 .venv/bin/";
  const result = await run({ ...SITE, ...more }, { setup, test: command });
  expect(outcomes(result)).toEqual([
    "failed shop/tests.py > Items > test_differs",
    "passed shop/tests.py > Items > test_stores",
  ]);
  expect(result.unloaded).toMatchObject([{ file: "shop/test_broken.py" }]);
});
