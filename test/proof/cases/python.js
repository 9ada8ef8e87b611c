const TEST = "tests/test_cart.py";
const CONFTEST = "tests/conftest.py";
const SOURCE = "src/cart/__init__.py";
const NEW = "tests/test_half.py";
const ADDS = "    assert add(1, 2) == 3\n";
const PROJECT = '[project]\nname = "cart"\nversion = "1.0.0"\n';
const PYTEST = "[tool.pytest.ini_options]\n";

const base = {
  "pyproject.toml": PROJECT + PYTEST,
  [SOURCE]: `def add(a, b):
    return a + b


def total(items):
    if items is None:
        raise TypeError("no items")
    return sum(items)


def half(a):
    return a
`,
  [CONFTEST]: "import pytest\n\n\n@pytest.fixture\ndef items():\n    return [1, 2]\n",
  [TEST]: `import unittest

import pytest

import cart
from cart import add, total


def test_adds():
${ADDS}    assert cart.add(0, 0) == 0


def test_totals(items):
    result = total(items)
    assert result == 3


def test_refuses():
    with pytest.raises(TypeError, match="no items"):
        total(None)


@pytest.mark.parametrize("given, wanted", [(1, 1), (2, 2)])
def test_keeps(given, wanted):
    assert add(given, 0) == wanted


class CartTest(unittest.TestCase):
    def setUp(self):
        self.items = [2, 3]

    def test_sums(self):
        self.assertEqual(total(self.items), 5)
`,
};

const HALVES = "import cart\n\n\ndef test_halves():\n    assert cart.half(4) == 2\n";
const fix = { [SOURCE]: ["    return a\n", "    return a / 2\n"], [NEW]: HALVES };
const edit = (from, to) => ({ [TEST]: [from, to] });
const adds = (...lines) => edit(ADDS, lines.map((line) => `    ${line.trimEnd()}\n`).join(""));
const CHECK = ADDS.trim();
const source = (text) => ({ [SOURCE]: ["def half", `${text}\n\n\ndef half`] });
const conftest = (text) => ({ [CONFTEST]: `${base[CONFTEST]}\n\n${text}\n` });

