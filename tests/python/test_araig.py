"""The example ARAIG adapter, alone and behind the real `hoseline suit`."""

import asyncio
import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from hoseline import Device
from live import DEADLINE_S, Walker, binary, in_event_loop

ADAPTER = Path(__file__).parents[2] / "proto/araig/print_adapter.py"
FRAME = {"version": 1, "cue": "left", "zones": [{"zone": "shoulder_left", "intensity": 100}], "duration_ms": 250}


def adapt(*lines):
    """Returns the adapter's answers, and what it did with the motors."""
    text = "".join(f"{line}\n" for line in lines)
    done = subprocess.run(
        [sys.executable, ADAPTER], input=text, capture_output=True, text=True, timeout=DEADLINE_S, check=True
    )
    return done.stdout.splitlines(), done.stderr.splitlines()


def test_it_answers_each_frame_and_stops_at_the_end_of_input():
    answers, motors = adapt(json.dumps(FRAME | {"zones": []}), json.dumps(FRAME | {"colour": "red"}))
    assert answers == ["ok", "ok"]
    assert motors == ["off", "shoulder_left 100% for 250 ms", "off"]


@pytest.mark.parametrize(
    "line",
    [
        "not json",
        "[]",
        json.dumps(FRAME | {"version": 2}),
        json.dumps(FRAME | {"duration_ms": 251}),
        json.dumps(FRAME | {"zones": [{"zone": "knee", "intensity": 9}]}),
        json.dumps(FRAME | {"zones": [{"zone": "chest_left", "intensity": 101}]}),
    ],
)
def test_a_bad_frame_stops_the_motors_and_not_the_adapter(line):
    answers, motors = adapt(line, json.dumps(FRAME))
    assert [answer.split()[0] for answer in answers] == ["error", "ok"]
    assert motors[0] == "off"


def test_a_missing_suit_is_an_error_on_one_line():
    def vibrate(*_):
        raise OSError("no suit\non COM3")

    play = runpy.run_path(str(ADAPTER))["play"]
    play.__globals__["vibrate"] = vibrate
    assert play(json.dumps(FRAME)) == "error no suit on COM3"


@in_event_loop
async def test_a_live_cue_reaches_the_wearers_left_shoulder(server, tmp_path):
    code = await server.run("enroll", "ana")
    command = ["suit", "--join", code, "--driver", "araig", "--adapter", sys.executable, "--adapter-arg", ADAPTER]
    log = tmp_path / "suit.log"
    with log.open("w") as output:
        suit = await asyncio.create_subprocess_exec(
            binary(), *command, stdin=subprocess.PIPE, stdout=output, stderr=output
        )

    def felt_left():
        assert suit.returncode is None, log.read_text()
        return any(line.startswith("shoulder_left") and "," not in line for line in log.read_text().splitlines())

    try:
        async with Device(code, roles=["tracker"]) as tracker:
            walker = Walker(tracker)
            await walker.walk((0, 4))
            walker.heading = 270
            await walker.stand()
            await tracker.request("way_out")
            await walker.stand_until(felt_left)
            assert "shoulder_right" not in log.read_text()
            await server.shows(lambda status: status["wearer"]["online"]["suit"])
    finally:
        if suit.returncode is None:
            suit.kill()
        await suit.communicate()
