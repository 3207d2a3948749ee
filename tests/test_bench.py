import subprocess
import sys
from pathlib import Path


def test_the_benchmark_of_viewers_comes_to_an_end():
    briefly = "from tests.bench import viewers; viewers.ROUNDS, viewers.ROUND_SECONDS = 1, 0.2; viewers.report()"
    done = subprocess.run(
        [sys.executable, "-c", briefly], cwd=Path(__file__).parents[1], capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[-1].split()[:2] == ["flat", "out"]
