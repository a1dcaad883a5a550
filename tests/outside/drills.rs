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

#[test]
fn a_batch_lists_runs_that_replay_alone() {
    let desk = Desk::new();
    let batch = desk.json("simulate varied --visibility good --guided no --seed 5 --seeds 3");
    assert!(batch["simulated"] == true && batch["walkers"] == 24 && batch["share_out"] == 1.0, "{batch}");
    let alone = desk.json("simulate varied --visibility good --guided no --seed 7");
    assert!(batch["runs"][2]["seed"] == 7 && batch["runs"][2]["last_out_s"] == alone["last_out_s"], "{batch}");
}

#[test]
fn the_conditions_are_compared_and_called_simulation() {
    let desk = Desk::new();
    desk.write("small.toml", "building = \"house\"\nresponders = 2\nrooms = 1\n");
    let table = desk.run("simulate small.toml --conditions --seeds 2");
    let rows = table.lines().skip(1).take(6).map(|row| row.split_whitespace().take(3).collect::<Vec<_>>().join(" "));
    let expected = ["good none 4", "low none 4", "good hoseline 4", "good paper 4", "low hoseline 4", "low paper 4"];
    assert!(rows.eq(expected) && table.contains("In simulation"), "{table}");
    let all = desk.json("simulate small.toml --conditions");
    let one = desk.json("simulate small.toml --method paper --seeds 1");
    assert!(all["simulated"] == true && all["conditions"][5] == one, "{all} {one}");
}

#[test]
fn impossible_batches_are_refused() {
    let desk = Desk::new();
    desk.fails("simulate --seeds 0", "--seeds");
    desk.fails(&format!("simulate --seed {} --seeds 2", u64::MAX), "largest seed");
    desk.fails("simulate --conditions --method paper", "--method");
    desk.fails("simulate --guided maybe", "yes or no");
}

#[test]
fn a_printed_scenario_runs_as_the_built_in_does() {
    let desk = Desk::new();
    desk.write("mine.toml", &desk.run("simulate collapse --print"));
    let [mine, built_in] = ["mine.toml", "collapse"]
        .map(|name| desk.json(&format!("simulate {name} --planner independent --ignore 0.2 --slow 0.2 --seeds 1")));
    assert_eq!(mine, built_in);
    assert!(mine["planner"] == "independent" && mine["out"] == 20, "{mine}");
    assert!(mine["mean_bound_ratio"].as_f64().unwrap() >= 1.0, "{mine}");
    desk.fails("simulate collapse --slow 1.5", "--slow");
    desk.fails("simulate collapse --planner clever", "independent");
}
