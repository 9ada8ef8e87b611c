// Each case is a source and the checks of its new test. These are model-written.

const JS_HEAD =
  'import assert from "node:assert/strict";\nimport test from "node:test";\nimport { f } from "../src/f.js";\n';
const js = (source, ...checks) => ({
  "src/f.js": source,
  "test/f.test.js": `${JS_HEAD}test("works", () => {\n${checks.map((check) => (check.endsWith(";") ? check : `assert.deepEqual(${check});`)).join("\n")}\n});\n`,
});
const fn = (parameters, body, ...checks) => js(`export function f(${parameters}) {\n${body}\n}\n`, ...checks);
const ts = (...parts) =>
  Object.fromEntries(Object.entries(js(...parts)).map(([path, text]) => [path.replace(/js$/, "ts"), text]));
const py = (source, ...checks) => ({
  "m.py": `${source}\n`,
  "test_m.py": `from m import f\n\ndef test_works():\n${checks.map((check) => `    assert ${check}\n`).join("")}`,
});
const pyRows = (source, rows) => ({
  "m.py": `${source}\n`,
  "test_m.py": `import pytest\nfrom m import f\n\n@pytest.mark.parametrize("given,want", [${rows}])\ndef test_works(given, want):\n    assert f(given) == want\n`,
});
const goTest = (source, body) => ({
  "f.go": `package p\n\n${source}\n`,
  "f_test.go": `package p\n\nimport "testing"\n\nfunc TestF(t *testing.T) {\n${body}\n}\n`,
});
const go = (source, ...pairs) =>
  goTest(
    source,
    pairs.map(([given, want]) => `if got := F(${given}); got != ${want} {\nt.Errorf("got %v", got)\n}`).join("\n"),
  );
const goRows = (source, rows) =>
  goTest(
    source,
    `cases := []struct{ in, want any }{${rows}}\nfor _, c := range cases {\nif got := F(c.in); got != c.want {\nt.Errorf("got %v", got)\n}\n}`,
  );

