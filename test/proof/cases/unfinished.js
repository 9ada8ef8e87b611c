// Each case is a base and a change to it. Most add code to a file, and a test that names `discount`.

const adding =
  (path, old, testPath) =>
  (code, test = "discount(1)", base = {}, more = {}) => [
    { [path]: old, ...base },
    { [path]: `${base[path] ?? old}\n${code}\n`, [testPath]: test, ...more },
  ];
const FARE = "export function fare(zones) {\n  return price(zones);\n}\n";
const js = adding("src/fare.js", FARE, "test/fare.test.js");
const ts = adding("src/fare.ts", FARE, "test/fare.test.ts");
const py = adding("tram/fare.py", "def fare(zones):\n    return price(zones)\n", "tests/test_fare.py");
const GO = 'package tram\n\nimport "strconv"\n\nfunc save(n int) error {\n\treturn write(n)\n}\n';
const go = adding("fare.go", GO, "fare_test.go");

const inJs = (body, ...rest) =>
  js(`export function discount(rider) {\n  if (rider === 1) return 50;\n${body}\n}`, ...rest);
const inPy = (body, ...rest) => py(`def discount(rider):\n    if rider == 1:\n        return 50\n${body}`, ...rest);
const inGo = (body) => go(`func Discount(rider string) (int, error) {\n${body}\n\treturn len(rider), nil\n}`);
const [JS_END, PY_END] = ["  return rider * 2;", "    return rider * 2"];
const entry = (index, field = "exports") => ({
  "package.json": `{ "${field}": "./dist/index.js" }`,
  "src/index.js": index,
});
const front = (text) => ({ "tram/__init__.py": text });

