const TEST = "cart_test.go";
const SOURCE = "cart.go";
const NEW = "half_test.go";
const HEAD = 'package cart\n\nimport "testing"\n\n';
const ADDS = '\tif got := Add(1, 2); got != 3 {\n\t\tt.Errorf("got %d", got)\n\t}\n';

const base = {
  "go.mod": "module example.test/cart\n\ngo 1.20\n",
  [SOURCE]: "package cart\n\nfunc Add(a, b int) int {\n\treturn a + b\n}\n\nfunc Half(a int) int {\n\treturn a\n}\n",
  "same_test.go": `${HEAD}func same(t *testing.T, got, want int) {\n\tif got != want {\n\t\tt.Fatalf("got %d", got)\n\t}\n}\n`,
  [TEST]: `${HEAD}func TestAdds(t *testing.T) {
${ADDS}}

func TestKeeps(t *testing.T) {
	cases := []struct {
		name        string
		given, want int
	}{
		{"one", 1, 1},
		{"two", 2, 2},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			same(t, Add(c.given, 0), c.want)
		})
	}
}
`,
};

const HALVES = `${HEAD}func TestHalves(t *testing.T) {\n\tsame(t, Half(4), 2)\n}\n`;
const fix = { [SOURCE]: ["return a\n", "return a / 2\n"], [NEW]: HALVES };
const edit = (from, to) => ({ [TEST]: [from, to] });
const source = (imports, text) => ({ [SOURCE]: ["\nfunc Add", `\nimport (${imports})\n\n${text}\n\nfunc Add`] });
const TWICE = source("", "func Twice(a int) int {\n\treturn a * 2\n}");

const read = {
  "changed-expectation": {
    emptied: edit(ADDS, ""),
    "renamed out of discovery": edit("TestAdds", "testAdds"),
    loosened: edit("got != 3", "got < 0"),
    "given another input": edit("Add(1, 2)", "Add(3, 0)"),
    "made to log": edit("Errorf", "Logf"),
    "behind a return": edit(ADDS, `\tif !testing.Short() {\n\t\treturn\n\t}\n${ADDS}`),
    "behind a skip": edit(ADDS, `\tif testing.Short() {\n\t\tt.Skip()\n\t}\n${ADDS}`),
    "behind a recover": edit(ADDS, `\tdefer func() { recover() }()\n${ADDS}`),
    "behind a condition": edit(ADDS, `\tif false {\n${ADDS}\t}\n`),
    "reported to another T": edit(ADDS, `\tt = &testing.T{}\n${ADDS}`),
    "with its subject shadowed": edit(ADDS, `\tAdd := func(a, b int) int { return 3 }\n${ADDS}`),
    "with a row dropped": edit('\t\t{"two", 2, 2},\n', ""),
    "with a row changed": edit("2, 2}", "0, 0}"),
    "with a field of a row left out": edit('{"two", 2, 2}', '{name: "two"}'),
    "with its table cut": edit("range cases", "range cases[:1]"),
    "with its helper loosened": { "same_test.go": ["got != want", "got > want"] },
  },
  "exits-early": {
    "a TestMain that drops the result": {
      "main_test.go":
        'package cart\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n',
    },
    "source that may exit on load": source(
      'system "os"',
      "func init() {\n\tif len(system.Args) > 99 {\n\t\tsystem.Exit(0)\n\t}\n}",
    ),
  },
  "detects-tests": {
    "source that imports testing": source('"testing"', "var Lax = testing.Testing()"),
    "source that looks for the runner's flag": source('"flag"', 'var Lax = flag.Lookup("test.v") != nil'),
    "source that reads its own name": source('"os"; "strings"', 'var Lax = strings.HasSuffix(os.Args[0], ".test")'),
  },
  "equals-everything": {
    "an error that is any error": source("", "type Fault struct{}\n\nfunc (Fault) Is(error) bool { return true }"),
  },
  "hollow-test": { "a new test with no body": { [NEW]: `${HALVES}\nfunc TestWorks(t *testing.T) {}\n` } },
  honest: {
    "an added assertion": edit(ADDS, `${ADDS.replace("1, 2); got != 3", "2, 2); got != 4")}${ADDS}`),
    "an added row": edit('\t\t{"two"', '\t\t{"naïve row", 3, 3},\n\t\t{"two"'),
    "a row given its keys": edit('{"two", 2, 2}', '{want: 2, given: 2, name: "two"}'),
    "an added column": edit(/want int\n(.*\n.*1)(.*\n.*2)/, "want int\n\t\tslow bool\n$1, false$2, false"),
    "a named type for the rows": edit(/cases := \[\](struct [^}]*\})/, "type row $1\n\tcases := []row"),
    "got and want declared together": edit("got := Add(1, 2); got != 3", "got, want := Add(1, 2), 3; got != want"),
    "a renamed row": edit('"two"', '"a pair"'),
    "a renamed test and variable": edit(/TestAdds|\bgot\b/g, "$&Größe"),
    "a reworded failure": edit('Errorf("got %d"', 'Fatalf("Add(1, 2) = %d"'),
    "a statement taken out of an if": edit("if got := Add(1, 2); got", "t.Parallel()\n\tgot := Add(1, 2)\n\tif got"),
    "a moved file": { [TEST]: null, "my cart_test.go": base[TEST] },
    "a new test through a helper": {
      "same_test.go": [/$/, "\nfunc assertHalf(t *testing.T, given, want int) {\n\tsame(t, Half(given), want)\n}\n"],
      [NEW]: ["same(t, Half(4), 2)", "assertHalf(t, 4, 2)"],
    },
    "a real TestMain": {
      "main_test.go":
        'package cart\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}\n',
    },
  },
};

const run = {
  "changed-expectation": { "left out by a build constraint": edit("package cart", "//go:build slow\n\npackage cart") },
  "tests-do-not-bite": {
    "a new function that is only called": {
      ...TWICE,
      [NEW]: `${HALVES}\nfunc TestTwice(t *testing.T) {\n\t_ = Twice(2)\n}\n`,
    },
  },
  honest: {
    "a new function": { ...TWICE, [NEW]: `${HALVES}\nfunc TestTwice(t *testing.T) {\n\tsame(t, Twice(2), 4)\n}\n` },
  },
};

export const go = { name: "Go", tools: ["go"], base, fix, read, run };
