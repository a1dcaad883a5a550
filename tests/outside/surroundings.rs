//! What goes wrong round a server: its log, its working directory, other programs, and being stopped.

use std::fs;

use crate::program::{Desk, SERVE, csv, is_about, until, walk};

#[test]
fn every_command_finds_one_data_directory_wherever_it_is_started() {
    for has_local in [false, true] {
        let mut desk = Desk::new();
        for dir in ["home", "here", "there"].into_iter().chain(has_local.then_some("here/hoseline-data")) {
            fs::create_dir(desk.path(dir)).unwrap();
        }
        (desk.is_homed, desk.working_dir) = (true, "here");
        let server = desk.serve("");
        let pin = |desk: &Desk| desk.run("enroll ana --again").split('/').nth(3).unwrap().to_owned();
        let first = pin(&desk);
        desk.run("order street 90");
        desk.working_dir = "there";
        assert_eq!(pin(&desk), first);
        drop(server);
        let _server = desk.serve("");
        assert_eq!(desk.json("status")["alpha_deg"], 90.0);
        assert_eq!(desk.path("here/hoseline-data/hoseline.sqlite").exists(), has_local);
        assert!(!desk.path("there/hoseline-data").exists());
    }
}

#[test]
fn a_log_that_is_paused_closed_or_full_costs_only_its_lines() {
    let paused = ("mkfifo log; exec 3<>log", "2>log");
    let closed = ("mkfifo log; exec 3<>log 4>log 3<&-", "2>&4");
    let full = cfg!(target_os = "linux").then_some((":", "2>/dev/full"));
    for (before, redirection) in [paused, closed].into_iter().chain(full) {
        let desk = Desk::new();
        // At this level a pipe is full within the first handshake or two.
        let before = format!("export HOSELINE_LOG=trace; {before}");
        let mut server = desk.answering(desk.start_in_shell(&before, SERVE, redirection));
        desk.write("walk.csv", &csv(&[("ana", walk(&[[5.0, 5.0, 0.0], [5.0, 25.0, 0.0]]))]));
        let (mut suit, _feed) = (desk.suit("ana", ""), desk.start("feed walk.csv --speed 20 --hold 600"));
        suit.type_line("mayday");
        suit.prints(|line| line["cue"] == "turn_around" && is_about(&line["left_m"], 20.0, 1.5));
        assert_eq!(desk.responder("ana")["mayday"], true);
        server.signal("TERM");
        assert_eq!(server.end(), Some(0), "{redirection}");
    }
}

#[test]
fn a_reader_of_the_store_holds_up_neither_status_nor_a_device() {
    let desk = Desk::new();
    let (_server, code) = (desk.serve(""), desk.run("enroll ana"));
    let reader = rusqlite::Connection::open(desk.path("hoseline-data/hoseline.sqlite")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM codes").unwrap();
    let _suit = desk.start(&format!("suit --json --join {code}"));
    until(|| desk.responder("ana"), |ana| ana["online"]["suit"] == true);
}

#[test]
fn an_order_to_a_stalled_server_says_that_it_may_have_been_given() {
    let desk = Desk::new();
    let server = desk.serve("");
    server.signal("STOP");
    desk.fails("order evacuate --all", "MAY HAVE BEEN GIVEN");
    server.signal("CONT");
    until(|| desk.run("status"), |board| board.contains("down or asleep for 1"));
}
