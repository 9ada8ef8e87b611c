import os
import runpy
import sys
import unittest

import dg_support as support

NAMES = support.given("tests.json")


def cases(suite):
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from cases(test)
        else:
            yield test


def is_placeholder(test):
    return type(test).__module__ == "unittest.loader"


def path_of(test):
    if is_placeholder(test):
        stems = [os.path.join(folder, *test._testMethodName.split(".")) for folder in sys.path]
        paths = [path for stem in stems for path in (stem + ".py", stem) if os.path.exists(path)]
        return os.path.abspath(paths[0] if paths else test._testMethodName)
    if hasattr(test, "_dt_test"):
        return os.path.abspath(test._dt_test.filename)
    return os.path.abspath(sys.modules[type(test).__module__].__file__)


def names_of(test):
    prefix = type(test).__module__ + "."
    return test.id()[len(prefix) :].split(".") if test.id().startswith(prefix) else [test.id()]


def is_wanted(test):
    path = path_of(test)
    if support.WANTED and not any(file == path or file.startswith(path + os.sep) for file in support.WANTED):
        return False
    return not NAMES or is_placeholder(test) or " > ".join(names_of(test)) in NAMES


class Result(unittest.TextTestResult):
    tests = []
    results = {}

    def record(self, test, outcome):
        support.pulse()
        if not isinstance(test, unittest.TestCase):
            # It stands for a failed or skipped `setUpClass (module.Class)`, whose tests never run.
            owner = test.id().partition("(")[2].rstrip(")") + "."
            for behind in self.tests:
                if behind.id().startswith(owner):
                    self.record(behind, outcome)
        elif is_placeholder(test):
            if outcome["status"] == "failed":
                support.failed_to_load(path_of(test), outcome["message"])
        elif id(test) not in self.results:
            self.results[id(test)] = {"names": names_of(test), **outcome}
            support.entry(path_of(test))["tests"].append(self.results[id(test)])
        elif self.results[id(test)]["status"] != "failed":
            self.results[id(test)].update(outcome)

    def failed(self, test, error):
        details = self._exc_info_to_string(error, test)
        self.record(test, support.failure(error[1], details, issubclass(error[0], AssertionError)))

    def addSuccess(self, test):
        super().addSuccess(test)
        self.record(test, {"status": "passed"})

    def addSkip(self, test, reason):
        super().addSkip(test, reason)
        self.record(getattr(test, "test_case", test), {"status": "skipped"})

    def addExpectedFailure(self, test, error):
        super().addExpectedFailure(test, error)
        self.record(test, {"status": "skipped"})

    def addUnexpectedSuccess(self, test):
        super().addUnexpectedSuccess(test)
        self.record(test, {"status": "failed", "message": "It passed, though it is expected to fail."})

    def addFailure(self, test, error):
        super().addFailure(test, error)
        self.failed(test, error)

    def addError(self, test, error):
        super().addError(test, error)
        self.failed(test, error)

    def addSubTest(self, test, subtest, error):
        super().addSubTest(test, subtest, error)
        if error:
            self.failed(test, error)


_run = unittest.TextTestRunner.run


def run(runner, suite):
    """Takes the place of the usual `run`, so it serves whatever builds the runner. A parallel suite runs in turn."""
    Result.tests = [test for test in cases(suite) if is_wanted(test)]
    runner.resultclass = Result
    runner.failfast = False
    # A test may start a runner of its own.
    unittest.TextTestRunner.run = _run
    result = _run(runner, unittest.TestSuite(Result.tests))
    unittest.TextTestRunner.run = run
    support.write()
    return result


unittest.TextTestRunner.run = run
if sys.argv[1:2] == ["--script"]:
    sys.argv = sys.argv[2:]
    sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
    runpy.run_path(os.path.abspath(sys.argv[0]), run_name="__main__")
elif sys.argv[1:2] == ["--module"]:
    sys.argv = sys.argv[2:]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
else:
    sys.exit(0 if unittest.main(module=None, exit=False).result.wasSuccessful() else 1)
