"""Clients that stall, vanish or send too much."""

import ctypes
import socket
import struct
import sys
import tempfile
from contextlib import ExitStack

import pytest

from digitcam.outputs.web import routes, server, uploads
from tests.waiting import wait_until

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
UPLOAD = b"POST /api/read HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9000000\r\n\r\n"


@pytest.fixture
def connect(idle_site):
    with ExitStack() as stack:

        def send(data):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", idle_site.port), timeout=60))
            client.sendall(data)
            return client

        yield send


def vanish(client):
    """From now on it drops every packet that it is sent, like a phone that has left the Wi-Fi."""
    so_attach_filter, drop_all = 26, ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0))
    client.setsockopt(socket.SOL_SOCKET, so_attach_filter, struct.pack("HP", 1, ctypes.addressof(drop_all)))


@pytest.mark.parametrize("sent", [b"", b"GET / HTTP/1.1\r\nHo", UPLOAD + b"a start"])
def test_stalled_connections_block_nothing(idle_site, connect, monkeypatch, sent):
    monkeypatch.setattr(server, "HEADER_SECONDS", 3600)
    monkeypatch.setattr(server, "MAX_CONNECTIONS", 110)
    site = idle_site.start()
    stream = site.open("/api/events")
    stalled = [connect(sent) for _ in range(100)]
    assert site.ask("/api/status")[0] == 200
    stalled += [connect(sent) for _ in range(20)]
    assert site.open("/").status == 200
    assert site.ask("/api/read", b"words") == (400, {"error": "not an image"})
    assert stalled[0].recv(1) == b""
    site.show("7")
    assert any(line.startswith(b"data: ") for line in stream)


def test_a_connection_that_sends_no_request_is_closed(idle_site, connect, monkeypatch):
    monkeypatch.setattr(server, "HEADER_SECONDS", 0.1)
    idle_site.start()
    assert connect(b"GET / HT").recv(1) == b""


@linux_only
def test_a_stream_whose_client_has_vanished_frees_its_place(idle_site, connect, monkeypatch):
    assert routes.KEEPALIVE_SECONDS + server.UNACKNOWLEDGED_SECONDS < 60
    monkeypatch.setattr(routes, "KEEPALIVE_SECONDS", 0.2)
    monkeypatch.setattr(server, "UNACKNOWLEDGED_SECONDS", 1)
    monkeypatch.setattr(routes, "MAX_VIEWERS", 1)
    site = idle_site.start()
    client = connect(b"GET /api/events HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert client.recv(12) == b"HTTP/1.1 200"
    assert site.ask("/api/view")[0] == 503
    vanish(client)
    wait_until(lambda: site.ask("/api/view")[0] == 200)


def test_an_upload_over_the_limit_is_refused(site, monkeypatch):
    assert site.ask("/api/read", b"", Content_Length=str(uploads.MAX_UPLOAD_BYTES + 1))[0] == 413
    monkeypatch.setattr(routes.ReadPhoto, "max_bytes", 1000)
    assert site.ask("/api/read", iter([bytes(600)] * 2))[0] == 413


def test_uploads_share_one_limit_and_an_abandoned_one_gives_its_share_back(site, connect, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_PENDING_BYTES", 1000)
    abandoned = connect(UPLOAD + bytes(600))
    wait_until(lambda: site.page._application.settings["pending_uploads"].size == 600)
    assert site.ask("/api/read", bytes(600))[0] == 503
    abandoned.close()
    wait_until(lambda: site.ask("/api/read", bytes(1000))[0] == 400)


@linux_only
def test_an_upload_to_a_full_disk_is_told_so(site, monkeypatch, caplog):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: open("/dev/full", "w+b"))  # noqa: SIM115, PTH123
    error = "cannot hold the upload: No space left on device; free some disk space"
    assert site.ask("/api/read", bytes(5_000_000)) == (507, {"error": error})
    assert site.ask("/api/read", b"small") == (400, {"error": "not an image"})
    assert caplog.records == []
