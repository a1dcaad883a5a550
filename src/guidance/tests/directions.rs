//! Which word a bearing gets.

use std::f64::consts::{FRAC_PI_2, PI};

use super::*;
use crate::geometry::Axes;
use crate::tracking::Tracker;
use crate::tracking::tests::walk::Walk;

fn first_signal(from: Vec3, to: Vec3, heading_deg: f64, vocabulary: Vocabulary) -> Signal {
    Wearer::on(&[from, to], vocabulary).feel(from, heading_deg)
}

/// The word for an exit at this bearing, with nothing said before.
fn word(bearing_deg: f64, vocabulary: Vocabulary) -> Cue {
    Wearer::northbound(vocabulary).feel(Vec3::ZERO, -bearing_deg).cue
}

#[test]
fn left_and_right_hold_for_every_heading() {
    for (heading, vocabulary) in (0..360).flat_map(|deg| [(deg, Vocabulary::Eight), (deg, Vocabulary::Paper)]) {
        // Facing north, east is on the right; both turn clockwise with the heading.
        let (sin, cos) = f64::from(heading).to_radians().sin_cos();
        let (here, right) = (at(3, -7, 2), at(10.0 * cos, -10.0 * sin, 0));
        for (target, cue, bearing_deg) in [(here + right, Cue::Right, 90.0), (here - right, Cue::Left, -90.0)] {
            let signal = first_signal(here, target, heading.into(), vocabulary);
            assert_eq!(signal.cue, cue, "heading {heading}");
            assert!((signal.bearing_deg.unwrap() - bearing_deg).abs() < 1e-6);
        }
    }
}

#[test]
fn left_and_right_hold_for_every_minecraft_yaw() {
    let cross = |a: Vec3, b: Vec3| at(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
    for yaw in -360..360 {
        // Yaw 0 faces +Z and 90 faces -X. The axes are right-handed with Y up, so facing × up is the right hand.
        let (sin, cos) = f64::from(yaw).to_radians().sin_cos();
        let (player, facing) = (at(40, 68, -683), at(-sin, 0, cos));
        let right = cross(facing, at(0, 1, 0));
        for (towards, cue) in
            [(right, Cue::Right), (right * -1.0, Cue::Left), (facing, Cue::Forward), (facing * -1.0, Cue::TurnAround)]
        {
            let [from, to] = [player, player + towards * 10.0].map(|point| Axes::Minecraft.inward(point));
            for vocabulary in [Vocabulary::Eight, Vocabulary::Paper] {
                assert_eq!(first_signal(from, to, f64::from(yaw + 180), vocabulary).cue, cue, "yaw {yaw}");
            }
        }
    }
}

#[test]
fn the_papers_cues_change_at_its_thresholds() {
    // The paper's angle α is π straight ahead, and smaller to the left.
    let thresholds = [
        (FRAC_PI_2 - 0.5, Cue::TurnAround, Cue::Left),
        (PI - 0.5, Cue::Left, Cue::Forward),
        (PI + 0.5, Cue::Forward, Cue::Right),
        (3.0 * FRAC_PI_2 + 0.5, Cue::Right, Cue::TurnAround),
    ];
    let mut wearer = Wearer::northbound(Vocabulary::Paper);
    for (alpha, below, above) in thresholds {
        for (nudge, cue) in [(-1e-6, below), (1e-6, above), (-1e-6, below)] {
            assert_eq!(wearer.feel(Vec3::ZERO, (PI - alpha - nudge).to_degrees()).cue, cue, "α = {alpha} + {nudge}");
        }
    }
}

#[test]
fn eight_directions_take_forty_five_degrees_each() {
    use Cue::*;
    let clockwise = [Forward, ForwardRight, Right, BackRight, TurnAround, BackLeft, Left, ForwardLeft];
    for (middle_deg, cue) in (0..).step_by(45).map(f64::from).zip(clockwise) {
        assert_eq!([-22.0, 0.0, 22.0].map(|off_deg| word(middle_deg + off_deg, Vocabulary::Eight)), [cue; 3]);
    }
}

#[test]
fn a_sway_at_a_sectors_edge_does_not_flicker_but_a_turn_is_followed() {
    for edge_deg in (0..8).map(|sector| 22.5 + 45.0 * f64::from(sector)) {
        for side in [-1.0, 1.0] {
            let mut wearer = Wearer::northbound(Vocabulary::Eight);
            let mut feel = |off_deg: f64| wearer.feel(Vec3::ZERO, -(edge_deg + side * off_deg)).cue;
            let first = word(edge_deg + side * 5.0, Vocabulary::Eight);
            assert_eq!([5.0, -5.0, 5.0, -5.0].map(&mut feel), [first; 4]);
            assert_eq!(feel(-15.0), word(edge_deg - side * 15.0, Vocabulary::Eight));
        }
    }
}

#[test]
fn without_a_heading_travel_serves_and_outlasts_a_halt() {
    let line = [at(5, 0, 0), at(5, 30, 0)];
    let (mut tracker, mut guide) = (Tracker::default(), Wearer::on(&line, Vocabulary::Eight).guide);
    let mut cues = Vec::new();
    for fix in Walk::start(line[0], 4.0).stand(2.0).to(at(5, 8, 0)).stand(5.0).to(at(5, 4, 0)).fixes {
        guide.set_pose(tracker.accept(fix, fix.t_s).unwrap());
        cues.extend(guide.poll(fix.t_s).map(|signal| signal.cue));
    }
    cues.dedup();
    assert_eq!(cues[..3], [Cue::NoHeading, Cue::Forward, Cue::TurnAround]);
}

#[test]
fn without_a_heading_a_turn_on_the_spot_is_cued_for_as_long_as_it_takes() {
    let line = [at(5, 0, 0), at(5, 8, 0), at(25, 8, 0)];
    let (mut tracker, mut guide) = (Tracker::default(), Wearer::on(&line, Vocabulary::Eight).guide);
    let mut cues = Vec::new();
    for fix in Walk::start(line[0], 4.0).to(line[1]).stand(4.0).fixes {
        guide.set_pose(tracker.accept(fix, fix.t_s).unwrap());
        cues.extend(guide.poll(fix.t_s).map(|signal| signal.cue));
    }
    assert!(cues.contains(&Cue::ForwardRight) && cues.ends_with(&[Cue::Forward; 6]), "{cues:?}");
}
