"""Cue expiry on a virtual clock. The device's clock is 1000 s ahead of the server's."""

import pytest

from hoseline import Cue, Profile
from hoseline._expiry import CueKeeper
from hoseline._messages import TimedCue


def cue(word, decided, **options):
    return TimedCue(Cue(word, {"chest_left": 70}, (500, 500)), round(decided * 1000), 1250, **options)


@pytest.fixture
def keeper():
    keeper = CueKeeper(Profile(intensity=(10, 60)))
    keeper.welcome(0, now=1000)
    return keeper


def test_a_direction_expires_into_no_guidance(keeper):
    keeper.receive(cue("left", 1), now=1001)
    assert keeper.playing(1002.24).word == "left"
    zones = dict.fromkeys(["chest_left", "chest_right", "upper_back_left", "upper_back_right"], 25)
    assert keeper.playing(1002.25) == Cue("no_guidance", zones, (100, 1900))


def test_a_cue_that_was_held_up_is_over_before_it_arrives(keeper):
    keeper.receive(cue("left", 1), now=1003)
    assert keeper.playing(1003).word == "no_guidance"


def test_a_late_welcome_does_not_lengthen_later_cues(keeper):
    keeper.welcome(0, now=1002)
    keeper.receive(cue("left", 3), now=1003)
    assert keeper.playing(1004.3).word == "no_guidance"


def test_an_overtaken_cue_is_dropped(keeper):
    keeper.receive(cue("right", 1.1), now=1001.1)
    keeper.receive(cue("left", 1.0), now=1001.2)
    assert keeper.playing(1001.2).word == "right"


@pytest.mark.parametrize("rate", [0.9995, 1.0005])
def test_cues_keep_their_life_through_hours_of_drift(keeper, rate):
    for second in range(1, 3 * 3600):
        now = 1000 + second * rate
        keeper.receive(cue("left", second), now)
    assert keeper.expires - now == pytest.approx(1.25)


@pytest.mark.parametrize("reminder", ["turn_back", "roll_call"])
@pytest.mark.parametrize(("before", "after"), [("quiet", "quiet"), ("left", "no_guidance")])
def test_a_reminder_does_not_decide_whether_the_wearer_is_guided(keeper, reminder, before, after):
    keeper.receive(cue(before, 1), now=1001)
    keeper.receive(cue(reminder, 2), now=1002)
    assert keeper.playing(1010).word == after


def test_a_wearer_who_expects_guidance_never_gets_silence(keeper):
    assert keeper.playing(1010).word == "quiet"
    assert keeper.playing(1010, expecting=True).word == "no_guidance"


def test_a_welcome_ends_the_cue_and_takes_a_clock_that_went_back(keeper):
    keeper.receive(cue("left", 50), now=1050)
    keeper.welcome(0, now=1050.1)
    assert keeper.playing(1050.1).word == "no_guidance"
    keeper.receive(cue("right", 0.1), now=1050.2)
    assert keeper.playing(1050.2).word == "right"


def test_a_cue_with_something_unknown_plays_as_no_guidance(keeper):
    keeper.receive(cue("left", 1, playable=False), now=1001)
    assert keeper.playing(1001).word == "no_guidance"
