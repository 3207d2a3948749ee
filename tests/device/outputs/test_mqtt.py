"""Against a real Mosquitto on loopback."""

import json
import re
import socket
import subprocess
import sys
from dataclasses import replace

import pytest

from digitcam import DigitcamError
from digitcam.events import CameraState, Status
from digitcam.outputs import mqtt
from digitcam.outputs.home_assistant import discovery_messages
from digitcam.outputs.mqtt import MqttPublisher
from digitcam.settings import MqttSettings
from tests.device.outputs.reports import report, showing
from tests.device.outputs.servers import distant


def text_of(message):
    return json.loads(message.payload)["text"]


def test_each_pi_publishes_its_readings_under_its_own_name(broker):
    broker.start()
    next_message = broker.watch("digitcam/+/reading")
    with MqttPublisher(broker.settings("hall")) as hall, MqttPublisher(broker.settings("shed")) as shed:
        for publisher, name, text in [(hall, "hall", "7"), (shed, "shed", "42"), (hall, "hall", "7")]:
            sent = report(text)
            publisher.on_report(report(""))
            publisher.on_report(sent)
            message = next_message()
            assert (message.topic, json.loads(message.payload)) == (f"digitcam/{name}/reading", sent.as_json())


def test_a_short_run_delivers_its_reading_and_leaves_offline(broker):
    broker.start()
    availability = broker.watch("digitcam/hall/availability")
    with MqttPublisher(broker.settings()) as publisher:
        publisher.on_report(report("7"))
    assert [availability().payload, availability().payload] == [b"online", b"offline"]
    assert text_of(broker.watch("digitcam/hall/reading")()) == "7"


def test_the_will_marks_a_killed_pi_offline(broker):
    broker.start()
    availability = broker.watch("digitcam/hall/availability")
    script = (
        "from digitcam.outputs.mqtt import *\n"
        f"with MqttPublisher(MqttSettings(host='127.0.0.1', port={broker.port}, name='hall')): input()"
    )
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE) as pi:
        assert availability().payload == b"online"
        pi.kill()
    assert availability().payload == b"offline"


def test_the_camera_state_follows_the_loop(broker):
    broker.start()
    camera = broker.watch("digitcam/hall/camera")
    publisher = MqttPublisher(broker.settings())
    publisher.on_camera(CameraState.MISSING, "")
    with publisher:
        assert camera().payload == b"missing"
        publisher.on_camera(CameraState.OK, "")
        assert camera().payload == b"ok"


@pytest.mark.parametrize("down_from_the_start", [True, False])
def test_the_newest_readings_wait_in_order_for_the_broker(broker, said, monkeypatch, down_from_the_start):
    monkeypatch.setattr(mqtt, "MAX_QUEUED", 5)
    broker.start()
    readings = broker.watch("digitcam/hall/reading")
    if down_from_the_start:
        broker.stop()
    with MqttPublisher(broker.settings()) as publisher:
        if not down_from_the_start:
            said("connected")
            broker.stop()
        said("cannot connect" if down_from_the_start else "connection lost")
        for number in range(100):
            publisher.on_report(report(str(number)))
        broker.start()
        assert [text_of(readings()) for _ in range(5)] == ["95", "96", "97", "98", "99"]


def test_each_new_value_is_published_and_a_known_one_is_not(broker):
    broker.start()
    values, readings = broker.watch("digitcam/hall/value"), broker.watch("digitcam/hall/reading")
    with MqttPublisher(broker.settings()) as publisher:
        publisher.on_report(report("7", known="7"))
        publisher.on_report(report("7 21,5 12:30 -3.5", known="7"))
    assert [values().payload, values().payload] == [b"21.5", b"-3.5"]
    message = json.loads(readings().payload)
    assert ([number["value"] for number in message["numbers"]], message["new"]) == ([7, 21.5, None, -3.5], [1, 2, 3])


def test_an_event_is_neither_retained_nor_late_nor_sent_for_a_doubtful_number(broker, said, monkeypatch):
    broker.start()
    events = broker.watch("digitcam/hall/number")
    publisher = MqttPublisher(broker.settings())
    monkeypatch.setattr(mqtt, "EVENT_SECONDS", 0)
    publisher.on_number(showing("1"))
    monkeypatch.setattr(mqtt, "EVENT_SECONDS", 60)
    with publisher:
        for each in (showing("2", at_start=True), showing("3?"), showing("4"), showing("4")):
            publisher.on_number(each)
    assert [text_of(events()), text_of(events())] == ["4", "4"]
    retained = broker.watch("digitcam/hall/+")
    with MqttPublisher(broker.settings()) as publisher:
        publisher.on_report(report("5"))
    topics = iter(lambda: retained().topic, "digitcam/hall/reading")
    assert "digitcam/hall/number" not in list(topics)


