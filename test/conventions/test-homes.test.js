import { expect, test } from "vitest";
import { duplicated, testHomes } from "../../src/conventions/test-homes.ts";

function homesOf(sources, tests, files = sources) {
  const read = async (wanted) => new Map(Object.entries(tests).filter(([path]) => wanted(path)));
  return testHomes({ sources, tests: Object.keys(tests), read }, files);
}

test.each([
  ["src/utils/cookie.ts", "test/cookie.test.ts", ""],
  ["src/router/index.ts", "src/router/__tests__/router.spec.tsx", ""],
  ["pkg/parse.go", "pkg/parse_test.go", ""],
  ["src/main/java/a/Half.java", "src/test/java/a/HalfTest.java", ""],
  ["lib/a/half.rb", "spec/a/half_spec.rb", ""],
  ["src/body.ts", "test/requests.test.ts", 'import {\n  read,\n} from "../src/body.js";'],
  ["index.js", "test/main.js", 'const it = require("..");'],
  ["src/shop/cart.py", "tests/test_orders.py", "from shop import cart, tax"],
  ["src/shop/cart.py", "tests/test_orders.py", "from shop.cart import add"],
])("%s is tested by %s", async (source, tests, text) => {
  const other = tests.replace(/[^/]+$/, (name) => `other-${name}`);
  const [{ named, importing }] = await homesOf([source], { [other]: 'import cart from "cart";', [tests]: text });
  expect([...named, ...importing]).toEqual([tests]);
});

test("a namesake's tests are its own, and a file with none is given the nearest pattern", async () => {
  const sources = ["packages/a/src/util.ts", "packages/b/src/util.ts", "packages/b/src/main.ts", "go/a.go"];
  const tests = { "packages/a/test/util.test.ts": "", "go/a_test.go": "" };
  const homes = await homesOf(sources, tests, [...sources.slice(0, 2), "go/new.go", "a.css"]);
  expect(homes.map(({ named, pattern }) => pattern ?? named)).toEqual([
    ["packages/a/test/util.test.ts"],
    "packages/a/test/{name}.test.ts",
    "{folder}/{name}_test.go",
  ]);
});

test.each([
  ["test/cookie-limits.test.ts", ["src/cookie.ts"], "test/cookie.test.ts"],
  ["test/issue-12.test.ts", ["src/cookie.ts"], "test/cookie.test.ts"],
  ["src/cookie.spec.ts", ["src/cookie.ts"], "test/cookie.test.ts"],
  ["test/cookie-jar.test.ts", ["src/cookie.ts", "src/jar.ts"], "test/cookie.test.ts"],
  ["test/jar.test.ts", ["src/cookie.ts", "src/jar.ts"], undefined],
  ["test/storage.test.ts", ["src/cookie.ts", "src/jar.ts"], undefined],
  ["test/cookie.test-d.ts", ["src/cookie.ts"], undefined],
  ["test/e2e/cookie.test.ts", ["src/cookie.ts"], undefined],
])("a new %s for %s stands beside %s", async (added, files, home) => {
  const homes = await homesOf(["src/cookie.ts"], { "test/cookie.test.ts": "" }, files);
  expect(duplicated(added, files, homes)?.home).toBe(home);
});
