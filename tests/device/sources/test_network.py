"""Network cameras, against servers on loopback."""

import base64
import hashlib
import json
import os
import queue
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import parse_http_list, parse_keqv_list

import cv2
import numpy as np
import pytest

from digitcam.events import CameraState
from digitcam.sources import CameraFault, choose_source
from tests.device.command import CARD, COMMAND, LABELS
from tests.waiting import free_port, wait_until

PASSWORD, TYPED_PASSWORD = "sesame@/1", "sesame@%2F1"
SYSTEM_PYTHON = "/usr/bin/python3"
PARTS = {
    "with-lengths": b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %(length)d\r\n\r\n%(jpeg)s\r\n",
    "boundary-last": b"Content-type: image/jpeg\nX-Timestamp: 1\n\n%(jpeg)s--frame\n",
}


def jpeg(grey):
    return cv2.imencode(".jpg", np.full((48, 64), grey, np.uint8))[1].tobytes()


def md5(*parts):
    return hashlib.md5(":".join(parts).encode()).hexdigest()


class Camera(BaseHTTPRequestHandler):
    """At /LOGIN/KIND. A stream sends what the test puts in `server.frames`, and ends at None."""

    def do_GET(self):
        _, login, kind = self.path.split("/")
        if not self.is_logged_in(login):
            demand = 'Digest realm="cam", nonce="1", qop="auth"' if login == "digest" else 'Basic realm="cam"'
            self.answer(401, "WWW-Authenticate", demand)
        elif kind == "snapshot":
            self.answer(200, "Content-Type", "image/jpeg")
            self.wfile.write(jpeg(90))
        elif kind in PARTS:
            self.answer(200, "Content-Type", "multipart/x-mixed-replace; boundary=--frame")
            with suppress(OSError):
                while frame := self.server.frames.get():
                    self.wfile.write(PARTS[kind] % {b"jpeg": frame, b"length": len(frame)})
        else:
            self.answer(200 if kind == "page" else 404, "Content-Type", "text/html")

    def is_logged_in(self, login):
        scheme, _, given = self.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != login:
            return False
        if login == "basic":
            return base64.b64decode(given).decode() == f"al:{PASSWORD}"
        fields = parse_keqv_list(parse_http_list(given))
        nonces = (fields[name] for name in ("nonce", "nc", "cnonce", "qop"))
        return fields["response"] == md5(md5("al", "cam", PASSWORD), *nonces, md5("GET", self.path))

    def answer(self, status, *header):
        self.send_response(status)
        self.send_header(*header)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Camera) as server:
        server.frames, sources = queue.Queue(), []

        def open_source(path, password=TYPED_PASSWORD, scheme="http"):
            sources.append(choose_source(f"{scheme}://al:{password}@127.0.0.1:{server.server_port}/{path}"))
            return sources[-1]

        server.source = open_source
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.frames.put(None)
        for source in sources:
            source.close()
        server.shutdown()


def fault_of(shots):
    with pytest.raises(CameraFault) as raised:
        for _ in shots:
            pass
    assert "sesame" not in str(raised.value)
    return raised.value


