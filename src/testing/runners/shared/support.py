"""What the pytest plugin and the unittest runner share."""

import importlib.util
import json
import os
import sys
import threading

FOLDER = os.environ["DG_RUN_FOLDER"]
REPORT = os.environ["DG_REPORT"]
ROOT = os.environ["DG_ROOT"]
CHECKOUT = os.environ.get("DG_CHECKOUT")
COVERAGE = os.environ.get("DG_COVERAGE")


def given(name):
    with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
        return json.load(file)


WANTED = given("files.json")
# Opened now, since a test may replace `open`.
_pulse = os.open(os.path.join(FOLDER, "pulse"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
_entries = {}
_executed = {path: set() for path in given("cover.json")}
# Each line is added as it first runs, so workers and forked processes count too.
_lines = COVERAGE and os.open(os.path.join(COVERAGE, "lines"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
_write = os.write


def pulse():
    os.write(_pulse, b".")


def entry(path):
    return _entries.setdefault(path, {"file": path, "errors": [], "tests": []})


def failed_to_load(path, message):
    """A folder that does not load takes the files in it along."""
    inside = [file for file in WANTED or [] if file.startswith(path + os.sep)]
    for file in inside or [path]:
        entry(file)["errors"].append(message[-4000:])


def failure(error, details, is_assertion):
    summary = "%s: %s" % (type(error).__name__, error)
    return {"status": "failed", "message": summary[:1500] + "\n" + details[-2500:], "crashed": not is_assertion}


def write():
    sys.settrace(None)
    with open(REPORT, "w", encoding="utf-8") as file:
        json.dump(list(_entries.values()), file)


def _trace(frame, event, _):
    lines = _executed.get(frame.f_code.co_filename)
    if lines is None:
        return None
    if event == "line" and frame.f_lineno not in lines:
        lines.add(frame.f_lineno)
        _write(_lines, ("%s %s\n" % (frame.f_lineno, frame.f_code.co_filename)).encode())
    return _trace


def displace():
    """Tells that the project's own measuring, and so any threshold of it, was left out of this run."""
    os.close(os.open(os.path.join(COVERAGE, "displaced"), os.O_WRONLY | os.O_CREAT))


def trace():
    """A thread has one trace function, which other tools may have taken since the last call."""
    if COVERAGE and sys.gettrace() is not _trace:
        if sys.gettrace():
            displace()
        threading.settrace(_trace)
        sys.settrace(_trace)


class _OwnTree:
    """An editable install points at the person's checkout. This takes such a module from the tree being judged."""

    @classmethod
    def find_spec(cls, name, path=None, target=None):
        others = [finder for finder in sys.meta_path[sys.meta_path.index(cls) + 1 :] if hasattr(finder, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        origin = os.path.realpath(spec.origin) if spec and spec.has_location else ""
        is_installed = "site-packages" in origin or origin.startswith(os.path.realpath(sys.base_prefix) + "/lib")
        if is_installed or not origin.startswith(CHECKOUT + os.sep) or not origin.endswith(".py"):
            return spec
        if origin.startswith(os.path.dirname(FOLDER) + os.sep) or origin.startswith(ROOT + os.sep):
            return spec
        own = ROOT + origin[len(CHECKOUT) :]
        if not os.path.exists(own):
            raise ModuleNotFoundError("No module named %r" % name, name=name)
        return importlib.util.spec_from_file_location(name, own)


pulse()
if CHECKOUT:
    sys.meta_path.insert(0, _OwnTree)
trace()
