//! A server and its devices, each a process of its own.

use serde_json::json;

use crate::program::{Desk, SERVE, csv, is_about, until, walk};

#[test]
fn a_fed_walk_and_an_evacuation_give_each_suit_its_own_way_out() {
    let desk = Desk::new();
    let ana = walk(&[[5.0, 5.0, 0.0], [25.0, 5.0, 0.0]]);
    let ben = walk(&[[5.0, 60.0, 0.0], [-25.0, 60.0, 0.0]]);
    desk.write("walk.csv", &csv(&[("ana", ana), ("ben", ben)]));
    let _server = desk.serve("--exit Front=5,5,0 --exit Back=5,60,0");
    let (mut anas_suit, bens_suit) = (desk.suit("ana", ""), desk.suit("ben", ""));
    let _feed = desk.start("feed walk.csv --speed 1000 --hold 600");

    let ana = until(|| desk.responder("ana"), |ana| is_about(&ana["route"]["length_m"], 20.0, 1.5));
    assert!(is_about(&ana["position"][0], 25.0, 1.5) && is_about(&ana["position"][1], 5.0, 0.5), "{ana}");
    assert_eq!(ana["route"]["exit"], "Front");
    anas_suit.prints(|line| line["cue"] == "quiet" && line["offline"] == false);

    assert_eq!(desk.json("order evacuate --all")["id"], 1);
    for (suit, cue, bearing, left_m) in [(&anas_suit, "left", -90.0, 20.0), (&bens_suit, "right", 90.0, 30.0)] {
        let line = suit.prints(|line| line["cue"] == cue && is_about(&line["left_m"], left_m, 1.5));
        assert!(is_about(&line["bearing"], bearing, 10.0), "{line}");
        assert_eq!(line["zones"][0]["zone"], format!("shoulder_{cue}"));
    }
    anas_suit.type_line("ack");
    let stages = json!({ "ana": "acknowledged", "ben": "received" });
    until(|| desk.json("status"), |status| status["orders"][0]["stages"] == stages);
    let board = desk.run("status");
    assert!(board.lines().any(|line| line.starts_with("ben") && line.contains("Back")), "{board}");

    desk.run("order cancel --responder ben");
    bens_suit.prints(|line| line["cue"] == "quiet");
}

#[test]
fn a_suit_says_no_guidance_when_the_server_dies() {
    let desk = Desk::new();
    desk.write("walk.csv", &csv(&[("ana", walk(&[[5.0, 5.0, 0.0], [5.0, 25.0, 0.0]]))]));
    let server = desk.serve("");
    let (suit, _feed) = (desk.suit("ana", "--way-out"), desk.start("feed walk.csv --speed 1000 --hold 600"));
    suit.prints(|line| line["cue"] == "turn_around");
    drop(server);
    let line = suit.prints(|line| line["cue"] == "no_guidance" && line["offline"] == true);
    assert!(line.get("bearing").is_none(), "{line}");
    desk.fails("status", "no server is running");
}

#[test]
fn a_revoked_suit_ends_and_says_why() {
    let desk = Desk::new();
    let server = desk.serve("");
    let code = desk.run("enroll ana --data-dir hoseline-data");
    let mut suit = desk.start(&format!("suit --json --join {code}"));
    suit.prints(|line| line["offline"] == false);
    desk.run("revoke ana");
    assert_eq!(suit.end(), Some(1));
    assert!(suit.stderr().contains("revoked"), "{}", suit.stderr());
    let secret = code.trim().rsplit('/').next().unwrap();
    assert!(!server.stderr().contains(secret) && !suit.stderr().contains(secret));
}

#[test]
fn a_running_server_refuses_a_twin_and_an_order_for_a_stranger() {
    let desk = Desk::new();
    let _server = desk.serve("");
    desk.fails(SERVE, "already running");
    desk.fails("order evacuate --responder zed", "zed");
    assert_eq!(desk.json("status")["orders"], json!([]));
}
