//! The Minecraft walks of Cassandra Laffan and Robert Kozin, and a real one from the University of Delaware.

use super::data;
use crate::program::{Desk, Point, distance, is_about, until, walk, waypoints};

/// Each walk, and the length of its last player's way out by the paper's rule with a radius of 2.
const WALKS: [(&str, f64); 6] = [
    ("ManhattanMapDataset1", 1288.8),
    ("ManhattanMapDataset2", 197.6),
    ("ManhattanMapDataset3", 196.5),
    ("RussiaMapDataset1", 584.0),
    ("RussiaMapDataset2", 370.9),
    ("RussiaMapDataset3", 74.8),
];

/// A scratch directory in which that walk is the file `walk`.
fn desk_with(name: &str) -> Desk {
    let desk = Desk::new();
    desk.write("walk", &data(&format!("walks/{name}.txt")));
    desk
}

#[test]
#[ignore = "needs HOSELINE_DATA"]
fn the_papers_rule_gives_the_six_known_lengths() {
    for (name, length_m) in WALKS {
        let route = desk_with(name).routes("walk --method paper --radius 2").pop().unwrap();
        assert!(is_about(&route["length_m"], length_m, 0.051), "{name}: {} for {length_m}", route["length_m"]);
    }
}

#[test]
#[ignore = "needs HOSELINE_DATA"]
fn every_player_gets_a_route_but_those_who_jumped_down_where_nobody_climbed() {
    let routed: [&[bool]; 6] = [&[true], &[true; 2], &[true; 3], &[false], &[false; 2], &[false, true, false]];
    for ((name, _), routed) in WALKS.into_iter().zip(routed) {
        let routes = desk_with(name).routes("walk");
        assert_eq!(Vec::from_iter(routes.iter().map(|route| !waypoints(route).is_empty())), routed, "{name}");
        for route in routes.iter().filter(|route| waypoints(route).is_empty()) {
            let reason = route["reason"].as_str().unwrap();
            assert!(reason.contains("drop") || reason.contains("broken"), "{name}: {reason}");
        }
    }
}

#[test]
#[ignore = "needs HOSELINE_DATA"]
fn from_the_top_floor_the_route_goes_down_the_stairs() {
    let (desk, text) = (Desk::new(), data("slam/udel_gore.txt"));
    let rows: Vec<_> = text.lines().filter(|line| !line.starts_with('#')).take(1100).collect();
    let place = |row: &&str| [1, 2, 3].map(|column| row.split_whitespace().nth(column).unwrap().parse().unwrap());
    let trail: Vec<Point> = rows.iter().map(place).collect();
    let top = trail[trail.len() - 1];
    assert!(top[2] > 9.0, "the cut is not on the top floor");
    desk.write("walk", &rows.join("\n"));

    let points = waypoints(&desk.routes("walk")[0]);
    assert!(distance(points[0], top) < 1.0 && distance(points[points.len() - 1], trail[0]) < 1.0);
    for (&a, &b) in points.iter().zip(&points[1..]) {
        // Stairs are no steeper than 45°, and a carried sensor bobs by up to a tread's height.
        let (rise_m, run_m) = ((a[2] - b[2]).abs(), (a[0] - b[0]).hypot(a[1] - b[1]));
        assert!(rise_m <= run_m + 0.2, "{a:?} to {b:?} is steeper than stairs");
        for point in walk(&[a, b]) {
            assert!(trail.iter().any(|&walked| distance(walked, point) < 1.0), "nobody walked near {point:?}");
        }
    }
}

#[test]
#[ignore = "needs HOSELINE_DATA"]
fn three_players_fed_live_get_the_answers_of_route_on_their_own_suits() {
    let desk = desk_with("ManhattanMapDataset3");
    let routes = desk.routes("walk");
    assert_eq!(routes.len(), 3);
    let _server = desk.serve("");
    let feed = desk.start("feed walk --speed 100000 --hold 600");
    until(|| (feed.stdout(), feed.stderr()), |(stdout, _)| stdout.contains("Fed"));
    for route in routes {
        let (name, length_m) = (route["responder"].as_str().unwrap(), route["length_m"].as_f64().unwrap());
        let is_guiding = |cue: &str| !["quiet", "no_guidance", "no_route"].contains(&cue);
        desk.suit(name, "--way-out").prints(|line| {
            line["cue"].as_str().is_some_and(is_guiding) && is_about(&line["left_m"], length_m, 0.02 * length_m)
        });
        until(|| desk.responder(name), |live| live["route"]["exit"] == route["exit"]);
    }
}

#[test]
#[ignore = "needs HOSELINE_DATA"]
fn a_real_trajectory_piped_to_the_bridge_gets_the_route_that_its_file_does() {
    let (desk, text) = (Desk::new(), data("slam/udel_gore.txt").lines().take(1100).collect::<Vec<_>>().join("\n"));
    desk.write("walk", &text);
    let (_server, length_m) = (desk.serve(""), desk.routes("walk")[0]["length_m"].as_f64().unwrap());
    let mut bridge = desk.start(&format!("bridge stdin --join {}", desk.run("enroll ana")));
    bridge.type_line(&text);
    bridge.end_input();
    assert_eq!((bridge.end(), bridge.stderr()), (Some(0), String::new()));
    until(|| desk.responder("ana"), |ana| is_about(&ana["route"]["length_m"], length_m, 0.03 * length_m));
}
