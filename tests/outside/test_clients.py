"""The official Python and TypeScript clients list and call the team-desk tools."""
import asyncio
import os
import subprocess
import unittest

from mcp import Client, StdioServerParameters

from servers import BIN, OUTSIDE, serving_http


class Clients(unittest.TestCase):
    async def converse(self, server, mode, revision):
        async with Client(server, mode=mode) as client:
            self.assertEqual(client.protocol_version, revision)
            self.assertEqual(len((await client.list_tools()).tools), 15)
            task = (await client.call_tool("create_task", {"title": "Ship it", "owner": "ops"})).structured_content
            updated = await client.call_tool("update_task", {"taskId": str(task["id"]), "owner": None})
            self.assertEqual(updated.structured_content, {**task, "owner": None})
            refusal = await client.call_tool("create_schedule", {"reminder": "Tea", "trigger": {"type": "interval", "ms": 5}})
            self.assertTrue(refusal.is_error)
            self.assertTrue(refusal.content[0].text.endswith("Example: trigger.ms=10000"))

    def test_python(self):
        program = StdioServerParameters(command=str(BIN / "team-desk"), args=["serve"], env={**os.environ, "RUST_LOG": "warn"})
        with serving_http("team-desk") as (_, port):
            for server in (program, f"http://127.0.0.1:{port}/mcp"):
                for mode, revision in (("auto", "2026-07-28"), ("legacy", "2025-11-25")):
                    with self.subTest(server=type(server).__name__, mode=mode):
                        asyncio.run(self.converse(server, mode, revision))

    def test_typescript(self):
        with serving_http("team-desk") as (_, port):
            for target in (BIN / "team-desk", f"http://127.0.0.1:{port}/mcp"):
                for major in "12":
                    with self.subTest(target=target, major=major):
                        subprocess.run(["node", OUTSIDE / "client.mjs", major, target], check=True, timeout=60)