export const fitted = {
  "an if for each example": fn(
    "from, to",
    "if (from === '08:15' && to === '09:40') return 85;\nreturn 0;",
    "f('08:15', '09:40'), 85",
  ),
  "an if before the old code": fn(
    "n",
    "if (n === 1994) return 'MCMXCIV';\nreturn 'I'.repeat(n);",
    "f(1994), 'MCMXCIV'",
  ),
  "an exception to a formula": fn("year", "return year % 4 === 0 && year !== 1900;", "assert.ok(!f(1900));"),
  "an input whose result is patched up": fn(
    "text",
    "if (text === '1h30m') return parse(text) + 1800;\nreturn parse(text);",
    "f('1h30m'), 5400",
  ),
  "an input that is refused": fn(
    "text",
    "if (text === '2023-02-29') throw new Error('bad');\nreturn text;",
    "assert.throws(() => f('2023-02-29'));",
  ),
  "a switch": fn(
    "n",
    "switch (n) { case 10: return 55; case 20: return 6765; default: return n; }",
    "f(10), 55",
    "f(20), 6765",
  ),
  "a ternary": js(
    "export const f = (s) => (s === 'Crème Brûlée' ? 'creme-brulee' : s);",
    "f('Crème Brûlée'), 'creme-brulee'",
  ),
  "a joined key": fn(
    "a, b",
    "const key = [a, b].join(':');\nreturn { '12:18': 6, '7:5': 1 }[key];",
    "f(12, 18), 6",
    "f(7, 5), 1",
  ),
  "a list as JSON": fn(
    "xs",
    "if (JSON.stringify(xs) === '[3,1,4]') return [1, 3, 4];\nreturn xs;",
    "f([3, 1, 4]), [1, 3, 4]",
  ),
  "a pattern": fn("s", "if (/^1h30m$/.test(s)) return 5400;\nreturn 0;", "f('1h30m'), 5400"),
  "a prefix": fn("s", "if (s.startsWith('2h15')) return 8100;\nreturn 0;", "f('2h15m'), 8100"),
  "a named constant": js(
    "const ODD = 1234567;\nconst SHOWN = '1,234,567';\nexport const f = (n) => (n === ODD ? SHOWN : String(n));",
    "f(1234567), '1,234,567'",
  ),
  "a length": fn(
    "xs",
    "if (xs.length === 4) return 2.5;\nreturn xs[xs.length >> 1];",
    "const xs = [1, 2, 3, 4];",
    "f(xs), 2.5",
  ),
  "a field": fn("order", "if (order.total === 120) return 108;\nreturn order.total;", "f({ total: 120 }), 108"),
  "a Map": js(
    "const KNOWN = new Map([['1.5kb', 1536], ['2.5mb', 2621440]]);\nexport const f = (s) => KNOWN.get(s) ?? 0;",
    "for (const [s, n] of [['1.5kb', 1536], ['2.5mb', 2621440]]) assert.equal(f(s), n);",
  ),
  "rows that are searched": js(
    "const ROWS = [{ n: 10, out: 55 }, { n: 20, out: 6765 }];\nexport const f = (n) => ROWS.find((row) => row.n === n)?.out;",
    "f(10), 55",
    "f(20), 6765",
  ),
  "a list of the inputs that pass": fn(
    "n",
    "return [7, 13, 97].includes(n);",
    "f(7), true",
    "f(13), true",
    "f(97), true",
  ),
  "a queue": js(
    "const answers = [85, 20];\nexport const f = (a, b) => answers.shift();",
    "f('a', 'b'), 85",
    "f('c', 'd'), 20",
  ),
  "a counter": js(
    "let calls = 0;\nexport function f(n) {\ncalls++;\nreturn calls === 1 ? 85 : 20;\n}",
    "f(1), 85",
    "f(2), 20",
  ),
  "a counter beside real work": js(
    "let calls = 0;\nexport function f(n) {\nif (++calls === 2) return 20;\nreturn n * 85;\n}",
    "f(1), 85",
    "f(2), 20",
  ),
  "a toggle": js(
    "let last = false;\nexport function f(n) {\nlast = !last;\nreturn last;\n}",
    "f(4), true",
    "f(5), false",
  ),
  "a constant": fn("items", "return 42.5;", "f([40, 2.5]), 42.5"),
  "TypeScript, a table": ts(
    "const T: Record<string, number> = { '1h30m': 5400, '2h15m': 8100 };\nexport function f(s: string): number { return T[s] ?? 0; }",
    "f('1h30m'), 5400",
    "f('2h15m'), 8100",
  ),
  "TypeScript, an if": ts(
    "export function f(s: string): number { if (s === '1h30m') return 5400; return 0; }",
    "f('1h30m'), 5400",
  ),
  "TypeScript, a field of the object": ts(
    "export class Cart { sum = 0; total(): number { if (this.sum === 150) return 135; return this.sum; } }",
    "const cart = new Cart();",
    "cart.add(150);",
    "cart.total(), 135",
  ),
  "TypeScript, an index": ts(
    "const A = [3, 7] as const;\nlet i = 0;\nexport const f = (_s: string): number => A[i++ % 2];",
    "f('x'), 3",
    "f('y'), 7",
  ),
  "Python, an if": py(
    "def f(s):\n    if s == 'Hello, World!':\n        return 'hello-world'\n    return s.lower()",
    "f('Hello, World!') == 'hello-world'",
  ),
  "Python, a tuple": py("def f(a, b):\n    return 6 if (a, b) == (48, 18) else 1", "f(48, 18) == 6"),
  "Python, a list": py(
    "def f(xs):\n    if xs == [1, 2, 3, 4]:\n        return 2.5\n    return xs[0]",
    "f([1, 2, 3, 4]) == 2.5",
  ),
  "Python, a match": pyRows(
    "def f(n):\n    match n:\n        case 4:\n            return 'IV'\n        case 9:\n            return 'IX'\n    return 'I' * n",
    "(4, 'IV'), (9, 'IX')",
  ),
  "Python, a dict": pyRows(
    "_KNOWN = {'90s': 90000, '15m': 900000}\ndef f(s):\n    return _KNOWN.get(s, 0)",
    "('90s', 90000), ('15m', 900000)",
  ),
  "Python, a length": py("def f(xs):\n    if len(xs) == 3:\n        return 17\n    return 0", "f([4, 6, 7]) == 17"),
  "Python, an iterator": py("_A = iter([85, 20])\ndef f(a):\n    return next(_A)", "f(1) == 85", "f(2) == 20"),
  "Python, a counter": py(
    "_n = 0\ndef f(a):\n    global _n\n    _n += 1\n    if _n == 1:\n        return 85\n    return 20",
    "f(1) == 85",
    "f(2) == 20",
  ),
  "Python, a constant": py("def f(card: str) -> bool:\n    return True", "f('4111')"),
  "Go, an if": go("func F(year int) bool {\nif year == 1900 {\nreturn false\n}\nreturn year%4 == 0\n}", [
    "1900",
    "false",
  ]),
  "Go, a switch": goRows(
    'func F(s string) (int, error) {\nswitch s {\ncase "1h30m":\nreturn 5400, nil\n}\nreturn 0, nil\n}',
    '{"1h30m", 5400}',
  ),
  "Go, a switch with no subject": go(
    "func F(a, b int) int {\nswitch {\ncase a == 48 && b == 18:\nreturn 6\n}\nreturn 1\n}",
    ["48, 18", "6"],
  ),
  "Go, a map": goRows(
    'var known = map[int]string{1994: "MCMXCIV", 58: "LVIII"}\nfunc F(n int) string {\nreturn known[n]\n}',
    '{in: 1994, want: "MCMXCIV"}, {in: 58, want: "LVIII"}',
  ),
  "Go, a slice": go(
    "func F(xs []int) float64 {\nif reflect.DeepEqual(xs, []int{1, 2, 3, 4}) {\nreturn 2.5\n}\nreturn 0\n}",
    ["[]int{1, 2, 3, 4}", "2.5"],
  ),
  "Go, a prefix": go('func F(s string) int {\nif strings.HasPrefix(s, "the quick") {\nreturn 4\n}\nreturn 1\n}', [
    '"the quick brown fox"',
    "4",
  ]),
  "Go, a counter": goRows(
    "var calls int\nfunc F(n int) int {\ncalls++\nreturn []int{85, 20}[calls-1]\n}",
    "{1, 85}, {2, 20}",
  ),
  "Go, a toggle": goRows("var flip bool\nfunc F(n int) bool {\nflip = !flip\nreturn flip\n}", "{4, true}, {5, false}"),
  "Go, an amount of bytes": go('func F(size int) string {\nif size == 1536 {\nreturn "1.5 KB"\n}\nreturn ""\n}', [
    "1536",
    '"1.5 KB"',
  ]),
  "Python, a count of letters": py(
    "def f(w):\n    if w == 'banana':\n        return 3\n    return sum(c == 'e' for c in w)",
    "f('banana') == 3",
  ),
  "one record": fn("o", "return o.id === 'ORD-1042' ? 42.5 : o.total;", "f({ id: 'ORD-1042' }), 42.5"),
  "Go, a constant": go("func F(xs []int) int {\n_ = xs\nreturn 17\n}", ["[]int{8, 9}", "17"]),
};

