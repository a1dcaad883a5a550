//! `compare` on recorded walks.

use serde_json::Value;

use crate::program::{Desk, csv, is_about, walk};

const ON_THE_PAPERS_GRAPH: [&str; 7] =
    ["jump-back", "dijkstra", "a-star", "weighted-a-star", "greedy", "ida-star", "rbfs"];

/// Ana walks 10 m straight. Far from her, Ben walks 3 m and turns for 2 m more.
fn desk_with_walk() -> Desk {
    let desk = Desk::new();
    let ana = walk(&[[0.0, 50.0, 0.0], [10.0, 50.0, 0.0]]);
    let ben = walk(&[[0.0, 0.0, 0.0], [3.0, 0.0, 0.0], [3.0, 2.0, 0.0]]);
    desk.write("walk.csv", &csv(&[("ana", ana), ("ben", ben)]));
    desk
}

fn row<'a>(comparison: &'a Value, name: &str) -> &'a Value {
    comparison["searches"].as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()
}

#[test]
fn every_search_finds_the_last_persons_way_out() {
    let comparison = desk_with_walk().json("compare walk.csv --radius 0.1");
    assert!(comparison["responder"] == "ben" && comparison["points"] == 62, "{comparison}");
    for row in ON_THE_PAPERS_GRAPH.map(|name| row(&comparison, name)) {
        assert!(row["result"] == "found" && is_about(&row["length_m"], 5.0, 0.001), "{row}");
        assert!(row["expansions"].as_u64() >= Some(20) && row["bytes"].as_u64() > Some(0), "{row}");
    }
    let builders = &comparison["builders"];
    assert!(builders[0]["name"] == "naive" && builders[0]["links"] == 60, "{builders}");
    assert!(builders[1]["name"] == "octree" && builders[1]["links"] == 60, "{builders}");
}

#[test]
fn the_lengths_are_those_of_route() {
    let desk = desk_with_walk();
    for (who, name) in ["ana", "ben"].into_iter().enumerate() {
        let comparison = desk.json(&format!("compare walk.csv --budget 1000 --responder {name}"));
        assert_eq!(row(&comparison, "a-star")["length_m"], desk.routes("walk.csv --method paper")[who]["length_m"]);
        assert_eq!(row(&comparison, "hoseline")["length_m"], desk.routes("walk.csv")[who]["length_m"]);
    }
}

#[test]
fn a_search_over_its_budget_says_so() {
    let (desk, line) = (desk_with_walk(), "compare walk.csv --responder ana --budget 2");
    let (comparison, text) = (desk.json(line), desk.run(line));
    for name in ON_THE_PAPERS_GRAPH {
        let row = row(&comparison, name);
        assert!(row["result"] == "over_budget" && row["length_m"].is_null() && row["expansions"] == 2, "{row}");
        assert!(text.lines().any(|line| line.starts_with(name) && line.contains("over budget")), "{text}");
    }
}

#[test]
fn the_default_budget_shrinks_where_points_crowd() {
    let desk = desk_with_walk();
    desk.write("still.csv", &csv(&[("ana", vec![[0.0; 3]; 1000])]));
    let budget = |file: &str| desk.json(&format!("compare {file}"))["budget"].as_u64().unwrap();
    assert_eq!(budget("walk.csv --radius 0.1"), 1_000_000);
    assert!((1000..1_000_000).contains(&budget("still.csv")));
}

#[test]
fn the_naive_builder_is_skipped_on_a_very_long_walk() {
    let desk = Desk::new();
    desk.write("long.csv", &csv(&[("ana", walk(&[[0.0; 3], [12_500.0, 0.0, 0.0]]))]));
    let text = desk.run("compare long.csv --radius 0 --budget 1");
    assert!(text.lines().any(|line| line.starts_with("naive") && line.contains("skipped")), "{text}");
    assert!(text.lines().any(|line| line.starts_with("octree") && line.contains("50000")), "{text}");
}

#[test]
fn someone_who_cannot_be_routed_is_named() {
    let desk = desk_with_walk();
    desk.fails("compare walk.csv --responder cy", r#"called "cy"; it has "ana", "ben""#);
    desk.write("lost.csv", &csv(&[("ana", vec![[0.0; 3]]), ("ben", vec![[1e30; 3]])]));
    desk.fails("compare lost.csv", r#""ben" has no usable position"#);
}