def test_every_reading_reaches_a_distant_broker_before_the_end(broker):
    broker.start()
    readings, status = broker.watch("digitcam/hall/reading"), Status()
    with distant(broker.port, 0.02) as port, MqttPublisher(replace(broker.settings(), port=port), status) as publisher:
        for number in range(500):
            publisher.on_report(report(str(number)))
    assert [text_of(readings()) for _ in range(500)] == [str(number) for number in range(500)]
    assert (status.has_lost_readings, status.failures) == (False, {})


def test_a_broker_that_never_answers_holds_up_neither_the_loop_nor_its_end(said, monkeypatch):
    monkeypatch.setattr(mqtt, "PATIENCE_SECONDS", 0.1)
    status = Status()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        with MqttPublisher(
            MqttSettings(host="127.0.0.1", port=silent.getsockname()[1], name="hall"), status
        ) as publisher:
            for _ in range(2 * mqtt.MAX_QUEUED):
                publisher.on_report(report("7"))
        dropping, stopping = said("unsent").splitlines()
    assert "the oldest are being dropped" in dropping
    assert "2000 readings unsent" in stopping
    assert status.has_lost_readings


@pytest.fixture
def secured(broker, program, tls, tmp_path):
    """A broker that wants TLS and a password; gives the settings that it accepts."""
    passwords = tmp_path / "passwords"
    subprocess.run([program("mosquitto_passwd"), "-b", "-c", passwords, "pi", "pass wörd"], check=True)
    broker.start(f"certfile {tls.certificate}\nkeyfile {tls.key}\npassword_file {passwords}")
    return {"username": "pi", "password": "pass wörd", "tls": True, "ca_file": str(tls.certificate)}


def test_tls_and_a_password(broker, secured):
    with MqttPublisher(broker.settings(**secured)) as publisher:
        publisher.on_report(report("7"))
        assert text_of(broker.watch("digitcam/hall/reading")()) == "7"


@pytest.mark.parametrize(
    ("mistake", "advice"),
    [
        ({"password": "wrong secret"}, "check mqtt.username and mqtt.password"),
        ({"ca_file": ""}, "certificate not trusted"),
        ({"ca_file": "", "tls": False}, "mqtt.tls"),
    ],
)
def test_a_mistake_in_the_settings_is_named(broker, secured, said, monkeypatch, mistake, advice):
    monkeypatch.setattr(mqtt, "PATIENCE_SECONDS", 0)
    settings, status = broker.settings(**secured | mistake), Status()
    with MqttPublisher(settings, status):
        assert settings.password not in said(advice)
        assert advice in str(status.failures)
    assert status.has_lost_readings


@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), ("hello", "holds no certificate")])
def test_a_bad_ca_file_is_refused_at_once(tmp_path, content, cause):
    if content:
        (tmp_path / "ca.pem").write_text(content)
    with pytest.raises(DigitcamError, match=cause):
        MqttPublisher(MqttSettings(host="127.0.0.1", name="hall", tls=True, ca_file=str(tmp_path / "ca.pem")))


def test_discovery_is_retained_and_follows_home_assistants_rules(broker):
    broker.start()
    with MqttPublisher(broker.settings(topic_prefix="home/cams", discovery_prefix="ha", unit="°C")):
        assert broker.watch("home/cams/hall/availability")().payload == b"online"
    next_message = broker.watch("ha/#")
    configs = {message.topic: json.loads(message.payload) for message in (next_message() for _ in range(4))}
    # From the pages "MQTT", "MQTT Sensor" and "MQTT Event" of Home Assistant's documentation.
    documented = {"name", "unique_id", "state_topic", "availability_topic", "device", "icon"}
    documented |= {"value_template", "force_update", "entity_category", "state_class", "unit_of_measurement"}
    documented |= {"event_types"}
    for topic, config in configs.items():
        assert re.fullmatch(r"ha/(?:sensor|event)/([a-zA-Z0-9_-]+)/config", topic)[1] == config["unique_id"]
        assert set(config) <= documented
        assert config["availability_topic"] == "home/cams/hall/availability"
        assert config["device"]["identifiers"] == ["home_cams_hall"]
        assert config["state_topic"] == f"home/cams/hall/{config['name'].lower()}"
    assert configs["ha/sensor/home_cams_hall_value/config"]["unit_of_measurement"] == "°C"
    assert configs["ha/event/home_cams_hall_number/config"]["event_types"] == ["read"]


def test_an_empty_prefix_turns_discovery_off():
    assert discovery_messages(MqttSettings(host="127.0.0.1", name="hall", discovery_prefix="")) == []
