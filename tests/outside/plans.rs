//! `path`, and a floor plan in the closed loop.

use serde_json::json;

use crate::program::{Desk, is_about};

#[test]
fn a_path_goes_round_a_box_and_is_drawn_with_names_as_text() {
    let desk = Desk::new();
    desk.write("a&b.csv", "min_x,min_y,min_z,max_x,max_y,max_z\n4,-3,0,6,2,3\n");
    let path = desk.json("path a&b.csv --from 0,0,0 --to 10,0,0 --clearance 1 --svg plan.svg");
    assert_eq!(path["waypoints"], json!([[0.0, 0.0, 0.0], [3.0, 3.0, 0.0], [7.0, 3.0, 0.0], [10.0, 0.0, 0.0]]));
    assert!(is_about(&path["length_m"], 4.0 + 6.0 * 2_f64.sqrt(), 1e-4), "{path}");
    assert!(desk.read("plan.svg").contains("a&amp;b.csv") && desk.run("path a&b.csv").contains("1 obstacle;"));
    let none = desk.json("path a&b.csv --from 0,0,0 --to 5,0,0");
    assert_eq!(none, json!({ "length_m": null, "waypoints": [], "reason": "the goal is inside an obstacle" }));
    desk.fails("path a&b.csv --from 0,0,0 --to 1,1,0 --clearance -1", "clearance");
    desk.fails("serve --plan missing.csv", "missing.csv");
}

#[test]
fn a_plan_opens_a_nearer_exit_and_doors_that_prove_shut_keep_nobody_in() {
    let desk = Desk::new();
    let [with, without, shut] = ["", "--plan no", "--sensor exact --shut 1"]
        .map(|flags| desk.json(&format!("simulate far-door --seeds 2 {flags}")));
    assert!([&with, &without, &shut].iter().all(|batch| batch["share_out"] == 1.0), "{with} {without} {shut}");
    assert!(
        with["mean_last_out_s"].as_f64().unwrap() < 0.6 * without["mean_last_out_s"].as_f64().unwrap(),
        "{with} {without}"
    );
}
