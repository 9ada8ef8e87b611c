import { expect, test } from "vitest";
import { parsePattern, targetOf } from "../../src/domain/hosts.ts";
import { admit } from "../../src/workspace/sandbox/network/allow-list.ts";

// Nothing here connects or looks a name up.

const PUBLIC = "203.0.113.7";
const OWN = "203.0.113.9";
const at =
  (...addresses) =>
  async () =>
    addresses.map((address) => ({ address }));
const listOf = (trusted, named) => ({ trusted: trusted.map(parsePattern), named: named.map(targetOf), own: [OWN] });

test.for([
  ...["127.0.0.2", "0.0.0.0", "169.254.1.1", "100.64.0.1", OWN],
  ...["::1", "::", "::ffff:127.0.0.1", "::ffff:a00:1", "fe80::1", "fd00::1", "2002:7f00:1::"],
])("a name at %s is allowed if the machine gave it, and not if the repository did", async (address) => {
  const [target, lookup] = [targetOf("https://a.test"), at(PUBLIC, address)];
  expect(await admit(listOf([], ["https://a.test"]), target, lookup)).toBeNull();
  expect(await admit(listOf(["a.test"], []), target, lookup)).toHaveLength(2);
});

test.for(["10.1.2.3", "172.31.0.1", "192.168.1.1"])("the repository may name a mirror at %s", async (address) => {
  expect(await admit(listOf([], ["https://a.test"]), targetOf("https://a.test"), at(address))).toEqual([{ address }]);
});

test("the repository's names are allowed at public addresses, and its addresses are read in any spelling", async () => {
  const urls = ["https://A.test./x", "http://0x7f.1", "http://2130706433", "http://[::ffff:7f00:1]"];
  const answers = urls.map((url) => admit(listOf([], urls), targetOf(url), at(PUBLIC, "2001:db8::1")));
  expect(await Promise.all(answers)).toEqual([[{ address: PUBLIC }, { address: "2001:db8::1" }], null, null, null]);
});

test.for(["https://a.test:22", "https://b.a.test", "https://a.test.b.test", "https://notc.test", "https://c.test"])(
  "%s is refused without a look-up",
  async (url) => {
    const asked = [];
    expect(await admit(listOf(["a.test", "*.c.test"], []), targetOf(url), async (name) => asked.push(name))).toBeNull();
    expect(asked).toEqual([]);
  },
);

test.for(["https://a.test", "a.test/path", "a.*.test", "a.test:0", "a.test:70000", "a b", ""])(
  "%j is no entry for sandbox.hosts",
  (text) => expect(parsePattern(text)).toBeNull(),
);

test("behind a proxy, only the repository's names are looked up", async () => {
  const list = listOf(["a.test"], ["https://b.test"]);
  expect(await admit(list, targetOf("https://a.test"), at("10.0.0.1"), true)).toEqual([]);
  expect(await admit(list, targetOf("https://b.test"), at("127.0.0.1"), true)).toBeNull();
});