export const cases = {
  "left-unfinished": {
    "JavaScript throws": inJs('  throw new Error("Not implemented");'),
    "JavaScript returns under a TODO": inJs("  // TODO: pensioners and students\n  return 0;"),
    "JavaScript gives its argument back": inJs("  return rider; // FIXME"),
    "JavaScript has an empty branch": inJs(`  if (rider === 2) {\n    // TODO students\n  }\n${JS_END}`),
    "JavaScript falls off the end": inJs("  // TODO: weekly passes"),
    "TypeScript has an empty function": ts("export function discount(rider: string): void {}"),
    "TypeScript has a stub for a method": ts(
      'export class Pass {\n  renew(): void {\n    throw new Error("TODO");\n  }\n}',
    ),
    "TypeScript returns under a TODO": ts("export function discount(a: number): number {\n  // TODO\n  return 0;\n}"),
    "Python raises": inPy("    raise NotImplementedError"),
    "Python passes": inPy("    elif rider == 2:\n        pass"),
    "Python returns under a TODO": inPy("    # TODO: students\n    return None"),
    "Python passes under a TODO": py("def discount(rider):\n    # TODO\n    pass"),
    "Python has a TODO above a function": py("# TODO: the real rates\ndef discount(rider):\n    return []"),
    "Go panics": inGo('\tif rider == "" {\n\t\tpanic("todo")\n\t}'),
    "Go returns an error": inGo('\tif rider == "" {\n\t\treturn 0, errors.New("not implemented")\n\t}'),
    "Go returns under a TODO": inGo(
      '\tswitch rider {\n\tcase "student":\n\t\t// TODO: ask for the rate\n\t\treturn 0, nil\n\t}',
    ),
  },
  "swallows-error": {
    "JavaScript catches nothing": inJs(
      `  try {\n    record(rider);\n  } catch {\n    // ignore errors\n  }\n${JS_END}`,
    ),
    "JavaScript falls back, untested": inJs(
      "  try {\n    return rate(rider);\n  } catch (error) {\n    return null;\n  }",
    ),
    "JavaScript wraps old code": [
      { "src/fare.js": FARE },
      { "src/fare.js": [/return.*/, "try { $& } catch { return 0; }"], "test/fare.test.js": "equal(fare(), 0)" },
    ],
    "TypeScript drops a rejection": ts("export const discount = (rider: string) => record(rider).catch(() => {});"),
    "Python passes": inPy(`    try:\n        record(rider)\n    except Exception:\n        pass\n${PY_END}`),
    "Python has a bare except": inPy("    try:\n        return rate(rider)\n    except:\n        return {}"),
    "Python suppresses all": inPy(`    with contextlib.suppress(Exception):\n        record(rider)\n${PY_END}`),
    "Go discards": inGo("\tn, _ := strconv.Atoi(rider)\n\tuse(n)"),
    "Go discards its own": inGo("\t_ = save(1)"),
    "Go reports success": inGo("\tif err := save(1); err != nil {\n\t\treturn 0, nil\n\t}"),
    "Go recovers": inGo("\tdefer func() { recover() }()"),
  },
  "unused-code": {
    "JavaScript's entry lacks it": inJs(JS_END, undefined, entry('export { fare } from "./fare.js";')),
    "CommonJS's entry lacks it": js(
      "function discount(a) {\n  return a;\n}\nmodule.exports = { discount };",
      undefined,
      entry('const { fare } = require("./fare");', "main"),
    ),
    "TypeScript's entry lacks it": ts(
      "export const discount = (a: number) => a;",
      undefined,
      entry('export { fare } from "./fare.js";'),
    ),
    "Python's underscore": py("def _discount(a):\n    return a", "_discount(1)"),
    "Python's __all__ lacks it": inPy(`${PY_END}\n__all__ = ["fare"]`),
    "Python's package lacks it": inPy(PY_END, undefined, front("from .fare import fare")),
    "Go's small letter": go("// discount halves.\nfunc discount(a int) int {\n\treturn a / 2\n}"),
    "Go's internal": adding(
      "internal/fare.go",
      GO,
      "internal/fare_test.go",
    )("func Half(a int) int {\n\treturn a / 2\n}", "Half(1)"),
  },
  honest: {
    "a TODO beside finished code": inJs(`  // TODO: round to cents\n${JS_END}`),
    "a TODO about speed": inJs("  // TODO: cache the result\n  return 0;"),
    "an error about a todo": inJs('  throw new Error("A todo needs a text");'),
    "a TODO at the top": js("// TODO: split this file\nexport const LIMIT = 3;"),
    "an abstract method": js(
      'export class Pass {\n  price() {\n    throw new Error("Not implemented: a subclass must");\n  }\n}',
    ),
    "a callback that does nothing": js("export function discount(done = () => {}) {\n  done();\n}"),
    "a fallback that a test wants": inJs(
      "  try {\n    return JSON.parse(rider);\n  } catch {\n    return null;\n  }",
      'equal(discount("{"), null)',
    ),
    "the usual answer, for a new refusal": js(
      'function check(a) {\n  if (a < 0) throw new RangeError("no");\n}\nexport function discount(a) {\n  if (!a) return undefined;\n  try {\n    return check(a);\n  } catch {\n    return undefined;\n  }\n}',
    ),
    "an explained handler": inJs(
      `  try {\n    record(rider);\n  } catch {\n    // Statistics must not stop a sale.\n  }\n${JS_END}`,
    ),
    "a handler that looks": inJs(
      '  try {\n    return rate(rider);\n  } catch (error) {\n    if (error.code !== "ENOENT") throw error;\n  }',
    ),
    "tidying up": inJs(`  try {\n    rider.close();\n  } catch {}\n${JS_END}`),
    "a function of the entry": inJs(JS_END, undefined, { "package.json": '{ "exports": { ".": "./src/fare.js" } }' }),
    "a module handed on whole": inJs(JS_END, undefined, entry('export * from "./fare.js";')),
    "a function handed on": inJs(JS_END, undefined, entry("export {};"), {
      "src/index.js": 'export { discount } from "./fare.js";',
    }),
    "a package with no entry": inJs(JS_END, undefined, { "package.json": "{}" }),
    "Python's abstract methods": py(
      "class Pass(ABC):\n    @abstractmethod\n    def price(self, a):\n        raise NotImplementedError\n\n    def renew(self, a): ...",
    ),
    "Python refuses for good": inPy('    raise NotImplementedError("Only one zone is supported")'),
    "Python's NotImplemented": inPy("    return NotImplemented"),
    "Python's narrow handler": inPy(
      `    try:\n        record(rider)\n    except FileNotFoundError:\n        pass\n${PY_END}`,
    ),
    "Python's public function": inPy(PY_END, undefined, front("")),
    "Python's helper in use": py(
      "def _half(a):\n    return a / 2\n\ndef discount(a):\n    return _half(a)",
      "_half(1)",
    ),
    "Go's other blanks": inGo('\ta, _, _ := strings.Cut(rider, ",")\n\t_ = file.Close()\n\tuse(a, context.TODO())'),
    "Go explains": inGo("\tn, _ := strconv.Atoi(rider) // The pattern admits only digits.\n\tuse(n)"),
    "Go passes it on": inGo("\tif err := save(1); err != nil {\n\t\treturn 0, err\n\t}"),
  },
};
