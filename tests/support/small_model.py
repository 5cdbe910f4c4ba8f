"""A real llama.cpp server with a very small model: good for testing the wire and nothing else."""

import os
import socket
import subprocess

import pytest

PYTHON = "SKILLRATCHET_SMALL_MODEL_PYTHON"


@pytest.fixture(scope="session")
def small_model(shared):
    """The server's base URL. It answers to any model name."""
    if not os.environ.get(PYTHON):
        pytest.skip(f"set {PYTHON} to a Python with the packages of serve_small_model.py")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    script = shared / "tools" / "serve_small_model.py"
    command = [os.environ[PYTHON], script, "--size", "135M", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            url = next((line.strip() for line in server.stdout if line.startswith("http")), None)
            assert url, "the small model's server ended before it was ready"
            yield url
        finally:
            server.kill()
