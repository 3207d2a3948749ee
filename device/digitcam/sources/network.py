"""Network cameras. No message here quotes a library's error, which may hold the address and so the password."""

import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import suppress
from http.client import HTTPException, HTTPResponse
from urllib import request
from urllib.error import HTTPError

import cv2

from digitcam.events import CameraState
from digitcam.sources.base import CameraFault
from digitcam.sources.names import Address
from digitcam.sources.threaded import Frames, ThreadedCamera

MAX_FRAME_BYTES = 20_000_000
_MAX_SNAPSHOTS_A_SECOND = 10
_MAX_HEADER_LINE = 4096


class _NetworkCamera(ThreadedCamera):
    first_frame_seconds = 15.0  # A stream starts at its next key frame.
    stall_seconds = 10.0

    def __init__(self, address: Address) -> None:
        self.name, self._address = address.name, address

    def _stalled_fault(self) -> CameraFault:
        return CameraFault(CameraState.STALLED, f"{self.name} sends no frames; check the camera and the network")

    def _unreachable_fault(self) -> CameraFault:
        return CameraFault(CameraState.MISSING, f"cannot reach {self.name}; check the camera, the network and the port")

    def _failed_fault(self, problem: str) -> CameraFault:
        return CameraFault(CameraState.FAILED, f"{self.name} {problem}")

    def _tls_fault(self, error: ssl.SSLError) -> CameraFault:
        if isinstance(error, ssl.SSLCertVerificationError):
            return self._failed_fault("has a certificate that is not trusted; name it in SSL_CERT_FILE")
        return self._failed_fault("does not answer with TLS; check the address's scheme and port")


class RtspCamera(_NetworkCamera):
    def _frames(self) -> Frames:
        self._check_reachable()  # OpenCV does not say why it failed.
        limits = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, round(1000 * self.first_frame_seconds)]
        limits += [cv2.CAP_PROP_READ_TIMEOUT_MSEC, round(1000 * self.stall_seconds)]
        capture = cv2.VideoCapture(self._address.url(with_login=True), cv2.CAP_FFMPEG, limits)
        if not capture.isOpened():
            raise self._failed_fault("refused the stream; check the user name, the password and the path")
        try:
            with suppress(cv2.error):
                while (image := capture.read()[1]) is not None:
                    yield image
        finally:
            capture.release()
        self._check_reachable()
        raise self._stalled_fault()

    def _check_reachable(self) -> None:
        try:
            with socket.create_connection((self._address.host, self._address.port), self.stall_seconds) as connection:
                if self._address.scheme == "rtsps":  # Older FFmpeg takes any certificate.
                    ssl.create_default_context().wrap_socket(connection, server_hostname=self._address.host).close()
        except ssl.SSLError as error:
            raise self._tls_fault(error) from None
        except (OSError, ValueError):
            raise self._unreachable_fault() from None


class HttpCamera(_NetworkCamera):
    """An MJPEG stream, or an address that gives one snapshot for each request. The answer's type tells which."""

    def __init__(self, address: Address, fps: float) -> None:
        super().__init__(address)
        self._period = 1 / min(fps, _MAX_SNAPSHOTS_A_SECOND)

    def _frames(self) -> Frames:
        try:
            yield from self._pictures()
        except (OSError, HTTPException, ValueError) as error:
            raise self._fault(error) from None
        raise self._stalled_fault()

    def _pictures(self) -> Iterator[bytes]:
        opener = self._opener()
        while True:
            due = time.monotonic() + self._period
            with opener.open(self._address.url(with_login=False), timeout=self.stall_seconds) as response:
                kind = response.headers.get_content_type()
                if kind.startswith("multipart/"):
                    yield from _parts(response, response.headers.get_boundary("").strip("-").encode())
                    return
                if kind == "text/html" or kind.startswith("video/"):
                    raise self._failed_fault(f"gives {kind}; use the camera's MJPEG, snapshot or RTSP address")
                picture = response.read(MAX_FRAME_BYTES)
            yield picture
            time.sleep(max(0, due - time.monotonic()))

    def _opener(self) -> request.OpenerDirector:
        """The login goes only to the camera's own host: through no proxy, and after no redirect to another."""
        logins = request.HTTPPasswordMgrWithDefaultRealm()
        if self._address.user:
            logins.add_password(None, self.name, self._address.user, self._address.password)
        handlers = request.ProxyHandler({}), request.HTTPDigestAuthHandler(logins), _BasicLogin(logins)
        opener = request.build_opener(*handlers)
        opener.addheaders = [("User-Agent", "digitcam"), ("Cache-Control", "no-cache")]
        return opener

    def _fault(self, error: Exception) -> CameraFault:
        if isinstance(error, HTTPError):
            error.close()
            advice = "the user name and the password" if error.code in (401, 403) else "the address's path"
            return self._failed_fault(f"answers with HTTP status {error.code}; check {advice}")
        cause = getattr(error, "reason", error)
        if isinstance(cause, ssl.SSLError):
            return self._tls_fault(cause)
        if isinstance(error, TimeoutError):  # urllib wraps one that comes while connecting.
            return self._stalled_fault()
        if isinstance(cause, OSError):
            return self._unreachable_fault()
        return self._failed_fault("does not answer as a camera does; check the address's scheme and port")


class _BasicLogin(request.HTTPBasicAuthHandler):
    def http_error_401(self, *arguments: object) -> HTTPResponse | None:
        """Leaves a demand for another kind of login as the 401 that it is."""
        with suppress(ValueError):
            return super().http_error_401(*arguments)  # type: ignore[arg-type]
        return None


def _parts(stream: HTTPResponse, boundary: bytes) -> Iterator[bytes]:
    """The bodies of a multipart stream. Cameras differ in their dashes, blank lines and headers."""
    headers: dict[bytes, bytes] = {}
    while line := stream.readline(_MAX_HEADER_LINE):
        name, colon, value = line.lower().partition(b":")
        if colon and name.startswith(b"content-"):
            headers[name[:20]] = value.strip()
        elif headers and not line.strip():
            length = int(headers.get(b"content-length") or 0)
            yield stream.read(min(length, MAX_FRAME_BYTES)) if length > 0 else _read_until(stream, boundary)
            headers = {}


def _read_until(stream: HTTPResponse, boundary: bytes) -> bytes:
    body = bytearray()
    while len(body) < MAX_FRAME_BYTES and (line := stream.readline(MAX_FRAME_BYTES)):
        body += line  # Decoders ignore what follows the picture.
        if line.rstrip(b"-\r\n").endswith(b"--" + boundary):
            break
    return bytes(body)
