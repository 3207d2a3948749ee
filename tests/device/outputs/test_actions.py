import socket
import threading
import time
from contextlib import ExitStack, contextmanager

import pytest
from gpiozero import Device
from gpiozero.pins.mock import MockFactory, MockPin

from digitcam import DigitcamError
from digitcam.events import Status
from digitcam.outputs import webhook
from digitcam.outputs.actions import start_actions
from digitcam.outputs.dispatch import Dispatcher
from digitcam.settings import ActionSettings
from tests.device.outputs.reports import showing
from tests.device.outputs.servers import door
from tests.waiting import wait_until


@contextmanager
def acting(*actions):
    """Yields the status, and a function that shows numbers to the actions."""
    status = Status()
    with ExitStack() as stack:
        outputs = Dispatcher(start_actions([ActionSettings(**action) for action in actions], status, stack), status)
        yield status, lambda *texts, **options: [outputs.on_number(showing(text, **options)) for text in texts]


@pytest.fixture
def levels(monkeypatch):
    """Every level that GPIO 17 is set to."""
    history = []

    class RecordedPin(MockPin):
        def _set_state(self, value):
            history.append(bool(value))
            super()._set_state(value)

    monkeypatch.setattr(Device, "pin_factory", MockFactory(pin_class=RecordedPin))
    return history


def test_a_webhook_posts_each_clean_matching_number_with_its_login():
    with door() as server:
        url = server.url.replace("//", "//me:p%40ss@") + "/tür?key=1"
        with acting({"webhook": url, "match": "47..|-3.5"}) as (status, show):
            show("4711", "47112", "47?1", "12", "-3.5")
            show("4711", at_start=True)
    assert [(body["text"], body["value"]) for _, _, body in server.calls] == [("4711", 4711), ("-3.5", -3.5)]
    path, headers, _ = server.calls[0]
    assert (path, headers["Authorization"]) == ("/t%C3%BCr?key=1", "Basic bWU6cEBzcw==")
    assert (status.fired, status.failures) == ({"action 1 (webhook 127.0.0.1)": 2}, {})


def test_an_https_webhook_is_called_only_once_its_certificate_is_trusted(tls, monkeypatch):
    with door(tls=tls) as server:
        with acting({"webhook": server.url}) as (status, show):
            show("1")
        monkeypatch.setenv("SSL_CERT_FILE", str(tls.certificate))
        with acting({"webhook": server.url}) as (_, show):
            show("2")
    assert "certificate verify failed" in status.failures["action 1 (webhook 127.0.0.1)"]
    assert [body["text"] for _, _, body in server.calls] == ["2"]


def test_each_action_has_its_own_cooldown():
    with door() as server:
        slow, quick = {"webhook": f"{server.url}/slow", "cooldown": 600}, {"webhook": f"{server.url}/quick"}
        with acting(slow, quick) as (_, show):
            show("?", "1", "1")
    assert sorted(path for path, _, _ in server.calls) == ["/quick", "/quick", "/slow"]


@pytest.mark.parametrize(("code", "words"), [(500, "answered 500"), (302, "redirects")])
def test_a_failure_is_logged_and_shown_until_the_next_success_and_not_repeated(said, code, words):
    codes = [code, 200]
    with door(lambda request: request.send_response(codes.pop(0))) as server:
        with acting({"webhook": f"{server.url}/secret-token"}) as (status, show):
            show("1")
            assert "secret" not in said(words)
            assert words in status.failures["action 1 (webhook 127.0.0.1)"]
            show("2")
        assert (status.failures, status.has_lost_readings, len(server.calls)) == ({}, True, 2)


def test_a_server_that_is_down_is_named(said):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with acting({"webhook": f"http://127.0.0.1:{closed.getsockname()[1]}/"}) as (_, show):
            show("1")
            said("not delivered: Connection refused")


def test_a_server_that_trickles_is_cut_off_and_the_call_behind_it_is_not_sent_late(monkeypatch):
    over = threading.Event()

    def trickle(request):
        while not over.wait(0.05):
            request.wfile.write(b"H")
        request.send_response(204)

    with door(trickle) as server, acting({"webhook": server.url}) as (status, show):
        monkeypatch.setattr(webhook, "TIME_LIMIT_SECONDS", 2)
        show("1")
        monkeypatch.setattr(webhook, "TIME_LIMIT_SECONDS", 1)
        show("2")
        assert "no answer within" in str(wait_until(status.failures.copy))
    over.set()
    assert [body["text"] for _, _, body in server.calls] == ["1"]


@pytest.mark.parametrize("active_low", [False, True])
def test_a_pin_is_off_but_for_its_pulse(levels, active_low):
    with acting({"gpio": 17, "seconds": 0.2, "match": "42", "active_low": active_low}) as (_, show):
        show("41", "4?")
        show("42", at_start=True)
        assert levels == [active_low]
        start = time.monotonic()
        show("42")
        wait_until(lambda: len(levels) == 3)
        assert time.monotonic() - start >= 0.2
        assert levels == [active_low, not active_low, active_low]


def test_a_short_pulse_does_not_end_a_long_one_but_an_interruption_does(levels):
    long, short = {"gpio": 17, "seconds": 600, "match": "1"}, {"gpio": 17, "seconds": 0.01, "match": "2"}
    with pytest.raises(KeyboardInterrupt), acting(long, short) as (_, show):
        show("1", "2")
        time.sleep(0.1)
        assert levels == [False, True]
        raise KeyboardInterrupt
    assert levels == [False, True, False]
    assert Device.pin_factory.pin(17).function == "input"


def test_a_pin_that_cannot_be_opened_is_refused_by_name(monkeypatch):
    monkeypatch.setattr(Device, "pin_factory", None)
    monkeypatch.setenv("GPIOZERO_PIN_FACTORY", "absent")
    with pytest.raises(DigitcamError, match=r"action\.gpio 17: cannot open"), acting({"gpio": 17}):
        pass