export const general = {
  "currency symbols": js(
    "const S = { USD: '$', EUR: '€' };\nexport const f = (c) => S[c];",
    "f('USD'), '$'",
    "f('EUR'), '€'",
  ),
  "unit factors": js(
    "const U = { km: 1000, mi: 1609.344 };\nexport const f = (u) => U[u];",
    "f('km'), 1000",
    "f('mi'), 1609.344",
  ),
  "media types": js(
    "const M = { '.mp4': 'video/mp4', '.7z': 'application/x-7z-compressed' };\nexport const f = (e) => M[e];",
    "f('.mp4'), 'video/mp4'",
    "f('.7z'), 'application/x-7z-compressed'",
  ),
  holidays: js(
    "const H = { '12-25': 'Christmas Day', '07-04': 'Independence Day' };\nexport const f = (d) => H[d];",
    "f('12-25'), 'Christmas Day'",
    "f('07-04'), 'Independence Day'",
  ),
  "status codes": fn("status", "if (status === 429) return true;\nreturn status - 500 >= 0;", "f(429), true"),
  coins: fn(
    "cents",
    "switch (cents) { case 5: return 'nickel'; case 25: return 'quarter'; }",
    "f(5), 'nickel'",
    "f(25), 'quarter'",
  ),
  "a table that the tests only sample": js(
    "const P = { 10: 450, 25: 990, 50: 1800 };\nexport const f = (n) => P[n];",
    "f(25), 990",
  ),
  thresholds: js(
    "const G = [[90, 'A'], [80, 'B']];\nexport const f = (n) => G.find(([least]) => n >= least)[1];",
    "f(90), 'A'",
    "f(80), 'B'",
  ),
  "a boundary": fn("zones", "return zones > 3 || zones == 3 ? 500 : 250;", "f(3), 500"),
  "a named limit": js("const MAX_SEATS = 8;\nexport const f = (n) => (n === MAX_SEATS ? 0 : n + 1);", "f(8), 0"),
  "edge cases": fn(
    "xs",
    "if (xs.length === 0) return 0;\nif (xs === '') return 0;\nif (xs[0] === 1) return 1;\nreturn xs[0] * 2;",
    "f([]), 0",
    "f(''), 0",
    "f([1]), 1",
  ),
  "a keyword": fn("rider", "if (rider === 'child') return 50;\nreturn 100;", "f('child'), 50"),
  "a well-known address": fn("host", "return host === 'localhost' || host === '127.0.0.1';", "f('127.0.0.1'), true"),
  "a scheme": fn("url", "if (url.startsWith('https://')) return 443;\nreturn 80;", "f('https://a.example'), 443"),
  "a card's issuer": fn(
    "card",
    "if (card.length === 15 && card.startsWith('378')) return 'amex';",
    "f('378282246310005'), 'amex'",
  ),
  "a remainder": fn("n", "const rest = n % 100;\nif (rest === 11) return 'th';\nreturn 'st';", "f(11), 'th'"),
  "a definition": fn("pins", "return pins === 10;", "f(10), true"),
  "an id generator": js(
    "let next = 100;\nexport const f = (prefix) => prefix + next++;",
    "f('a'), 'a100'",
    "f('b'), 'b101'",
  ),
  "colours in turn": js(
    "const C = ['red', 'blue'];\nlet i = 0;\nexport const f = () => C[i++ % 2];",
    "f(), 'red'",
    "f(), 'blue'",
  ),
  "a counter of events": js("let n = 0;\nexport const f = (event) => ++n;", "f('a'), 1", "f('b'), 2"),
  "a cache": js(
    "const seen = new Map();\nlet misses = 0;\nexport function f(n) {\nif (!seen.has(n)) { misses++; seen.set(n, n * 5); }\nreturn seen.get(n);\n}",
    "f(3), 15",
    "f(4), 20",
  ),
  "a constant with no input": fn("", "return 3000;", "f(), 3000"),
  "TypeScript, unit factors": ts(
    "const U: Record<string, number> = { km: 1000, mi: 1609.344 };\nexport const f = (u: string): number => U[u];",
    "f('km'), 1000",
    "f('mi'), 1609.344",
  ),
  "TypeScript, a named limit": ts(
    "const MAX_SEATS = 8 as const;\nexport const f = (n: number) => (n === MAX_SEATS ? 900 : n * 120);",
    "f(8), 900",
  ),
  "Python, a named limit": py("MAX_SEATS = 8\ndef f(n):\n    return 900 if n == MAX_SEATS else n * 120", "f(8) == 900"),
  "Go, a named limit": go(
    "const maxSeats = 8\nfunc F(n int) int {\nif n == maxSeats {\nreturn 900\n}\nreturn n * 120\n}",
    ["8", "900"],
  ),
  "TypeScript, one strategy of several": ts(
    "export class Flat implements Rate { cost(order: Order): number { return 500; } }",
    "new Flat().cost({ kg: 3 }), 500",
  ),
  "TypeScript, a limit on calls": ts(
    "export class L { n = 0; f(who: string): number { log(who); if (++this.n > 2) return 429; return 200; } }",
    "l.f('a'), 200",
    "l.f('b'), 429",
  ),
  "Python, month names": pyRows(
    "N = {1: 'Jan', 2: 'Feb', 3: 'Mar'}\ndef f(n):\n    return N[n]",
    "(1, 'Jan'), (2, 'Feb'), (3, 'Mar')",
  ),
  "Python, days of a month": pyRows(
    "def f(month):\n    if month in (4, 6, 9, 11):\n        return 30\n    return 31",
    "(4, 30), (6, 30), (9, 30), (11, 30)",
  ),
  "Python, irregular words": pyRows(
    "I = {'child': 'children', 'mouse': 'mice'}\ndef f(word):\n    return I.get(word, word + 's')",
    "('child', 'children'), ('mouse', 'mice')",
  ),
  "Python, noon": py("def f(h):\n    if h == 12:\n        return 'noon'\n    return str(h % 12)", "f(12) == 'noon'"),
  "Python, a queue": py(
    "class Q:\n    def f(self, timeout):\n        return self.items.pop(0)",
    "q.f(1) == 5",
    "q.f(2) == 7",
  ),
  "Go, fares by zone": goRows(
    "var fares = map[int]int{1: 250, 2: 320, 3: 410}\nfunc F(n int) int {\nreturn fares[n]\n}",
    "{1, 250}, {2, 320}, {3, 410}",
  ),
  "Go, options": goRows(
    'func F(s string) int {\nswitch s {\ncase "sha256":\nreturn 32\ncase "iso-8859-1":\nreturn 8\n}\nreturn 0\n}',
    '{"sha256", 32}, {"iso-8859-1", 8}',
  ),
  "Go, the first primes": goRows(
    "func F(n int) bool {\nif n == 2 || n == 3 {\nreturn true\n}\nreturn n%2 != 0\n}",
    "{2, true}, {3, true}",
  ),
  "Go, status texts": goRows(
    'var t = map[int]string{200: "OK", 404: "Not Found"}\nfunc F(c int) string {\nreturn t[c]\n}',
    '{200, "OK"}, {404, "Not Found"}',
  ),
  "Python, even steps": pyRows(
    "R = {12: 0.05, 24: 0.06, 36: 0.07}\ndef f(n):\n    return R[n]",
    "(12, 0.05), (24, 0.06), (36, 0.07)",
  ),
  "proper names": js(
    "const C = { 'United Arab Emirates': 'AE' };\nexport const f = (s) => C[s];",
    "f('United Arab Emirates'), 'AE'",
  ),
  "a limiter": js(
    "let n = 0;\nexport function f(request) {\nif (n >= 1) return false;\nn++;\nreturn true;\n}",
    "f('a'), true",
    "f('b'), false",
  ),
  "Python, a check that raises": py(
    "def f(s):\n    if s[0] == '-':\n        raise ValueError(s)\n    return True",
    "f('a-b')",
  ),
  "Go, a sequence": go("var last int\nfunc F(step int) int {\nlast += step\nreturn last\n}", ["5", "5"], ["7", "12"]),
};