@pytest.mark.parametrize("login", ["basic", "digest"])
def test_snapshots_are_fetched_again_and_again_past_any_proxy(server, login, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    shots = server.source(f"{login}/snapshot").shots()
    for _ in range(8):
        shot = next(shots)
        assert (shot.image.mean(), shot.name) == (90, f"http://127.0.0.1:{server.server_port}")


def test_an_https_camera_is_read_only_once_its_certificate_is_trusted(server, tls, monkeypatch):
    server.socket = tls.context.wrap_socket(server.socket, server_side=True)
    assert "not trusted" in str(fault_of(server.source("basic/snapshot", scheme="https").shots()))
    monkeypatch.setenv("SSL_CERT_FILE", str(tls.certificate))
    assert next(server.source("basic/snapshot", scheme="https").shots()).image.mean() == 90


@pytest.mark.parametrize("kind", PARTS)
def test_a_stream_gives_its_newest_frame_and_is_opened_again_after_it_ends(server, kind):
    source = server.source(f"basic/{kind}")
    shots = source.shots()
    for frame in (jpeg(0)[:200], jpeg(10)):
        server.frames.put(frame)
    assert next(shots).image.mean() == 10
    for grey in range(20, 100, 10):
        server.frames.put(jpeg(grey))
    wait_until(lambda: any(frame.startswith(jpeg(90)) for frame in list(source._grabber.newest.queue)))
    assert next(shots).image.mean() == 90
    server.frames.put(None)
    assert fault_of(shots).state is CameraState.STALLED
    source.close()
    server.frames.put(jpeg(120))
    assert next(source.shots()).image.mean() == 120


def test_a_silent_camera_is_stalled_within_the_limit(server):
    source = server.source("basic/with-lengths")
    source.first_frame_seconds = 0.1
    assert fault_of(source.shots()).state is CameraState.STALLED


@pytest.mark.parametrize(
    ("path", "password", "cause"),
    [
        ("basic/snapshot", "sesame2", "status 401; check the user name"),
        ("digest/snapshot", "sesame2", "status 401; check the user name"),
        ("basic/sesame", TYPED_PASSWORD, "status 404; check the address's path"),
        ("basic/page", TYPED_PASSWORD, "gives text/html"),
    ],
)
def test_a_wrong_address_says_what_to_check(server, path, password, cause):
    assert cause in str(fault_of(server.source(path, password).shots()))


def test_ffmpegs_mjpeg_stream_is_read(program):
    address = f"http://127.0.0.1:{free_port()}/stream"
    serve = [program("ffmpeg"), "-v", "quiet", "-re", "-loop", "1", "-r", "5", "-i", CARD, "-f", "mpjpeg", "-q:v", "3"]
    serve += ["-content_type", "multipart/x-mixed-replace;boundary=ffmpeg", "-listen", "1", address]
    source = choose_source(address)

    def first_shot():
        with suppress(CameraFault):
            return next(source.shots())
        source.close()

    with running(serve):
        assert np.abs(wait_until(first_shot).image.astype(int) - cv2.imread(str(CARD))).mean() < 5
        source.close()


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def rtsp_camera(tmp_path_factory, program):
    """Starts a camera that shows CARD in H.264, on the given port."""
    video = tmp_path_factory.mktemp("rtsp") / "card.mp4"
    encode = [program("ffmpeg"), "-v", "error", "-loop", "1", "-r", "10", "-t", "30", "-i", CARD, "-g", "10"]
    subprocess.run([*encode, "-preset", "ultrafast", "-pix_fmt", "yuv420p", video], check=True)
    check = [program(SYSTEM_PYTHON), "-c", "import gi; gi.require_version('GstRtspServer', '1.0')"]
    if subprocess.run(check, capture_output=True).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("GStreamer's RTSP server is not installed")

    @contextmanager
    def start(port, *tls_files):
        script = Path(__file__).with_name("rtsp_server.py")
        with running([SYSTEM_PYTHON, script, str(port), video, "al", PASSWORD, *tls_files]) as process:
            assert process.stdout.readline() == "ready\n"
            yield

    return start


def test_rtsp_with_a_wrong_password_says_what_to_check(rtsp_camera):
    with rtsp_camera(port := free_port()):
        assert "check the user name" in str(
            fault_of(choose_source(f"rtsp://al:sesame@127.0.0.1:{port}/stream").shots())
        )


def test_an_rtsps_camera_is_read_only_once_its_certificate_is_trusted(rtsp_camera, tls, monkeypatch):
    with rtsp_camera(port := free_port(), tls.certificate, tls.key):
        address = f"rtsps://al:{TYPED_PASSWORD}@127.0.0.1:{port}/stream"
        with pytest.raises(CameraFault, match="not trusted"):
            next(choose_source(address).shots())
        monkeypatch.setenv("SSL_CERT_FILE", str(tls.certificate))
        source = choose_source(address)
        assert np.abs(next(source.shots()).image.astype(int) - cv2.imread(str(CARD))).mean() < 5
        source.close()


def test_run_waits_for_an_rtsp_camera_outlives_its_restart_and_never_shows_the_password(rtsp_camera, tmp_path):
    port, status, log = free_port(), tmp_path / "status.json", tmp_path / "log"
    (tmp_path / "settings.toml").write_text(f'source = "rtsp://al:{TYPED_PASSWORD}@127.0.0.1:{port}/stream"')
    command = [*COMMAND, "run", "--json", "--settings", tmp_path / "settings.toml", "--status-file", status]
    shown = []

    def wait_for(key, value):
        wait_until(lambda: status.exists() and json.loads(status.read_text())[key] == value)
        shown.append(status.read_text())

    with log.open("w") as errors, running(command, stderr=errors) as digitcam:
        wait_for("camera", "missing")
        for _ in range(2):
            with rtsp_camera(port):
                wait_for("text", LABELS[CARD])
            wait_for("text", "")
        report = digitcam.stdout.readline()
    assert (json.loads(report)["source"], json.loads(report)["text"]) == (f"rtsp://127.0.0.1:{port}", LABELS[CARD])
    assert f"cannot reach rtsp://127.0.0.1:{port}" in log.read_text()
    assert "sesame" not in "".join([*shown, report, log.read_text()])
