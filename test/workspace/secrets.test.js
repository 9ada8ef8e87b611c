import { inspect } from "node:util";
import { expect, test } from "vitest";
import { Secrets } from "../../src/workspace/secrets.ts";

const VALUE = 'dummy/key+"é" ?>>~0123456789';
const secrets = new Secrets([undefined, "", "short", `${VALUE}\n`]);

test.for([
  ["plain", VALUE],
  ["hex", Buffer.from(VALUE).toString("hex")],
  ["upper-case hex", Buffer.from(VALUE).toString("hex").toUpperCase()],
  ["URL", encodeURIComponent(VALUE)],
  ["form", new URLSearchParams({ a: VALUE }).toString().slice(2)],
  ["JSON", JSON.stringify(VALUE).slice(1, -1)],
  ["base64", Buffer.from(VALUE).toString("base64")],
])("finds and redacts the %s form", ([, form]) => {
  expect(secrets.foundIn(Buffer.from(`\xff ${form}`))).toBe(true);
  expect(secrets.redact(`a ${form} b ${form}`)).toBe("a *** b ***");
});

test.for(["", "a", "ab", "x-access-token:"])("finds base64 that starts with %j", (prefix) => {
  for (const encoding of ["base64", "base64url"]) {
    const encoded = Buffer.from(`${prefix}${VALUE}!`).toString(encoding);
    expect(secrets.foundIn(encoded)).toBe(true);
    expect(secrets.redact(encoded).length).toBeLessThan(prefix.length * 2 + 9);
  }
});

test("finds base64 that is wrapped into lines", () => {
  const long = `dummy-${Array.from({ length: 50 }, (_, index) => index).join("")}`;
  expect(new Secrets([long]).foundIn(Buffer.from(`KEY=${long}`).toString("base64").replace(/.{76}/g, "$&\n"))).toBe(
    true,
  );
});

test("redacts secrets that overlap", () => {
  expect(new Secrets(["aaaabbbb", "bbbbcccc"]).redact("1 aaaabbbbcccc 2")).toBe("1 *** 2");
});

test("ignores blank and short values, and does not show the others", () => {
  expect(secrets.foundIn("a short text")).toBe(false);
  expect(secrets.redact("a short text")).toBe("a short text");
  expect(inspect(secrets) + JSON.stringify(secrets)).not.toContain("dummy");
});
