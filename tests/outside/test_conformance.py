"""The official conformance suite: every scenario that a server of tools without sessions can pass."""
import json
import subprocess
import tempfile
import unittest
from pathlib import Path

from servers import OUTSIDE, serving_http

CALLS = ["simple-text", "image", "audio", "embedded-resource", "mixed-content", "error", "with-progress"]
BOTH = ["tools-list", "dns-rebinding-protection", *(f"tools-call-{name}" for name in CALLS)]
SCENARIOS = {
    "2025-11-25": ["server-initialize", "ping", *BOTH],
    "2026-07-28": ["http-header-validation", "server-stateless", "caching", *BOTH],
}
# Words in the ids of checks that need what tools do not have: a request to the client, prompts, resources.
BEYOND_TOOLS = {"server-stateless": ["capability"], "caching": ["prompts", "resources"]}


class Conformance(unittest.TestCase):
    def test_scenarios(self):
        with serving_http("fixture") as (_, port):
            for revision, scenario in ((revision, name) for revision, names in SCENARIOS.items() for name in names):
                with self.subTest(revision=revision, scenario=scenario), tempfile.TemporaryDirectory() as folder:
                    options = ["--url", f"http://127.0.0.1:{port}/mcp", "--scenario", scenario, "--spec-version", revision, "-o", folder]
                    subprocess.run([OUTSIDE / "node_modules/.bin/conformance", "server", *options], capture_output=True, timeout=120)
                    checks = json.loads(next(Path(folder).rglob("checks.json")).read_text())
                    failed = [check for check in checks if check["status"] == "FAILURE"]
                    passed = sum(check["status"] == "SUCCESS" for check in checks)
                    print(f"{revision} {scenario}: {passed}/{passed + len(failed)}", *(check["id"] for check in failed))
                    self.assertEqual([check for check in failed if not any(word in check["id"] for word in BEYOND_TOOLS.get(scenario, []))], [])
                    self.assertGreater(passed, 0)
