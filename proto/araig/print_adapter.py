#!/usr/bin/env python3
"""An ARAIG adapter that prints each frame instead of driving a suit. README.md gives the protocol.

To drive a real suit, replace `vibrate` and nothing else.
"""

import json
import sys

VERSION = 1
LONGEST_MS = 250
ZONES = {
    f"{part}_{side}"
    for part in ("shoulder", "chest", "abdomen", "upper_back", "lower_back")
    for side in ("left", "right")
}


# ---- REPLACE THIS FUNCTION with calls to IFTech's SDK ----
def vibrate(zones: dict[str, int], duration_ms: int) -> None:
    """Runs each zone's vibration motors at its percentage, and turns every other motor off.

    - Use vibration only, never muscle stimulation.
    - Give the suit the duration, so that the motors stop even if this process is killed.
    - Return at once, without waiting for the duration.
    - Raise an exception if the suit is not there, even when `zones` is empty.
    - Print only to stderr: stdout carries the answers.
    """
    motors = ", ".join(f"{zone} {percent}%" for zone, percent in zones.items())
    print(f"{motors} for {duration_ms} ms" if zones else "off", file=sys.stderr, flush=True)


# ---- END of the part to replace ----


def read_frame(line: bytes) -> tuple[dict[str, int], int]:
    frame = json.loads(line)
    if frame["version"] != VERSION:
        raise ValueError(f"this adapter speaks only version {VERSION}")
    zones = {zone["zone"]: whole(zone["intensity"], 100) for zone in frame["zones"]}
    if unknown := zones.keys() - ZONES:
        raise ValueError(f"unknown zone {unknown.pop()}")
    return zones, whole(frame["duration_ms"], LONGEST_MS)


def whole(value: object, most: int) -> int:
    if type(value) is not int or not 0 <= value <= most:
        raise ValueError(f"{value!r} is not a whole number from 0 to {most}")
    return value


def play(line: bytes) -> str:
    try:
        zones, duration_ms = read_frame(line)
    except (KeyError, TypeError, ValueError) as error:
        stop()
        return f"error bad frame: {describe(error)}"
    try:
        vibrate(zones, duration_ms)
    except Exception as error:
        return f"error {describe(error)}"
    return "ok"


def stop() -> None:
    try:
        vibrate({}, 0)
    except Exception as error:
        print(f"could not stop the motors: {describe(error)}", file=sys.stderr)


def describe(error: Exception) -> str:
    """The error on one line, because a second would be read as the next frame's answer."""
    return " ".join(str(error).split()) or type(error).__name__


def main() -> None:
    try:
        for line in sys.stdin.buffer:
            print(play(line), flush=True)
    except (BrokenPipeError, KeyboardInterrupt):
        pass
    finally:
        stop()


if __name__ == "__main__":
    main()
