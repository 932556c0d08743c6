"""A page in headless Chromium calls a tool on another origin, if its own origin is allowed."""
import http.server
import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
import unittest

from servers import serving_http

TOKEN = "a-token-for-the-page"
PAGE = """<!doctype html><output></output><script type="module">
const _meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}};
const call = (token) => fetch(new URLSearchParams(location.search).get("server"), {
  method: "POST",
  headers: {"Authorization": `Bearer ${token}`, "Content-Type": "application/json",
            "MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "echo"},
  body: JSON.stringify({jsonrpc: "2.0", id: 1, method: "tools/call", params: {name: "echo", arguments: {text: "hello"}, _meta}}),
});
const seen = [];
try {
  const refusal = await call("wrong");
  seen.push(refusal.status, refusal.headers.get("WWW-Authenticate"));
  seen.push((await (await call("TOKEN")).json()).result.content[0].text);
} catch (error) {
  seen.push(error.name);
}
document.querySelector("output").textContent = JSON.stringify(seen);
</script>""".replace("TOKEN", TOKEN)


class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(PAGE.encode())

    def log_message(self, *_):
        pass


def seen_by(url):
    """What the page at `url` reports. Every name under .example is loopback, and no other name resolves."""
    with tempfile.TemporaryDirectory() as profile:
        # Chromium does not run its sandbox as root.
        user = "nobody" if os.geteuid() == 0 else None
        if user:
            shutil.chown(profile, user)
        command = ["chromium", "--headless", f"--user-data-dir={profile}", "--no-proxy-server", "--disable-background-networking",
                   "--host-resolver-rules=MAP *.example 127.0.0.1, MAP * ~NOTFOUND", "--virtual-time-budget=30000", "--dump-dom", url]
        done = subprocess.run(command, user=user, env={"PATH": os.environ["PATH"], "HOME": profile}, cwd=profile, capture_output=True, text=True, timeout=120)
    report = re.search("<output>(.+)</output>", done.stdout)
    assert report, done.stderr
    return json.loads(report[1])


class Browser(unittest.TestCase):
    def test_only_an_allowed_page_calls(self):
        site = self.enterContext(http.server.ThreadingHTTPServer(("127.0.0.1", 0), Page))
        threading.Thread(target=site.serve_forever).start()
        self.addCleanup(site.shutdown)
        allowed, foreign = (f"http://{name}.example:{site.server_port}" for name in ("app", "other"))
        flags = ["--allow-host", "tools.example", "--allow-origin", allowed]
        with serving_http("fixture", *flags, env={"TOOLSPEC_BEARER_TOKEN": TOKEN}) as (_, port):
            query = f"/?server=http://tools.example:{port}/mcp"
            self.assertEqual(seen_by(allowed + query), [401, "Bearer", "hello"])
            self.assertEqual(seen_by(foreign + query), ["TypeError"])
