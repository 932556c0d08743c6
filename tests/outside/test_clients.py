"""The official Python and TypeScript clients call tools, answer questions and follow tasks."""
import asyncio
import os
import subprocess
import unittest

from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult

from servers import BIN, OUTSIDE, serving_http

OLD, CURRENT = "2025-11-25", "2026-07-28"
PYTHON_MODES = {OLD: "legacy", CURRENT: "auto"}


class Python(unittest.TestCase):
    def on_each_transport_and_revision(self, converse):
        program = StdioServerParameters(command=str(BIN / "team-desk"), args=["serve"], env={**os.environ, "RUST_LOG": "error"})
        with serving_http("team-desk") as (_, port):
            for server in (program, f"http://127.0.0.1:{port}/mcp"):
                for revision in (OLD, CURRENT):
                    with self.subTest(server=type(server).__name__, revision=revision):
                        asyncio.run(converse(server, revision))

    def test_calls(self):
        self.on_each_transport_and_revision(self.calls)

    def test_questions(self):
        self.on_each_transport_and_revision(self.questions)

    async def calls(self, server, revision):
        async with Client(server, mode=PYTHON_MODES[revision]) as client:
            self.assertEqual(client.protocol_version, revision)
            self.assertEqual(len((await client.list_tools()).tools), 17)
            task = (await client.call_tool("create_task", {"title": "Ship it", "owner": "ops"})).structured_content
            updated = await client.call_tool("update_task", {"taskId": str(task["id"]), "owner": None})
            self.assertEqual(updated.structured_content, {**task, "owner": None})
            refusal = await client.call_tool("create_schedule", {"reminder": "Tea", "trigger": {"type": "interval", "ms": 5}})
            self.assertTrue(refusal.is_error)
            self.assertTrue(refusal.content[0].text.endswith("Example: trigger.ms=10000"))
            # This client has declared no way to ask its user.
            self.assertTrue((await client.call_tool("collect_stand_up", {"project": "billing"})).is_error)

    async def questions(self, server, revision):
        asked = []

        async def answer(_context, question):
            asked.append(question.message)
            return reply

        async with Client(server, mode=PYTHON_MODES[revision], elicitation_callback=answer) as client:
            self.assertEqual(client.protocol_version, revision)
            created = await client.call_tool("create_schedule", {"reminder": "Tea", "trigger": {"type": "interval", "ms": 60000}})
            schedule = created.structured_content
            can_be_asked = revision == CURRENT or isinstance(server, StdioServerParameters)

            for action in ("decline", "cancel", "accept"):
                reply = ElicitResult(action=action, content={} if action == "accept" else None)
                result = await client.call_tool("remove_schedule", {"scheduleId": schedule["id"]})
                is_removed = can_be_asked and action == "accept"
                self.assertEqual(result.is_error, not is_removed, result)
                remaining = (await client.call_tool("list_schedules", {})).structured_content["schedules"]
                self.assertEqual(schedule in remaining, not is_removed)
            self.assertEqual(asked, ['Delete the reminder "Tea" for good?'] * 3 if can_be_asked else [])

            if can_be_asked:
                reply = ElicitResult(action="accept", content={"done": "The import", "next": "测试", "blocker": "Access"})
                await client.call_tool("collect_stand_up", {"project": "billing"})
                latest = (await client.call_tool("list_messages", {})).structured_content["messages"][0]
                self.assertEqual(latest["content"], "Stand-up for billing\n\n- Done: The import\n- Next: 测试\n- Blocked by: Access")


class TypeScript(unittest.TestCase):
    """The assertions are in client.mjs. A client is its major version, and the revision that it must reach."""

    EVERY_CLIENT = [("1", OLD), ("2", OLD), ("2", CURRENT)]

    def on_each_transport(self, scenario, clients, binary="team-desk"):
        with serving_http(binary) as (_, port):
            for target in (BIN / binary, f"http://127.0.0.1:{port}/mcp"):
                for major, revision in clients:
                    with self.subTest(target=target, major=major, revision=revision):
                        subprocess.run(["node", OUTSIDE / "client.mjs", scenario, major, revision, target], check=True, timeout=60)

    def test_calls(self):
        self.on_each_transport("calls", self.EVERY_CLIENT)

    def test_questions(self):
        self.on_each_transport("questions", self.EVERY_CLIENT)

    def test_a_task_is_polled(self):
        self.on_each_transport("tasks", [("2", CURRENT)])

    def test_a_task_is_cancelled(self):
        self.on_each_transport("cancel", [("2", CURRENT)], binary="fixture")
