use crate::program::{Desk, is_about, until, walk};

#[test]
fn two_trackers_with_origins_of_their_own_meet_at_one_door() {
    let desk = Desk::new();
    let _server = desk.serve("--exit Front=50,50,0");
    // Both go 20 m east and 10 m north from the door. One prints TUM from a camera, and one CSV in centimetres.
    let ahead_and_left = || {
        (0..)
            .zip(walk(&[[0.0; 3], [20.0, 0.0, 0.0], [20.0, 10.0, 0.0]]))
            .map(|(n, [a, l, _])| (f64::from(n) / 4.0, a, l))
    };
    let tum: Vec<_> = ahead_and_left().map(|(t, ahead, left)| format!("{t} {} -1.4 {ahead} 0 0 0 1", -left)).collect();
    let rows =
        ahead_and_left().map(|(t, ahead, left)| format!("{t};{};{};0", 700.0 + 100.0 * left, 300.0 - 100.0 * ahead));
    let csv: Vec<_> = ["Time;X;Y;Z".to_owned()].into_iter().chain(rows).collect();
    for (name, flags, lines) in [("ana", "--axes edn --facing z", tum), ("ben", "--scale 0.01", csv)] {
        let code = desk.run(&format!("enroll {name}"));
        let mut bridge = desk.start(&format!("bridge stdin {flags} --entry 50,50,0 --entry-heading 90 --join {code}"));
        bridge.type_line(&[&lines[..40], &["garbage".to_owned()], &lines[40..]].concat().join("\r\n"));
        bridge.type_line(r#"{"request": "mayday"}"#);
        bridge.end_input();
        assert!(bridge.end() == Some(0) && bridge.stderr().contains("line 41 is skipped"), "{}", bridge.stderr());
        let one = until(|| desk.responder(name), |one| is_about(&one["route"]["length_m"], 30.0, 1.0));
        assert!(
            [70.0, 60.0, 0.0].iter().enumerate().all(|(axis, &at)| is_about(&one["position"][axis], at, 0.3)),
            "{one}"
        );
        assert!(one["mayday"] == true && one["fixes"]["accepted"] == 121, "{one}");
    }
}

#[test]
fn input_with_no_pose_is_an_error() {
    let desk = Desk::new();
    let mut bridge = desk.start(&format!("bridge stdin --join {}", desk.run("enroll ana")));
    bridge.type_line("hello");
    bridge.end_input();
    assert!(bridge.end() == Some(1) && bridge.stderr().contains("none of the 1 lines"), "{}", bridge.stderr());
    desk.fails("bridge stdin --join x --axes nne", "one letter of e or w");
}

#[test]
fn a_mayday_beside_a_lost_pose_arrives_and_the_pose_is_warned_of() {
    let desk = Desk::new();
    let _server = desk.serve("");
    let mut bridge = desk.start(&format!("bridge stdin --join {}", desk.run("enroll ana")));
    bridge.type_line(r#"{"pos": [NaN, NaN, NaN], "request": "mayday"}"#);
    until(|| desk.responder("ana"), |ana| ana["mayday"] == true);
    until(|| bridge.stderr(), |said| said.contains("line 1 is skipped but for its request"));
}

#[cfg(unix)]
#[test]
fn a_mayday_called_out_of_contact_outlasts_the_input_however_that_ends() {
    const MAYDAY: &str = r#"{"request": "mayday"}"#;
    let desk = Desk::new();
    let server = desk.serve("");
    let cases = [
        ("ana", "", "1 2 0", 0),
        ("ben", "", "no pose", 1),
        ("cy", "--entry 0,0,0 --entry-heading 0", "1 2 0", 1),
        ("quitter", "", "1 2 0", 0),
    ];
    let codes = cases.map(|(name, ..)| desk.run(&format!("enroll {name}")));
    server.signal("STOP");
    let mut bridges = Vec::new();
    for ((_, flags, line, _), code) in cases.iter().zip(codes) {
        let mut bridge = desk.start(&format!("bridge stdin {flags} --join {code}"));
        bridge.type_line(line);
        bridge.type_line(MAYDAY);
        bridge.end_input();
        until(|| bridge.stderr(), |said| said.contains("Staying until the server has it"));
        bridges.push(bridge);
    }
    // Longer than a trail is waited for.
    std::thread::sleep(std::time::Duration::from_secs(11));
    let mut quitter = bridges.pop().unwrap();
    quitter.signal("INT");
    assert!(quitter.end() == Some(0) && quitter.stderr().contains("MAYDAY: given up"), "{}", quitter.stderr());

    server.signal("CONT");
    for ((name, .., status), mut bridge) in cases.into_iter().zip(bridges) {
        assert_eq!(bridge.end(), Some(status), "{name}: {}", bridge.stderr());
        assert_eq!(desk.responder(name)["mayday"], true, "{name}");
    }
}

#[test]
fn a_suit_hears_a_mayday_after_a_garbled_line_and_at_the_end_of_its_input() {
    let desk = Desk::new();
    let _server = desk.serve("");
    let mut suit = desk.suit("ana", "");
    suit.type_bytes(b"\xff\xfe\nmayday");
    suit.end_input();
    until(|| desk.responder("ana"), |ana| ana["mayday"] == true);
}
