"""Two replicas behind nginx: a rolling stop, a question, and tasks."""
import contextlib
import http.client
import json
import subprocess
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from servers import free_port, nginx, running, serving_http

CALLS, CLIENTS = 600, 16
# nginx never repeats a POST that it has sent, so a dropped one shows as a 502.
PROXY = """
upstream tools {{ server 127.0.0.1:{first}; server 127.0.0.1:{second}; }}
server {{
  listen 127.0.0.1:{port};
  location /mcp {{
    proxy_pass http://tools; proxy_http_version 1.1; proxy_set_header Host $host; proxy_buffering off;
    add_header X-Replica $upstream_addr always;
  }}
}}
"""
REVISION = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}, "extensions": {"io.modelcontextprotocol/tasks": {}}},
}
STATE_KEY = {"TOOLSPEC_STATE_KEY": "a key of thirty-two bytes or more, for tests"}


class Site:
    """nginx, which takes the replicas in turn."""

    def __init__(self, port, replicas):
        self.port, self.replicas = port, replicas

    def post(self, method, params, headers):
        """The JSON-RPC response, and the process that gave it."""
        headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream", **headers}
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request("POST", "/mcp", json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), headers)
            response = connection.getresponse()
            return json.load(response), self.replicas[response.headers["X-Replica"].split(", ")[-1]]

    def request(self, method, **params):
        headers = {"MCP-Protocol-Version": REVISION, "Mcp-Method": method, "Mcp-Name": params.get("name") or params["taskId"]}
        return self.post(method, {**params, "_meta": META}, headers)

    def start_task(self, seconds):
        response, replica = self.request("tools/call", name="slow_compute", arguments={"seconds": seconds, "label": "it"})
        return response["result"]["taskId"], replica

    def poll(self, task_id):
        return self.request("tasks/get", taskId=task_id)[0]["result"]

    def wait_for_the_end(self, task_id, seconds=30):
        deadline = time.monotonic() + seconds
        while (task := self.poll(task_id))["status"] == "working" and time.monotonic() < deadline:
            time.sleep(0.1)
        return task


@contextlib.contextmanager
def two_replicas(first_env=None, second_env=None):
    with (
        serving_http("fixture", env=first_env) as (first, first_port),
        serving_http("fixture", env=second_env) as (second, second_port),
        tempfile.TemporaryDirectory() as folder,
    ):
        port = free_port()
        with nginx(PROXY.format(first=first_port, second=second_port, port=port), port, folder):
            yield Site(port, {f"127.0.0.1:{first_port}": first, f"127.0.0.1:{second_port}": second})


@contextlib.contextmanager
def two_replicas_on_redis():
    port = free_port()
    env = {"TOOLSPEC_REDIS_URL": f"redis://127.0.0.1:{port}"}
    redis = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with running(redis, port, stdout=subprocess.DEVNULL), two_replicas(env, env) as site:
        yield site


def text_of(result):
    return result["content"][0]["text"]


class Replicas(unittest.TestCase):
    def test_one_stops_under_load_and_no_call_is_lost(self):
        with two_replicas() as site, ThreadPoolExecutor(CLIENTS) as pool:
            leaving = next(iter(site.replicas.values()))
            waits = [700 if number % 20 == 0 else 20 for number in range(CALLS)]
            calls = [pool.submit(site.post, "tools/call", {"name": "wait", "arguments": {"ms": ms}}, {}) for ms in waits]
            calls[CALLS // 3 + 1].result()
            leaving.terminate()
            answers = [call.result() for call in calls]
            self.assertEqual([text_of(response["result"]) for response, _ in answers], ["waited"] * CALLS)
            self.assertEqual(leaving.wait(timeout=30), 0)
            served_by_leaving = sum(replica is leaving for _, replica in answers)
            self.assertTrue(CALLS // 10 < served_by_leaving < CALLS // 2, served_by_leaving)

    def answer_on_the_other_replica(self, site):
        call = {"name": "test_input_required_result_elicitation", "arguments": {}}
        response, asking = site.request("tools/call", **call)
        question = response["result"]
        answers = {key: {"action": "accept", "content": {"name": "Sam"}} for key in question["inputRequests"]}
        response, answering = site.request("tools/call", **call, inputResponses=answers, requestState=question["requestState"])
        self.assertIsNot(asking, answering)
        return response

    def test_one_asks_and_the_other_takes_the_answer(self):
        with two_replicas(STATE_KEY, STATE_KEY) as site:
            self.assertEqual(text_of(self.answer_on_the_other_replica(site)["result"]), "Hello, Sam!")

    def test_without_a_shared_key_the_error_names_it(self):
        with two_replicas() as site:
            self.assertIn("TOOLSPEC_STATE_KEY", self.answer_on_the_other_replica(site)["error"]["message"])

    def test_either_answers_a_poll_or_a_cancel(self):
        with two_replicas_on_redis() as site:
            task_id, _ = site.start_task(seconds=1)
            ended = site.wait_for_the_end(task_id)
            self.assertEqual(text_of(ended["result"]), "Computed it.")
            self.assertEqual([site.poll(task_id), site.poll(task_id)], [ended, ended])

            task_id, runner = site.start_task(seconds=600)
            _, cancelling = site.request("tasks/cancel", taskId=task_id)
            self.assertIsNot(runner, cancelling)
            self.assertEqual([site.poll(task_id)["status"] for _ in site.replicas], ["cancelled"] * 2)
            # A replica exits with 0 only if nothing still runs on it.
            runner.terminate()
            self.assertEqual(runner.wait(timeout=60), 0)

    def test_a_stopping_replica_leaves_its_result_for_the_other(self):
        with two_replicas_on_redis() as site:
            task_id, runner = site.start_task(seconds=2)
            runner.terminate()
            self.assertEqual(runner.wait(timeout=60), 0)
            self.assertEqual(site.poll(task_id)["status"], "completed")

    def test_a_killed_replicas_task_fails_and_the_others_goes_on(self):
        with two_replicas_on_redis() as site:
            (survivor, _), (victim, runner) = site.start_task(seconds=600), site.start_task(seconds=600)
            runner.kill()
            failed = site.wait_for_the_end(victim, seconds=30)
            self.assertEqual(failed["status"], "failed")
            self.assertIn("will not be run again", failed["error"]["message"])
            self.assertEqual(site.poll(survivor)["status"], "working")
            site.request("tasks/cancel", taskId=survivor)
            self.assertEqual(site.poll(victim), failed)
