"""Starts this project's servers on loopback."""
import contextlib
import os
import socket
import subprocess
import time
from pathlib import Path

BIN, OUTSIDE = Path(os.environ["BIN"]), Path(os.environ["OUTSIDE"])
os.environ["TEAM_DESK_DB"] = ":memory:"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def running(command, port, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            for _ in range(600):
                assert process.poll() is None, f"{command} ended"
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def serving_http(binary, *flags, env=None, port=None):
    """Yields the process and its port. `env` is added to this process's environment."""
    port = port or free_port()
    command = [BIN / binary, "serve", "--http", f"127.0.0.1:{port}", *flags]
    with running(command, port, stderr=subprocess.DEVNULL, env={**os.environ, **(env or {})}) as process:
        yield process, port


NGINX = """
daemon off; master_process off; pid {folder}/pid; error_log {folder}/errors;
events {{}}
http {{
  log_format replica $upstream_addr;
  access_log {folder}/access replica;
  client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder}; uwsgi_temp_path {folder}; scgi_temp_path {folder};
  {http}
}}
"""


@contextlib.contextmanager
def nginx(http, port, folder):
    """Runs nginx with this `http` block. Yields the path of a log that names each request's replica."""
    config = Path(folder, "nginx.conf")
    config.write_text(NGINX.format(folder=folder, http=http))
    with running(["nginx", "-e", "stderr", "-c", config], port):
        yield Path(folder, "access")
