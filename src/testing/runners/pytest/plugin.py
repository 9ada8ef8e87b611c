import os

import dg_support as support
import pytest

NAMES = support.given("tests.json")
_results = {}
_state = {"interrupted": False}


def _names(nodeid):
    head, bracket, parameters = nodeid.partition("::")[2].partition("[")
    names = head.split("::")
    return names[:-1] + [names[-1] + bracket + parameters]


def _path(nodeid):
    return os.path.normpath(os.path.join(_state["root"], nodeid.partition("::")[0]))


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config):
    options = early_config.known_args_namespace
    # pytest-cov starts in this hook, and would take the trace function.
    if support.COVERAGE and getattr(options, "cov_source", None):
        options.no_cov = True
        support.displace()
    outcome = yield
    if outcome.excinfo:
        error = outcome.excinfo[1]
        path = str(getattr(error, "path", "conftest.py"))
        support.failed_to_load(os.path.dirname(path) if support.WANTED else path, str(error))
        support.write()


def pytest_configure(config):
    _state["root"] = str(config.rootpath)
    # A part of the suite cannot meet a coverage threshold.
    coverage = config.pluginmanager.get_plugin("_cov")
    if coverage and support.WANTED:
        coverage.options.cov_fail_under = 0


def pytest_ignore_collect(collection_path):
    is_other = support.WANTED and collection_path.is_file() and str(collection_path) not in support.WANTED
    return True if is_other and collection_path.name != "__init__.py" else None


def pytest_collection_modifyitems(items):
    if NAMES:
        items[:] = [item for item in items if " > ".join(_names(item.nodeid)) in NAMES]


def pytest_runtest_logstart():
    support.trace()


def pytest_collectreport(report):
    support.pulse()
    if report.failed:
        support.failed_to_load(_path(report.nodeid), report.longreprtext)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(call):
    report = (yield).get_result()
    if call.excinfo:
        error = call.excinfo.value
        is_assertion = isinstance(error, (AssertionError, pytest.fail.Exception)) or "DocTestFail" in repr(type(error))
        report.dg_failure = support.failure(error, "", is_assertion)


def pytest_runtest_logreport(report):
    support.pulse()
    if report.nodeid not in _results:
        _results[report.nodeid] = {"names": _names(report.nodeid), "status": "skipped"}
        support.entry(_path(report.nodeid))["tests"].append(_results[report.nodeid])
    result = _results[report.nodeid]
    if result["status"] == "failed":
        return
    if report.failed:
        result.update(getattr(report, "dg_failure", {"status": "failed", "message": report.longreprtext[-4000:]}))
    elif report.when == "call":
        result["status"] = "passed" if report.passed else "skipped"


def pytest_keyboard_interrupt():
    _state["interrupted"] = True


def pytest_internalerror():
    _state["interrupted"] = True


def pytest_sessionfinish(session):
    if session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
        session.exitstatus = 0
    if not _state["interrupted"] and not hasattr(session.config, "workerinput"):
        support.write()