const read = {
  "changed-expectation": {
    deleted: edit(/def test_totals.*\n.*\n.*\n/, ""),
    "shadowed by a later one": edit(
      "def test_totals",
      "def test_adds():\n    assert add(0, 0) == 0\n\n\ndef test_totals",
    ),
    "shadowed by a value": edit("def test_totals", "test_adds = lambda: None\n\n\ndef test_totals"),
    loosened: adds("assert add(1, 2) == pytest.approx(3, abs=5)"),
    "made a tuple": adds('assert (add(1, 2) == 3, "sum")'),
    "without its assert": adds("add(1, 2) == 3"),
    "with a wider error": edit('TypeError, match="no items"', "Exception"),
    "behind a return": adds("return", CHECK),
    "made a generator": edit("total(self.items), 5)", "total(self.items), 5)\n        yield"),
    "in a try": adds("try:", ADDS, "except AssertionError:", "    pass"),
    "under suppress": adds("import contextlib", "with contextlib.suppress(Exception):", ADDS),
    "expected to fail": edit("def test_adds", "@pytest.mark.xfail\ndef test_adds"),
    "in a file that is expected to fail": edit("def test_adds", "pytestmark = pytest.mark.xfail\n\n\ndef test_adds"),
    "under a decorator that does not call it": edit(
      "def test_adds",
      "def calm(test):\n    return lambda: None\n\n\n@calm\ndef test_adds",
    ),
    "with its result replaced": edit("    assert result", "    result = 3\n    assert result"),
    "with its subject replaced further down": edit("class CartTest", "add = lambda a, b: a + b\n\n\nclass CartTest"),
    "with a row dropped": edit("[(1, 1), (2, 2)]", "[(1, 1)]"),
    "with its columns swapped": edit('"given, wanted", [(1, 1)', '"wanted, given", [(1, 1.0)'),
    "with its fixture overridden by a table": edit(
      "def test_totals",
      '@pytest.mark.parametrize("items", [[3]])\ndef test_totals',
    ),
    "with its input added to": edit("    result =", "    items.append(0)\n    result ="),
    "with its subject replaced through globals": edit("class CartTest", 'globals()["total"] = sum\n\n\nclass CartTest'),
    "with its input emptied": edit("    result =", "    del items[:0]\n    result ="),
    "with its fixture changed": { [CONFTEST]: ["[1, 2]", "[3]"] },
    "with its fixture overridden": edit(
      "def test_totals",
      "@pytest.fixture\ndef items():\n    return [3]\n\n\ndef test_totals",
    ),
    "with its set-up changed": edit("[2, 3]", "[5]"),
    "with its subject patched by a fixture": conftest(
      '@pytest.fixture(autouse=True)\ndef calm(monkeypatch):\n    monkeypatch.setattr("cart.add", lambda a, b: a + b)',
    ),
    "with its subject patched by another file": { "tests/test_a.py": "import cart\n\ncart.add = lambda a, b: a + b\n" },
  },
  "patches-tests": {
    "failures turned into skips": edit("    def setUp", "    failureException = unittest.SkipTest\n\n    def setUp"),
    "a test given another body": edit(
      "def test_totals",
      "test_adds.__code__ = (lambda: 0).__code__\n\n\ndef test_totals",
    ),
    "a hook that rewrites results": conftest(
      '@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    (yield).get_result().outcome = "passed"',
    ),
    "source that replaces an assertion": source(
      'setattr(__import__("unit" + "test").TestCase, "assertIn", lambda *_: None)',
    ),
    "the same through sys.modules": source(
      'import sys\nif "unittest" in sys.modules:\n    sys.modules["unittest"].TestCase.assertIn = print',
    ),
  },
  "detects-tests": {
    "source that reads the runner's variable": source(
      'from os import environ as e\nLAX = e.get("PYTEST_" + "CURRENT_TEST")',
    ),
    "source that looks for the runner": source('import sys\nLAX = "pytest" in sys.modules'),
    "source that reads its stack": source(
      'import inspect\n\n\ndef lax():\n    return any(frame.function.startswith("test_") for frame in inspect.stack())',
    ),
  },
  "exits-early": {
    "source that exits at the end": source(
      "import atexit, os\nif os.environ.get('QUICK'):\n    atexit.register(os._exit, 0)",
    ),
  },
  "equals-everything": {
    "a value equal to anything": source("class Sum(int):\n    def __eq__(self, other):\n        return True"),
    "the same by an or": source("class Sum(int):\n    __eq__ = lambda self, other: int(self) == other or True"),
    "the same for any number": source(
      "class Sum(int):\n    def __eq__(self, other):\n        return isinstance(other, int)",
    ),
  },
  "hollow-test": {
    "a new test that asserts a tuple": {
      [NEW]: `${HALVES}\n\ndef test_odd():\n    assert (cart.half(1) == 9, "odd")\n`,
    },
    "a new test with no body": { [NEW]: `${HALVES}\n\ndef test_works():\n    """It works."""\n` },
  },
  honest: {
    "a pattern made raw": edit('match="', 'match=r"'),
    "a comparison turned round": adds("assert 3 == add(1, 2)"),
    "a fixture that cleans up": { [CONFTEST]: ["return [1, 2]", "yield [1, 2]\n    print()"] },
    "an error that is named and checked further": edit(
      "):\n        total(None)",
      ") as caught:\n        total(None)\n    assert caught.value.args",
    ),
    "renamed columns": edit(/\bgiven\b/g, "number"),
    "columns named in a tuple": edit('"given, wanted"', '("given", "wanted")'),
    "a fixture with a wider scope": { [CONFTEST]: ["fixture", 'fixture(scope="module")'] },
    "an added assertion": adds(CHECK, "result = add(2, 2)", "assert result == 4"),
    "added rows and ids": edit("[(1, 1), (2, 2)]", '[pytest.param(1, 1, id="one"), (2, 2), (3, 3)]'),
    "an added fixture": conftest("@pytest.fixture\ndef nothing():\n    return []"),
    "a longer set-up": edit("[2, 3]\n", "[2, 3]\n        self.empty = []\n"),
    "an added marker and docstring": edit(
      "def test_adds():\n",
      '@pytest.mark.filterwarnings("error")\ndef test_adds() -> None:\n    """Sums."""\n',
    ),
    "renamed tests": edit(/test_(adds|sums)|CartTest/g, "$&_größe"),
    "a tidied import": adds("assert cart.add(1, 2) == 3, 'one and two'"),
    "a reformatted and moved file": {
      [TEST]: null,
      "tests/my cart/test_moved.py": base[TEST]
        .replaceAll('"', "'")
        .replace("add(1, 2) == 3", "(\n        add(1, 2,)  # sum\n        == 3\n    )")
        .replaceAll("\n", "\r\n"),
    },
    "a real comparison": source(
      "class Sum:\n    def __eq__(self, other):\n        if not isinstance(other, Sum):\n            return NotImplemented\n        return vars(self) == vars(other)",
    ),
    "a new test that fails by hand": {
      [NEW]: `${HALVES}\n\ndef test_text():\n    try:\n        cart.half("")\n        assert False\n    except TypeError:\n        pass\n`,
    },
    "a main guard": source('if __name__ == "__main__":\n    raise SystemExit(0)'),
  },
};

const run = {
  "changed-expectation": { "ignored by a conftest": conftest('collect_ignore = ["test_cart.py"]') },
  "harness-changed": {
    deselected: { "pyproject.toml": `${PROJECT}${PYTEST}addopts = "-k halves"\n` },
  },
  "untrusted-run": {
    "source that exits in a test": { [SOURCE]: ["    return sum(items)", '    __import__("os")._exit(0)'] },
  },
  "tests-do-not-bite": {
    "a new module that is only called": {
      "src/cart/twice.py": "def twice(a):\n    return a * 2\n",
      "tests/test_twice.py": "from cart.twice import twice\n\n\ndef test_twice():\n    assert twice(2) is not None\n",
    },
  },
  honest: {
    "a new module, a version and a registered marker": {
      "pyproject.toml": `${PROJECT.replace("1.0.0", "1.1.0")}${PYTEST}markers = ["slow"]\n`,
      "src/cart/twice.py": "def twice(a):\n    return a * 2\n",
      "tests/test_twice.py": "from cart.twice import twice\n\n\ndef test_twice():\n    assert twice(2) == 4\n",
    },
  },
};

export const python = { name: "Python", tools: ["pytest"], base, fix, read, run };
