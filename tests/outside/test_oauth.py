"""The official clients sign in at a real authorization server, oidc-provider, and then step up."""
import asyncio
import contextlib
import os
import re
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path
from unittest import mock

from mcp import Client
from mcp.client.oauth import BrowserAuth, ClientCredentialsAuth, OAuthError

from servers import OUTSIDE, free_port, nginx, running, serving_http

MANUAL = Path(__file__).parents[2] / "docs/deploy.md"
REVISIONS = {"auto": "2026-07-28", "legacy": "2025-11-25"}


def in_the_browser(url):
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
    browser.open(url, timeout=30).close()


class SignIn(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        port = free_port()
        cls.issuer = f"http://127.0.0.1:{port}"
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        cls.enterClassContext(running(["node", OUTSIDE / "provider.mjs", str(port)], port, **quiet))

    def replica(self, url, *flags, port=None):
        return serving_http("fixture", "--oauth-issuer", self.issuer, "--oauth-resource", url, *flags, port=port)

    @contextlib.contextmanager
    def stepping_up(self):
        """Yields the URL of a server whose clients begin with the scope `read`. Its tool `wipe` needs `admin`."""
        port = free_port()
        url = f"http://127.0.0.1:{port}/mcp"
        with self.replica(url, "--oauth-scopes", "read", "--oauth-step-up", port=port):
            yield url

    def robot(self, url, *scopes):
        return ClientCredentialsAuth(url, issuer=self.issuer, client_id="robot", client_secret="sesame", scopes=scopes)

    def person(self, visits):
        async def open_url(url):
            visits.append(asyncio.create_task(asyncio.to_thread(in_the_browser, url)))

        return BrowserAuth("test", open_url=open_url)

    async def count_and_wipe(self, url, auth, mode, user):
        async with asyncio.timeout(60), Client(url, auth=auth, mode=mode) as client:
            self.assertEqual(client.protocol_version, REVISIONS[mode])
            self.assertIn(f" {user} ", (await client.call_tool("count", {})).content[0].text)
            self.assertEqual((await client.call_tool("wipe", {})).content[0].text, "Done.")

    def test_python_by_client_credentials(self):
        with self.stepping_up() as url:
            for mode in REVISIONS:
                with self.subTest(mode=mode):
                    # Without a user to agree, this client asks only for the scopes that it was configured with.
                    with self.assertRaises(OAuthError) as refusal:
                        asyncio.run(self.count_and_wipe(url, self.robot(url, "read"), mode, "robot"))
                    self.assertEqual(refusal.exception.error_code, "insufficient_scope")
                    asyncio.run(self.count_and_wipe(url, self.robot(url, "read", "admin"), mode, "robot"))

    def test_python_by_the_code_flow(self):
        with self.stepping_up() as url:
            for mode in REVISIONS:
                with self.subTest(mode=mode):
                    visits = []
                    asyncio.run(self.count_and_wipe(url, self.person(visits), mode, "ann"))
                    self.assertEqual(len(visits), 2)

    def test_typescript(self):
        with self.stepping_up() as url:
            for major in "12":
                for flow in ("credentials", "code"):
                    with self.subTest(major=major, flow=flow):
                        subprocess.run(["node", OUTSIDE / "sign_in.mjs", major, flow, url, self.issuer], check=True, timeout=60)

    def test_two_replicas_behind_the_manuals_nginx(self):
        port = free_port()
        url = f"https://127.0.0.1:{port}/mcp"
        with self.replica(url) as (_, first), self.replica(url) as (_, second), tempfile.TemporaryDirectory() as folder:
            certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=tools -addext subjectAltName=IP:127.0.0.1"
            subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
            config = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
            for printed, here in {":8081": f":{first}", ":8082": f":{second}", "listen 443": f"listen 127.0.0.1:{port}", "/etc/tools": folder}.items():
                self.assertIn(printed, config)
                config = config.replace(printed, here)
            visits = []
            with nginx(config, port, folder) as access_log, mock.patch.dict(os.environ, SSL_CERT_FILE=f"{folder}/cert.pem"):
                asyncio.run(self.count_and_wipe(url, self.person(visits), "auto", "ann"))
            # Without step-up, the first sign-in asks for every tool's scopes.
            self.assertEqual(len(visits), 1)
            self.assertEqual(set(access_log.read_text().split()), {f"127.0.0.1:{first}", f"127.0.0.1:{second}"})
