//! Searches with known errors, and what is left of those.

use super::*;
use crate::geometry::Polyline;
use crate::tracking::{CheckIn, Grade};

const GRADE: Grade = Grade(0.08);

/// Up a corridor, round three rooms off it, and back to the door.
fn search() -> Vec<Vec3> {
    let mut corners = vec![Vec3::ZERO];
    for (y, side) in [(8.0, 1.0), (17.0, -1.0), (26.0, 1.0)] {
        let room = [(0.0, 0.0), (7.0, 0.0), (7.0, 5.0), (2.0, 5.0), (2.0, 0.0), (0.0, 0.0)];
        corners.extend(room.map(|(east, north)| Vec3::new(side * east, y + north, 0.0)));
    }
    let line = Polyline::new([corners, vec![Vec3::ZERO]].concat()).unwrap();
    (0..(2.0 * line.length_m()) as u32).map(|step| line.at(f64::from(step) / 2.0)).collect()
}

/// As a tracker has it whose heading is off by so much at first, and by so much more with each minute.
fn measured(truth: &[Vec3], start_deg: f64, deg_per_minute: f64, scale: f64) -> Traverse {
    let mut position = truth[0];
    let tread = |(index, pair): (usize, &[Vec3])| {
        let tread = Tread { position, t_s: 0.8 * index as f64, is_free: true };
        position = position + (pair[1] - pair[0]).turned(start_deg + deg_per_minute * tread.t_s / 60.0) * scale;
        tread
    };
    Traverse { treads: truth.windows(2).enumerate().map(tread).collect(), grade: GRADE, check_ins: Vec::new() }
}

fn worst_m(a: impl IntoIterator<Item = Vec3>, b: &[Vec3]) -> f64 {
    a.into_iter().zip(b).map(|(a, &b)| a.distance(b)).fold(0.0, f64::max)
}

#[test]
fn a_heading_that_turns_is_put_right() {
    let trails = [measured(&search(), 0.0, 6.0, 1.0)];
    assert!(worst_m(trails[0].treads.iter().map(|tread| tread.position), &search()) > 2.0);
    let Corrected { places, correction, .. } = correct(&trails.each_ref()).remove(0);
    assert!(worst_m(places.clone(), &search()) < 0.8, "{}", worst_m(places, &search()));
    assert!(correction.apply(trails[0].treads.last().unwrap().position).distance(*places.last().unwrap()) < 1e-9);
}

#[test]
fn a_crews_trails_are_brought_together() {
    let trails = [(5.0, 2.0, 1.06), (-6.0, -3.0, 0.95), (1.0, 0.0, 0.99)].map(|(a, b, c)| measured(&search(), a, b, c));
    let corrected = correct(&trails.each_ref());
    for other in &corrected[1..] {
        let apart_m = worst_m(other.places.clone(), &corrected[0].places);
        assert!(other.frame == corrected[0].frame && apart_m < 0.35, "{apart_m}");
    }
}

#[test]
fn a_curved_building_is_not_made_square() {
    let bent = |place: &Vec3| Vec3::new(place.x - 25.0, 0.0, 0.0).turned((place.y / 25.0).to_degrees());
    let truth: Vec<_> = search().iter().map(bent).collect();
    let places = correct(&[&measured(&truth, 0.0, 0.0, 1.0)]).remove(0).places;
    assert!(worst_m(places.clone(), &truth) < 0.3, "{}", worst_m(places, &truth));
}

#[test]
fn trails_that_share_no_ground_are_not_said_to_be_aligned() {
    let other: Vec<_> = search().iter().map(|place| place.turned(180.0) - Vec3::new(0.0, 2.0, 0.0)).collect();
    let corrected = correct(&[&measured(&search(), 0.0, 0.0, 1.0), &measured(&other, 0.0, 0.0, 1.0)]);
    assert_ne!(corrected[0].frame, corrected[1].frame);
}

#[test]
fn a_check_in_is_carried_back_along_the_trail() {
    let (truth, far) = (search(), 170);
    let mut trail = measured(&truth, 8.0, 0.0, 1.07);
    assert!(worst_m(correct(&[&trail]).remove(0).places, &truth) > 3.0);
    trail.check_ins.push(CheckIn { at: truth[far], position: trail.treads[far].position, t_s: trail.treads[far].t_s });
    let worst_m = worst_m(correct(&[&trail]).remove(0).places, &truth);
    assert!(worst_m < 0.3, "{worst_m}");
}
