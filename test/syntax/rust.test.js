import { expect, test } from "vitest";
import { rust } from "../../src/syntax/languages/rust/index.ts";
import { parse } from "../../src/syntax/parse.ts";

const { testsIn, withTests } = rust.inlineTests;

const file = (text) => parse("lib.rs", text);

test.each([
  ["#[cfg(test)] use a::b;", true],
  ['#[cfg(all(feature = "a", not(b), test))] mod tests {}', true],
  ["#[tokio::test] async fn a() {}", true],
  ["#[cfg(test)] proptest! { }", true],
  ["#[cfg(not(test))] fn a() {}", false],
  ['#[cfg(any(test, feature = "a"))] fn a() {}', false],
  ['#[cfg(all(feature = "test", a))] fn a() {}', false],
])("%s is a test: %s", async (text, isTest) => {
  expect(testsIn(await file(text)) !== "").toBe(isTest);
});

test("tests move into the module that they came from, which is made if need be", async () => {
  const donor = await file("mod a { fn new() {} #[test] fn t() {} mod b { #[test] fn u() {} } }");
  const moved = withTests(await file("mod a { fn old() {} #[test] fn gone() {} }"), donor);
  expect(moved.replace(/\s+/g, " ")).toBe("mod a { fn old() {} #[test] fn t() {} mod b { #[test] fn u() {} } }");
  expect(testsIn(await file(moved))).toBe(testsIn(donor));
});
