"""Two replicas behind nginx; one gets SIGTERM under load, and no call is lost."""
import http.client
import json
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from servers import free_port, running, serving_http

CALLS, CLIENTS = 600, 16
# nginx never repeats a POST that it has sent, so a dropped one shows as a 502.
CONFIG = """
daemon off; master_process off; pid {folder}/pid; error_log {folder}/errors;
events {{}}
http {{
  log_format replica $upstream_addr;
  access_log {folder}/access replica;
  client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder}; uwsgi_temp_path {folder}; scgi_temp_path {folder};
  upstream tools {{ server 127.0.0.1:{first}; server 127.0.0.1:{second}; }}
  server {{
    listen 127.0.0.1:{port};
    location /mcp {{ proxy_pass http://tools; proxy_http_version 1.1; proxy_set_header Host $host; proxy_buffering off; }}
  }}
}}
"""


def call(port, number):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    request = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": {"name": "wait", "arguments": {"ms": 700 if number % 20 == 0 else 20}}}
    connection.request("POST", "/mcp", json.dumps(request), {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"})
    with connection.getresponse() as response:
        answer = json.load(response)["result"]["content"][0]["text"] if response.status == 200 else response.status
    connection.close()
    return answer


class Replicas(unittest.TestCase):
    def test_one_stops(self):
        with serving_http("fixture") as (leaving, first), serving_http("fixture") as (_, second), tempfile.TemporaryDirectory() as folder:
            port, config = free_port(), Path(folder, "nginx.conf")
            config.write_text(CONFIG.format(folder=folder, first=first, second=second, port=port))
            with running(["nginx", "-e", "stderr", "-c", config], port), ThreadPoolExecutor(CLIENTS) as pool:
                answers = [pool.submit(call, port, number) for number in range(CALLS)]
                answers[CALLS // 3 + 1].result()
                leaving.terminate()
                self.assertEqual([answer.result() for answer in answers], ["waited"] * CALLS)
                self.assertEqual(leaving.wait(timeout=30), 0)
            served_by_first = Path(folder, "access").read_text().splitlines().count(f"127.0.0.1:{first}")
            self.assertTrue(CALLS // 10 < served_by_first < CALLS // 2, served_by_first)
