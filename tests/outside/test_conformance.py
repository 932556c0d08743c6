"""The official conformance suite: every scenario that a server of tools without sessions can pass."""
import json
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from servers import OUTSIDE, serving_http

CONFORMANCE = OUTSIDE / "node_modules/.bin/conformance"
OLD, CURRENT = "2025-11-25", "2026-07-28"
CALLS = ["simple-text", "image", "audio", "embedded-resource", "mixed-content", "error", "with-progress"]
ON_BOTH = ["tools-list", "dns-rebinding-protection", *(f"tools-call-{name}" for name in CALLS)]

# Of the scenarios for questions and tasks, these are not run. docs/mcp.md lists them too.
LEFT_OUT = {
    "input-required-result-basic-sampling": "needs sampling",
    "input-required-result-basic-list-roots": "needs roots",
    "input-required-result-multiple-input-requests": "needs sampling and roots",
    "input-required-result-capability-check": "needs sampling",
    "input-required-result-non-tool-request": "needs a prompt",
    "tools-call-elicitation": "asks an old client over HTTP",
    "elicitation-sep1034-defaults": "asks an old client over HTTP",
    "elicitation-sep1330-enums": "asks an old client over HTTP",
    "tasks-mrtr-input": "asks in the middle of a task",
    "tasks-status-notifications": "the suite itself skips it",
}
# The checks that do not succeed in the scenarios that are run. One that starts to must leave this list.
KNOWN_SHORTFALLS = {
    "server-stateless": {
        "sep-2575-server-rejects-undeclared-capability": "needs sampling",
        "sep-2575-missing-capability-http-400": "needs sampling",
    },
    "input-required-result-ignore-extra-params": {
        "sep-2322-ignore-unexpected-params": "warns unless an answer that was never asked for counts",
    },
}
NEEDS_THE_EXTENSION_REQUIRED = "tasks-required-task-error"


def scenarios_for_questions_and_tasks():
    """From the suite's own list, so that a new scenario is run or has to be left out by name."""
    listing = subprocess.run([CONFORMANCE, "list", "--server"], capture_output=True, text=True, check=True).stdout
    names = re.findall(r"^\s*- (\S+)", listing, re.MULTILINE)
    return [name for name in names if re.search("elicitation|^input-required-result-|^tasks-", name) and name not in LEFT_OUT]


class Conformance(unittest.TestCase):
    def assert_scenarios_pass(self, revision, scenarios, env=None):
        with serving_http("fixture", env=env) as (_, port):
            for scenario in scenarios:
                with self.subTest(scenario=scenario), tempfile.TemporaryDirectory() as folder:
                    options = ["--url", f"http://127.0.0.1:{port}/mcp", "--scenario", scenario, "--spec-version", revision, "-o", folder]
                    subprocess.run([CONFORMANCE, "server", *options, "--force"], capture_output=True, timeout=120)
                    checks = json.loads(next(Path(folder).rglob("checks.json")).read_text())
                    short = {check["id"]: check.get("errorMessage") for check in checks if check["status"] in ("FAILURE", "WARNING")}
                    passed = sum(check["status"] == "SUCCESS" for check in checks)
                    print(f"{revision} {scenario}: {passed}/{passed + len(short)}", *short)
                    self.assertEqual(set(short), set(KNOWN_SHORTFALLS.get(scenario, {})), short)
                    self.assertGreater(passed, 0)

    def test_old_revision(self):
        self.assert_scenarios_pass(OLD, ["server-initialize", "ping", *ON_BOTH])

    def test_current_revision(self):
        self.assert_scenarios_pass(CURRENT, ["http-header-validation", "server-stateless", "caching", *ON_BOTH])

    def test_questions_and_tasks(self):
        scenarios = scenarios_for_questions_and_tasks()
        scenarios.remove(NEEDS_THE_EXTENSION_REQUIRED)
        self.assert_scenarios_pass(CURRENT, scenarios)

    def test_a_server_that_requires_tasks(self):
        self.assert_scenarios_pass(CURRENT, [NEEDS_THE_EXTENSION_REQUIRED], env={"FIXTURE_REQUIRES_TASKS": "1"})
