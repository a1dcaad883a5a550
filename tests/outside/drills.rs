//! `demo` and `simulate`.

use crate::program::Desk;

#[test]
fn the_headless_demo_gets_everyone_out() {
    let outcome = Desk::new().json("demo --headless");
    assert!(outcome["responders"].as_u64().unwrap() >= 8, "{outcome}");
    assert_eq!(outcome["out"], outcome["responders"]);
}

#[test]
fn a_seed_replays_exactly_and_another_differs() {
    let desk = Desk::new();
    let [first, again, other] = [3, 3, 4].map(|seed| desk.run(&format!("simulate burn-tower --seed {seed} --json")));
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn a_scenario_may_be_a_file() {
    let desk = Desk::new();
    desk.write("drill.toml", "building = \"house\"\nresponders = 3\nsensor = \"exact\"\n");
    let outcome = desk.json("simulate drill.toml");
    assert!(outcome["responders"] == 3 && outcome["out"] == 3 && outcome["last_out_s"].is_number(), "{outcome}");
}
