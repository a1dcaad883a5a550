"""A tracker and suit client for the Hoseline protocol, version 1."""

from ._device import Device
from ._link import RejectedError
from ._messages import Cue, Order, Profile, Route
from ._requests import Answer

__all__ = ["Answer", "Cue", "Device", "Order", "Profile", "RejectedError", "Route"]
