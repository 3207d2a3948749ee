"""What ten viewers of the live page cost the camera loop."""

import http.client
import multiprocessing
import re
import statistics
import sys
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import cv2

from digitcam import Reader
from digitcam.events import Output, Status
from digitcam.loop import Loop
from digitcam.outputs.web import LivePage
from digitcam.settings import WebSettings
from digitcam.sources.demo import Demo

VIEWERS = 10
ROUNDS = 5
ROUND_SECONDS = 2


class Deadline(Output):
    def __init__(self):
        self.end = time.monotonic() + ROUND_SECONDS

    def on_frame(self, frame):
        if time.monotonic() > self.end:
            raise SystemExit  # The loop goes on after any other exception.


def view_forever(address, views, started):
    """Asks as the page does."""
    connection, seen = http.client.HTTPConnection(address), ""
    while True:
        connection.request("GET", f"/api/view?after={seen}")
        is_first, seen = not seen, re.search(rb'"id": "(\d+)"', connection.getresponse().read())[1].decode()
        with views.get_lock():
            views.value += 1
        if is_first:
            started.release()


def run_viewers(*arguments):
    for _ in range(VIEWERS - 1):
        threading.Thread(target=view_forever, args=arguments).start()
    view_forever(*arguments)


@contextmanager
def viewers_of(page):
    """In another process, as browsers are. Gives the running count of their views."""
    context = multiprocessing.get_context("spawn")
    views, started = context.Value("i"), context.Semaphore(0)
    process = context.Process(target=run_viewers, args=(urlsplit(page.url).netloc, views, started))
    process.start()
    try:
        for _ in range(VIEWERS):
            assert started.acquire(timeout=60), "a viewer got no answer"
        yield views
    finally:
        process.kill()
        process.join()


def frame_rate(reader, page, status, fps):
    frames_before, start = status.frames, time.monotonic()
    with suppress(SystemExit):
        Loop(reader, [page, Deadline()], status).run(Demo(), fps=fps, repeat=True)
    return (status.frames - frames_before - 1) / (time.monotonic() - start)


def other_threads_cpu():
    return time.process_time() - time.thread_time()


def report(model_path=None):
    print(f"The loop on the demo with {VIEWERS} viewers: medians of {ROUNDS} alternating rounds of {ROUND_SECONDS} s")
    print("  frames a second      alone  watched   kept  views a second  serving, of a core")
    cv2.setNumThreads(1)  # as `digitcam run` does
    reader, status = Reader(model_path), Status()
    with LivePage(WebSettings(port=0), status, model_path, None) as page:
        for name, fps in (("at a camera's 30", 30), ("flat out", float("inf"))):
            rounds = []
            for _ in range(ROUNDS):
                alone = frame_rate(reader, page, status, fps)
                with viewers_of(page) as views:
                    views_before, cpu_before = views.value, other_threads_cpu()
                    watched = frame_rate(reader, page, status, fps)
                    view_rate = (views.value - views_before) / VIEWERS / ROUND_SECONDS
                    serving = (other_threads_cpu() - cpu_before) / ROUND_SECONDS
                rounds.append((alone, watched, watched / alone, view_rate, serving))
            alone, watched, kept, view_rate, serving = map(statistics.median, zip(*rounds, strict=True))
            print(f"  {name:<18}{alone:>8.1f}{watched:>9.1f}{kept:>7.0%}{view_rate:>16.1f}{serving:>20.1%}")


if __name__ == "__main__":
    report(*sys.argv[1:])
