"""A real Mosquitto and a real HTTP server, on loopback."""

import getpass
import json
import queue
import socket
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from digitcam.settings import MqttSettings
from tests.waiting import free_port, wait_until


class Broker:
    """`port` is the listener under test. The watcher has an open one of its own."""

    def __init__(self, command, folder, cleanup):
        self.command, self.folder, self.cleanup = command, folder, cleanup
        self.port, self.open_port = free_port(), free_port()

    def start(self, options="allow_anonymous true"):
        config = self.folder / "mosquitto.conf"
        config.write_text(
            f"user {getpass.getuser()}\nper_listener_settings true\n"
            f"persistence true\npersistence_location {self.folder}/\n"
            f"listener {self.port} 127.0.0.1\n{options}\nlistener {self.open_port} 127.0.0.1\nallow_anonymous true\n"
        )
        self.process = self.cleanup.enter_context(subprocess.Popen([self.command, "-c", config]))
        self.cleanup.callback(self.process.kill)
        wait_until(self._is_listening)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def _is_listening(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.open_port)):
            return True

    def settings(self, name="hall", **others):
        return MqttSettings(host="127.0.0.1", port=self.port, name=name, **others)

    def watch(self, topic):
        """Returns a function that gives the next message. The subscription outlives a restart of the broker."""
        messages = queue.Queue()
        client = Client(CallbackAPIVersion.VERSION2, client_id=f"watcher {topic}", clean_session=False)
        client.on_message = lambda _client, _data, message: messages.put(message)
        client.on_subscribe = lambda *_: messages.put("subscribed")
        client.reconnect_delay_set(0.05, 0.05)
        client.connect("127.0.0.1", self.open_port)
        client.subscribe(topic, qos=1)
        client.loop_start()
        self.cleanup.callback(client.disconnect)
        assert messages.get(timeout=30) == "subscribed"
        return lambda: messages.get(timeout=30)


@contextmanager
def door(answer=lambda request: request.send_response(204), tls=None):
    """Yields a server with its `url`, and the `calls` that it has had: each one's path, headers and JSON."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.calls.append((self.path, self.headers, body))
            with suppress(OSError):
                answer(self)
                self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.url = [], f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def distant(port, delay):
    """Yields a port that relays one connection to `port`, with each answer delayed."""

    def pump(source, target, seconds):
        with suppress(OSError):
            while data := source.recv(65536):
                threading.Event().wait(seconds)
                target.sendall(data)

    def relay():
        near = cleanup.enter_context(listener.accept()[0])
        far = cleanup.enter_context(socket.create_connection(("127.0.0.1", port)))
        threading.Thread(target=pump, args=(far, near, delay), daemon=True).start()
        pump(near, far, 0)

    with socket.create_server(("127.0.0.1", 0)) as listener, ExitStack() as cleanup:
        threading.Thread(target=relay, daemon=True).start()
        yield listener.getsockname()[1]
