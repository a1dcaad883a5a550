//! A way needs evidence too.

use super::*;
use crate::floorplan::{Connector, Link};

#[test]
fn there_is_no_floor_beyond_the_plan() {
    let mut ground = planned(hall(Vec3::ZERO));
    let ana = ground.join("ana", Vec3::ZERO);
    ground.walk(&[ana], &[at(0.0, 10.0)]);
    ground.people[ana].at = at(200.0, 100.0);
    ground.wait(10.0);
    ground.evacuate();
    assert_eq!(ground.cue(ana), Cue::NoRoute);
}

#[test]
fn a_gallery_is_walked_round_and_its_atrium_is_not_crossed() {
    let (mut plan, up) = (hall(Vec3::ZERO), |x, y| Vec3::new(x, y, 3.0));
    let slabs = [[-10.0, 2.0, 10.0, 6.0], [-10.0, 18.0, 10.0, 22.0], [-10.0, 2.0, -6.0, 22.0], [6.0, 2.0, 10.0, 22.0]];
    plan.obstacles.extend(slabs.map(|[w, s, e, n]| Obstacle::spanning(Vec3::new(w, s, 2.8), up(e, n))));
    plan.levels.push(3.0);
    plan.connectors.push(Connector { kind: Link::Stairs, points: vec![at(3.0, 4.0), up(-2.0, 4.0)], width_m: 1.2 });
    let mut ground = planned(plan);
    ground.join("ana", up(0.0, 20.0));
    ground.wait(2.0);
    ground.evacuate();
    let route = ground.people[0].device.route().expect("there is a way round");
    let points = (0..(4.0 * route.length_m()) as u32).map(|step| route.at(f64::from(step) / 4.0));
    let in_the_air = Vec::from_iter(points.filter(|p| p.z > 2.9 && p.x.abs() < 6.0 && (p.y - 12.0).abs() < 6.0));
    assert_eq!((in_the_air, route.points().last()), (vec![], Some(&Vec3::ZERO)));
}

#[test]
fn a_plan_that_the_trails_contradict_guides_nobody_and_says_so() {
    let mut ground = planned(hall(at(-7.0, 0.0)));
    let ana = ground.join("ana", Vec3::ZERO);
    ground.walk(&[ana], &[at(0.0, 12.0), at(-7.0, 12.0)]);
    ground.evacuate();
    let status = ground.status();
    assert!(!status.plan.unwrap().in_use && status.incident.troubles.concat().contains("plan"));
    ground.assert_is_led_out(ana, Vec3::ZERO);
}

#[test]
fn a_real_tracker_gets_no_simulated_trail_or_order_until_someone_asks() {
    let mut ground = Ground::with_exits(&[("Front", Vec3::ZERO)]);
    ground.engine.call(Call::AdmitAs { name: "sim".to_owned(), is_simulated: true }, 0.0).unwrap();
    let sim = ground.join("sim", Vec3::ZERO);
    ground.walk(&[sim], &[at(0.0, 30.0)]);
    ground.evacuate();
    let ana = ground.join("ana", at(0.0, 20.0));
    ground.wait(8.0);
    assert_eq!((ground.cue(ana), ground.shown(ana).route.is_some()), (Cue::Quiet, false));
    ground.order(json!({ "kind": "share_simulation" }));
    ground.assert_is_led_out(ana, Vec3::ZERO);
}

#[test]
fn someone_in_a_hazard_leaves_it_by_the_nearest_edge_and_then_has_no_route() {
    let mut ground = Ground::with_ana_at(20.0);
    ground.block([-3.0, 8.0, 0.0], [3.0, 20.3, 2.0]);
    ground.evacuate();
    let track = ground.follow(0, 20.0);
    assert!(track.iter().all(|at| at.y > 19.5) && ground.people[0].at.y > 20.3, "{:?}", track.last());
    assert_eq!((ground.cue(0), ground.alarms(0)), (Cue::NoRoute, vec![AlarmKind::NoRoute]));
}

#[test]
fn what_a_body_would_touch_blocks_and_what_is_overhead_does_not() {
    for (bottom_m, is_blocked) in [(1.2, true), (2.4, false)] {
        let mut ground = Ground::with_ana_at(20.0);
        ground.block([-3.0, 8.0, bottom_m], [3.0, 10.0, bottom_m + 0.3]);
        ground.evacuate();
        assert_eq!(ground.cue(0) == Cue::NoRoute, is_blocked);
    }
}

#[test]
fn scatter_that_slow_fixes_cannot_average_away_is_flagged_to_the_commander_and_the_wearer() {
    for (every, is_unreliable) in [(10, true), (1, false)] {
        let mut ground = Ground::with_exits(&[("Front", Vec3::ZERO)]);
        let ana = ground.join("ana", Vec3::ZERO);
        (ground.people[ana].every, ground.people[ana].scatter_m, ground.people[ana].accuracy_m) =
            (Some(every), 0.8, 0.8);
        ground.walk(&[ana], &[at(0.0, 40.0)]);
        ground.evacuate();
        assert_eq!([ground.shown(ana).guidance_unreliable, ground.people[ana].playing.unreliable], [is_unreliable; 2]);
    }
}

#[test]
fn scatter_does_not_hide_that_someone_is_motionless() {
    for seed in 0..20 {
        let mut ground = Ground::with_exits(&[("Front", Vec3::ZERO)]);
        let ana = ground.join("ana", Vec3::ZERO);
        (ground.rng, ground.people[ana].scatter_m, ground.people[ana].accuracy_m) = (Rng::with_seed(seed), 0.8, 0.8);
        ground.walk(&[ana], &[at(0.0, 15.0)]);
        ground.wait(45.0);
        assert!(ground.alarms(ana).contains(&AlarmKind::Motionless), "seed {seed}: {:?}", ground.shown(ana));
    }
}
