//! Shortest lengths from the Polyanya crate's authors, a shopping centre from OpenStreetMap's contributors, and an
//! office floor from UT Austin's Building-Wide Intelligence project.

use serde_json::Value;

use super::{data, path_of};
use crate::program::{Desk, is_about, walk, waypoints};

#[test]
#[ignore = "needs HOSELINE_DATA"]
fn all_160_any_angle_lengths_on_the_arena_match() {
    let (desk, map) = (Desk::new(), data("grids/arena.map"));
    let cells =
        (0..).zip(map.lines().skip(4)).flat_map(|(y, row)| (0..).zip(row.chars()).map(move |(x, cell)| (x, y, cell)));
    let boxes: String =
        cells.filter(|&(.., cell)| cell != '.').map(|(x, y, _)| format!("{x},{y},0,{},{},2\n", x + 1, y + 1)).collect();
    desk.write("arena.csv", &format!("min_x,min_y,min_z,max_x,max_y,max_z\n{boxes}"));
    let cases = data("grids/arena.anyangle.csv");
    for case in cases.lines().skip(1) {
        let [sx, sy, gx, gy, length] = case.split(',').collect::<Vec<_>>()[..] else { panic!("{case}") };
        let path = desk.json(&format!("path arena.csv --from {sx},{sy},0 --to {gx},{gy},0 --clearance 0"));
        assert!(is_about(&path["length_m"], length.parse().unwrap(), 1e-3), "{case}: {path}");
    }
    assert_eq!(cases.lines().count(), 161);
}

fn path(plan: &str, arguments: &str) -> Value {
    Desk::new().json(&format!("path {} {arguments}", path_of(plan).display()))
}

#[test]
#[ignore = "needs HOSELINE_DATA"]
fn the_shopping_centres_upper_floor_is_reached_by_its_stairs_and_doorless_shops_are_reported() {
    let upstairs = "--from 112,65,0 --to 129,77,3.2";
    let length_m = path("plans/caserne.geojson", upstairs)["length_m"].as_f64().unwrap();
    assert!((25.0..60.0).contains(&length_m), "{length_m}");
    assert!(path("plans/caserne.geojson", &format!("{upstairs} --agent wheelchair"))["length_m"].is_null());
    let notes = path("plans/caserne.geojson", "")["notes"].to_string();
    assert!(notes.contains("3 floors") && notes.contains("Rooms with no door"), "{notes}");
}

#[test]
#[ignore = "needs HOSELINE_DATA"]
fn a_path_from_wing_to_wing_of_the_office_keeps_to_free_pixels() {
    let image = std::fs::read(path_of("plans/gdc/3.pgm")).unwrap();
    let pixels = &image[image.len() - 1857 * 1255..];
    let path = path("plans/gdc/3.yaml", "--from -55,-9,0 --to 20,27,0");
    assert!(is_about(&path["length_m"], 107.0, 5.0), "{path}");
    for [x, y, _] in walk(&waypoints(&path)) {
        for (east, north) in [(0.0, 0.0), (0.2, 0.0), (-0.2, 0.0), (0.0, 0.2), (0.0, -0.2)] {
            let [column, row] = [x + east + 60.45, y + north + 23.4].map(|metres| (metres / 0.05) as usize);
            assert!(pixels[(1254 - row) * 1857 + column] > 205, "at {x}, {y}");
        }
    }
}
