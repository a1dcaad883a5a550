//! No command needs a secret on its command line.

use crate::program::{Desk, csv, until, walk};

#[test]
fn a_suit_and_a_bridge_join_by_a_file_as_powershell_saves_it() {
    let desk = Desk::new();
    let _server = desk.serve("");
    let text = format!("\u{feff}{}\r\n", desk.run("enroll ana").trim());
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(desk.path("ana.code"), bytes).unwrap();
    let _suit = desk.start("suit --json --join-file ana.code");
    let _bridge = desk.start("bridge stdin --join-file ana.code");
    until(|| desk.responder("ana"), |ana| ana["online"]["suit"] == true && ana["online"]["tracker"] == true);
}

#[test]
fn feed_takes_its_codes_from_files_in_order() {
    let desk = Desk::new();
    let _server = desk.serve("");
    let north = |x, metres| walk(&[[x, 0.0, 0.0], [x, metres, 0.0]]);
    desk.write("walk.csv", &csv(&[("a", north(0.0, 1.0)), ("b", north(20.0, 2.0)), ("c", north(40.0, 3.0))]));
    desk.write("two.codes", &(desk.run("enroll ana") + &desk.run("enroll ben")));
    desk.write("cy.code", &desk.run("enroll cy"));
    desk.fails("feed walk.csv --join-file two.codes", "3, and not 2");
    desk.run("feed walk.csv --speed 1000 --join-file two.codes --join-file cy.code");
    for (name, fixes) in [("ana", 5), ("ben", 9), ("cy", 13)] {
        until(|| desk.responder(name), |one| one["fixes"]["accepted"] == fixes);
    }
}

#[cfg(unix)]
#[test]
fn the_environment_gives_codes_and_a_file_outranks_it() {
    let desk = Desk::new();
    let _server = desk.serve("");
    desk.write("walk.csv", &csv(&[("a", walk(&[[0.0; 3], [0.0, 1.0, 0.0]]))]));
    for name in ["ana", "ben", "cy"] {
        desk.write(&format!("{name}.code"), &desk.run(&format!("enroll {name}")));
    }
    let before = "export HOSELINE_JOIN=\"$(cat ana.code)\" HOSELINE_FEED_JOIN=\"$(cat cy.code)\"";
    let _running = ["suit --json", "suit --json --join-file ben.code", "feed walk.csv --speed 1000"]
        .map(|line| desk.start_in_shell(before, line, ""));
    for name in ["ana", "ben"] {
        until(|| desk.responder(name), |one| one["online"]["suit"] == true);
    }
    until(|| desk.responder("cy"), |cy| cy["fixes"]["accepted"] == 5);
}

#[test]
fn a_missing_secret_is_asked_for_and_a_misplaced_one_is_not_echoed() {
    let desk = Desk::new();
    desk.write("empty.code", "\n");
    desk.write("game.code", &desk.run("enroll game --gateway"));
    for (line, cause) in [
        ("suit", "--join-file FILE, or set HOSELINE_JOIN"),
        ("bridge minecraft-mod --join-file missing.code", "missing.code"),
        ("bridge stdin --join-file empty.code", "empty.code is empty"),
        ("bridge minecraft-rcon --join-file game.code", "--password-file FILE, or set HOSELINE_RCON_PASSWORD"),
        ("suit --join-file hoseline://127.0.0.1:1/pin/VerySecret", "takes a file's name"),
        ("suit --join-file game.code --join VerySecret", "cannot be used with"),
    ] {
        assert!(!desk.fails(line, cause).contains("VerySecret"), "{line}");
    }
}
