use std::sync::Arc;

use serde_json::json;

use super::*;
use crate::floorplan::{Agent, Link, Router};
use crate::geometry::Vec3;
use crate::tracking::tests::walk::at;

fn plan(text: impl AsRef<[u8]>) -> Result<Floorplan> {
    parse(text.as_ref(), "plan", &Hints::default())
}

fn length_m(plan: &Floorplan, from: Vec3, to: Vec3) -> Option<f64> {
    Router::new(Arc::new(plan.clone()), Agent::named("walker").unwrap()).path(from, to).length_m
}

fn area([west, south, east, north]: [f64; 4]) -> Value {
    json!({ "type": "Polygon", "coordinates": [[[west, south], [east, south], [east, north], [west, north], [west, south]]] })
}

#[test]
fn a_box_reads_alike_however_it_was_saved() {
    let clean = plan("min_x,min_y,min_z,max_x,max_y,max_z\n1,2,0,3.5,4,2\n").unwrap().obstacles;
    assert_eq!(clean, [crate::floorplan::Obstacle::spanning(at(1, 2, 0), at(3.5, 4, 2))]);
    for text in [
        "\u{feff}Station 4\r\n\r\nName;Max X;Max Y;Max Z;Min X;Min Y;Min Z\r\nDesk;3,5;4;2;1;2;0\r\n",
        "x_min (cm)\ty_min\tz_min\tx_max\ty_max\tz_max\n350\t4\t2\t1\t2\t0",
        "1 2 0 3.5 4 2",
        "[[1, 2, 0, 3.5, 4, 2]]",
        r#"[{"min": [1, 2, 0], "max": {"x": 3.5, "y": 4, "z": 2}}]"#,
        r#"{"Boxes": [{"minX": 1, "MIN_Y": "2", "min_z": 0, "max_x": 3.5, "max_y": 4, "max_z": 2, "colour": "red"}]}"#,
    ] {
        assert_eq!(plan(text).unwrap().obstacles, clean, "{text}");
    }
}

