//! Which motors run, and how.

use super::Zone::*;
use super::*;

const OTHER_CUES: [Cue; 10] = {
    use Cue::*;
    [Quiet, Up, Down, Hold, Arrived, ExitNear, Evacuate, NoRoute, NoHeading, NoGuidance]
};

fn every_cue() -> impl Iterator<Item = Cue> {
    Cue::DIRECTIONS.into_iter().chain(OTHER_CUES)
}

fn zones(signal: impl Into<Signal>, forward: Forward) -> Vec<Zone> {
    let pattern = Pattern::of(signal.into(), &Profile { forward, ..Profile::default() });
    let mut zones: Vec<_> = pattern.zones.iter().map(|motor| motor.zone).collect();
    zones.sort_by_key(|&zone| zone as u8);
    zones
}

#[test]
fn a_target_behind_and_to_the_left_runs_only_the_left_rear_motors() {
    // Facing east, north-west is behind and to the left.
    let signal = Wearer::on(&[Vec3::ZERO, at(-10, 10, 0)], Vocabulary::Eight).feel(Vec3::ZERO, 90.0);
    assert_eq!(zones(signal, Forward::Pull), [UpperBackLeft, LowerBackLeft]);
}

#[test]
fn the_papers_cues_are_felt_where_it_says() {
    assert_eq!(zones(Cue::Forward, Forward::Pull), [ChestLeft, ChestRight, AbdomenLeft, AbdomenRight]);
    assert_eq!(zones(Cue::Left, Forward::Pull), [ShoulderLeft]);
    assert_eq!(zones(Cue::Right, Forward::Pull), [ShoulderRight]);
    assert_eq!(zones(Cue::TurnAround, Forward::Pull), [UpperBackLeft, UpperBackRight, LowerBackLeft, LowerBackRight]);
}

#[test]
fn a_push_swaps_front_and_back_but_not_left_and_right() {
    for (cue, mirrored) in Cue::DIRECTIONS.into_iter().zip([4, 3, 2, 1, 0, 7, 6, 5].map(|index| Cue::DIRECTIONS[index]))
    {
        assert_eq!(zones(cue, Forward::Push), zones(mirrored, Forward::Pull), "{cue}");
    }
    for cue in OTHER_CUES {
        assert_eq!(zones(cue, Forward::Push), zones(cue, Forward::Pull), "{cue}");
    }
}

#[test]
fn every_cue_differs_from_every_other_by_more_than_strength() {
    let rhythm = |cue: Cue| Pattern::of(cue.into(), &Profile::default()).pulse_ms;
    for (a, b) in every_cue().flat_map(|a| every_cue().map(move |b| (a, b))).filter(|(a, b)| a != b) {
        if OTHER_CUES.contains(&a) {
            assert_ne!(rhythm(a), rhythm(b), "{a} and {b}");
        } else if !OTHER_CUES.contains(&b) {
            assert_ne!(zones(a, Forward::Pull), zones(b, Forward::Pull), "{a} and {b}");
        }
    }
}

#[test]
fn every_cue_but_quiet_is_felt_within_the_wearers_range() {
    for intensity @ [least, most] in [[30, 100], [1, 20], [55, 55]] {
        let strengths = |cue: Cue| -> Vec<u8> {
            Pattern::of(cue.into(), &Profile { intensity, ..Profile::default() })
                .zones
                .iter()
                .map(|m| m.intensity)
                .collect()
        };
        for cue in every_cue() {
            assert_eq!(strengths(cue).is_empty(), cue == Cue::Quiet);
            assert!(strengths(cue).iter().all(|percent| (least..=most).contains(percent)), "{cue}");
        }
        assert_eq!(strengths(Cue::Evacuate)[0], most);
    }
}

#[test]
fn notice_of_a_turn_adds_a_faint_shoulder() {
    for (side, shoulder) in [(Side::Left, ShoulderLeft), (Side::Right, ShoulderRight)] {
        let [plain, noticed] =
            [None, Some(side)].map(|turn| Pattern::of(Signal { turn, ..Cue::Forward.into() }, &Profile::default()));
        let added: Vec<_> = noticed.zones.iter().filter(|motor| !plain.zones.contains(motor)).collect();
        assert_eq!(added.iter().map(|motor| (motor.zone, motor.intensity)).collect::<Vec<_>>(), [(shoulder, 30)]);
    }
}

#[test]
fn a_direction_is_half_a_second_on_and_half_off() {
    let pattern = Pattern::of(Cue::Left.into(), &Profile::default());
    assert_eq!([0, 499, 500, 999, 1000].map(|ms| pattern.is_on(ms)), [true, true, false, false, true]);
}
