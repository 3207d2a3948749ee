"""For tests with real servers, which must wait on conditions rather than sleep."""

import secrets
import socket
import time
from contextlib import suppress

# Below those that the kernel gives to clients, and from a random start, so that two suites can run side by side.
_PORTS = iter(range(20_000 + secrets.randbelow(10_000), 32_768))


def wait_until(condition, seconds=60):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.02)
    return value


def free_port():
    """Never the same one twice, which asking the kernel for port 0 does not promise."""
    for port in _PORTS:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("no port is left")