#[test]
fn a_broken_plan_names_its_line_or_feature() {
    let header = "min_x,min_y,min_z,max_x,max_y,max_z,kind\n0,0,0,1,1,1,\n";
    let room = |geometry: Value, level: &str| json!({ "features": [{}, { "properties": { "indoor": "room", "name": "Hall", "level": level }, "geometry": geometry }] });
    for (text, cause) in [
        (format!("{header}0,0,0,1,one,1,"), "line 3"),
        (format!("{header}0,0,0,1,NaN,1,"), "line 3"),
        (format!("{header}0,0,0,5,0,0,stairs"), "line 3: stairs"),
        ("min_x,min_y,min_z,max_x,max_y\n0,0,0,1,1".to_owned(), "max_z"),
        ("[[0, 0, 0, 1, 1, 1], [0, 0]]".to_owned(), "box 2"),
        ("{\n\"boxes\": [,]}".to_owned(), "line 2"),
        (room(area([0.0, 0.0, 5.0, 5.0]), "ground").to_string(), "feature 2 (Hall): its level"),
        (
            room(json!({ "type": "Polygon", "coordinates": [[[0, 0], [1, "x"], [1, 1]]] }), "0").to_string(),
            "feature 2 (Hall)",
        ),
        (r#"{"features": [{"properties": {"building": "yes"}}]}"#.to_owned(), "none of its 1 features"),
        ("P2 2 2 255 0 0 0 0".to_owned(), "needs a scale"),
    ] {
        let error = format!("{:#}", plan(&text).unwrap_err());
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn openstreetmap_rooms_doors_and_stairs_make_a_building_in_metres_or_degrees() {
    let point = |x: f64, y: f64| json!({ "type": "Point", "coordinates": [x, y] });
    let features = [
        (json!({ "indoor": "corridor", "level": "-1;0" }), area([0.0, 0.0, 20.0, 2.0])),
        (json!({ "indoor": "area", "stairs": "yes", "level": "-1-0" }), area([20.0, 0.0, 24.0, 2.0])),
        (json!({ "indoor": "room", "level": -1, "name": "Boiler" }), area([0.0, 2.0, 6.0, 8.0])),
        (json!({ "indoor": "room", "level": "-1", "name": "Vault" }), area([6.0, 2.0, 12.0, 8.0])),
        (json!({ "door": "hinged", "level": "-1" }), point(3.0, 2.0)),
        (json!({ "entrance": "main", "level": "0" }), point(0.0, 1.0)),
    ];
    let metres = json!({ "features": features.map(|(properties, geometry)| json!({ "properties": properties, "geometry": geometry })) });
    fn to_degrees(value: &mut Value) {
        match value.as_array_mut().map(Vec::as_mut_slice) {
            Some([Value::Number(x), Value::Number(y)]) => {
                *value = json!([5.0 + x.as_f64().unwrap() / 55_597.5, 60.0 + y.as_f64().unwrap() / 111_195.0])
            }
            Some(list) => list.iter_mut().for_each(to_degrees),
            None => value.as_object_mut().into_iter().flat_map(|object| object.values_mut()).for_each(to_degrees),
        }
    }
    let mut degrees = metres.clone();
    to_degrees(&mut degrees);
    for plan in [metres, degrees].map(|json| plan(json.to_string()).unwrap()) {
        assert_eq!((&plan.levels[..], plan.connectors[0].kind), (&[-3.2, 0.0][..], Link::Stairs));
        assert!(plan.exits.len() == 1 && plan.exits[0].position.distance(at(-2, 1, 0)) < 0.01, "{:?}", plan.exits);
        assert!(
            plan.notes.iter().any(|note| note.contains("no door") && note.ends_with("(1): Vault.")),
            "{:?}",
            plan.notes
        );
        let out_m = length_m(&plan, at(3, 5, -3.2), at(-2, 1, 0)).unwrap();
        assert!((48.0..53.0).contains(&out_m), "{out_m}");
        assert_eq!([at(9, 5, -3.2), at(10, -5, -3.2)].map(|to| length_m(&plan, at(3, 5, -3.2), to)), [None; 2]);
    }
}

#[test]
fn an_image_with_no_width_is_refused() {
    let error = parse(b"P2 0 2 255 ", "map", &Hints { scale: Some(0.1), ..Hints::default() }).unwrap_err();
    assert_eq!(error.to_string(), "the image has no pixels");
}

#[test]
fn imdf_units_are_joined_by_their_openings() {
    let feature = |kind: &str, properties: Value, geometry: Value| json!({ "id": "L", "feature_type": kind, "properties": properties, "geometry": geometry });
    let unit = |category: &str, bounds| {
        feature("unit", json!({ "category": category, "level_id": "L", "name": { "en": "Unit" } }), area(bounds))
    };
    let opening = json!({ "type": "LineString", "coordinates": [[5, 8], [5, 9]] });
    let features = [
        feature("level", json!({ "ordinal": 2 }), area([0.0, 0.0, 10.0, 10.0])),
        unit("office", [0.0, 0.0, 5.0, 10.0]),
        unit("walkway", [5.0, 0.0, 10.0, 10.0]),
        feature("opening", json!({ "category": "pedestrian", "level_id": "L" }), opening),
    ];
    let through_m =
        length_m(&plan(json!({ "features": features }).to_string()).unwrap(), at(4, 1, 6.4), at(6, 1, 6.4)).unwrap();
    assert!((15.0..15.7).contains(&through_m), "{through_m}");
}

#[test]
fn a_ros_map_has_a_slanting_wall_of_few_pieces_and_no_way_through_the_unknown() {
    // Ten metres square: a diagonal wall from the south-west corner that stops 2 m short, and unknown ground to the east.
    let pixel = |(row, x): (i32, i32)| {
        if x >= 95 {
            205
        } else if (99 - row - x).abs() <= 1 && x < 75 {
            0
        } else {
            254
        }
    };
    let pixels = (0..100).flat_map(|row| (0..100).map(move |x| (row, x))).map(pixel);
    let image: Vec<u8> = b"P5\n100 100\n255\n".iter().copied().chain(pixels).collect();
    let yaml =
        Some("image: map.pgm\nresolution: 0.1\norigin: [100, 200.0, 0]\nnegate: 0\nfree_thresh: 0.196".to_owned());
    let plan = parse(&image, "map", &Hints { yaml, ..Hints::default() }).unwrap();
    assert!(plan.obstacles.len() < 16, "{}", plan.obstacles.len());
    let round_m = length_m(&plan, at(101, 203, 0), at(103, 201, 0)).unwrap();
    assert!((16.0..18.0).contains(&round_m), "{round_m}");
    assert_eq!(length_m(&plan, at(101, 203, 0), at(112, 205, 0)), None);
}
