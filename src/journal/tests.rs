use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::*;
use crate::geometry::{Polyline, Vec3};
use crate::guidance::Report;
use crate::incident::{Fact, OrderKind, Request};
use crate::tracking::{Heading, HeadingOf, Pose};

const ANA: ResponderId = ResponderId(0);

fn write(path: &Path, entries: impl IntoIterator<Item = (f64, Entry)>) {
    let journal = Journal::start(path.to_owned(), Cover::new(7, false));
    journal.record(0.0, Entry::Event(Box::new(Event::Joined { name: "ana".to_owned() })));
    entries.into_iter().for_each(|(at_s, entry)| journal.record(at_s, entry));
    actix::System::new().block_on(journal.end());
    assert_eq!(journal.trouble(), None);
}

fn north(metres: f64) -> Vec3 {
    Vec3::new(3.0, metres, 0.0)
}

fn route_from(metres: f64) -> Arc<Route> {
    Arc::new(Route {
        to: "Front".to_owned(),
        ..Route::bare(Polyline::new(vec![north(metres), north(0.0)]).unwrap(), 0.1)
    })
}

fn sighted(at_s: f64, position: Vec3, cue: Cue) -> (f64, Entry) {
    let (error, heading) = Default::default();
    let pose = Some(Pose { seq: 0, at_s, interval_s: 0.25, position, error, heading, speed_mps: 0.0, stretch: 0 });
    let (left, (ahead, profile)) = (Some((position.y, position.y)), Default::default());
    let report = Report {
        pose,
        signal: cue.into(),
        routing: Ok(route_from(20.0)),
        left,
        pace_mps: 1.0,
        setbacks: 0,
        ahead,
        profile,
    };
    (at_s, Entry::Sighting(ANA, Box::new(Sighting { report, counts: Default::default(), still_s: 0.0 })))
}

#[test]
fn fixes_come_back_as_they_were_sent_even_the_impossible() {
    let (dir, heading) = (tempfile::tempdir().unwrap(), Some(Heading { deg: 271.5, of: HeadingOf::Head }));
    let sent = [
        (Fix { seq: 0, t_s: 1.7e9 + 0.001, position: north(0.1), heading, accuracy_m: Some(0.3) }, Some(u64::MAX)),
        (
            Fix {
                seq: u64::MAX,
                t_s: f64::NAN,
                position: [f64::NAN, f64::INFINITY, 1e30].into(),
                heading: None,
                accuracy_m: None,
            },
            None,
        ),
    ];
    write(&dir.path().join("i"), sent.map(|(fix, boot)| (1.0, Entry::Fix { who: ANA, fix, boot })));
    let mut read = Vec::new();
    let keep = |_, _, fix, boot| {
        read.push((fix, boot));
        Ok(())
    };
    Recording::open(&dir.path().join("i")).unwrap().each_fix(keep).unwrap();
    assert_eq!(format!("{read:?}"), format!("{sent:?}"));
    assert_eq!(std::fs::read_dir(dir.path()).unwrap().count(), 1, "an ended record is one file");
}

#[test]
fn a_replay_shows_each_moment_whichever_way_it_is_scrubbed() {
    let dir = tempfile::tempdir().unwrap();
    let fix = |seq: u64| {
        let (t_s, boot) = (seq as f64 / 4.0, (seq == 0).then_some(1));
        (
            t_s,
            Entry::Fix {
                who: ANA,
                fix: Fix { seq, t_s, position: north(t_s), heading: None, accuracy_m: Some(0.01) },
                boot,
            },
        )
    };
    let mayday = Event::Personal { who: ANA, fact: Fact::Requested { what: Request::Mayday } };
    let cleared =
        Event::Ordered { by: "chief".to_owned(), order: OrderKind::ClearMayday { responder: "ana".to_owned() } };
    let others = [
        (0.0, Entry::Route(ANA, route_from(20.0))),
        (8.0, Entry::Event(mayday.into())),
        (15.0, Entry::Event(cleared.into())),
    ];
    let sightings = (0..=20).map(|second| sighted(second.into(), north(second.into()), Cue::Quiet));
    write(&dir.path().join("i"), (0..=80).map(fix).chain(others).chain(sightings));

    let mut replay = Replay::new(Recording::open(&dir.path().join("i")).unwrap()).unwrap();
    assert_eq!((replay.info().number, replay.moment(None), replay.moment(Some(-5.0))), (7, 20.0, 0.0));
    for (at_s, mayday) in [(20.0, false), (10.5, true), (3.0, false), (14.0, true)] {
        let ana = json!(replay.incident(at_s).unwrap().detail("ana", at_s).unwrap());
        assert_eq!((&ana["mayday"], &ana["position"]), (&json!(mayday), &json!(north(f64::floor(at_s)))), "at {at_s}");
        assert_eq!(ana["waypoints"], json!([north(f64::floor(at_s)), north(0.0)]));
        let drawn_to_m = replay.trails(0, at_s).segments.last().map_or(0.0, |segment| segment[4]);
        assert!((at_s - 4.0..=at_s).contains(&drawn_to_m), "at {at_s}: {drawn_to_m}");
    }
}

#[test]
fn figures_count_the_way_out_and_one_wrong_turn() {
    let dir = tempfile::tempdir().unwrap();
    let aside = |metres| north(10.0) + Vec3::new(metres, 0.0, 0.0);
    let going_in = (0..20).map(|metres| (north(metres.into()), Cue::Quiet));
    let leaving = |from: i32, to: i32| (to..=from).rev().map(|metres| (north(metres.into()), Cue::Forward));
    let astray = [(2.0, Cue::Left), (4.0, Cue::TurnAround), (4.0, Cue::TurnAround), (2.0, Cue::Forward)];
    let walk = (going_in.chain([(north(20.0), Cue::TurnAround)]).chain(leaving(19, 10)))
        .chain(astray.map(|(metres, cue)| (aside(metres), cue)))
        .chain(leaving(10, 1))
        .chain([(north(0.0), Cue::Arrived); 5]);
    let sightings = (0..).zip(walk).map(|(second, (position, cue))| sighted(f64::from(second), position, cue));
    write(&dir.path().join("i"), [(0.0, Entry::Route(ANA, route_from(20.0)))].into_iter().chain(sightings));
    let expected = Figures {
        responder: "ana".to_owned(),
        guided_at_s: Some(20.0),
        time_out_s: Some(25.0),
        distance_out_m: 28.0,
        wrong_turns: 1,
        off_route_s: 4.0,
        distance_m: 48.0,
    };
    assert_eq!(figures(&Recording::open(&dir.path().join("i")).unwrap()).unwrap(), [expected]);
}

#[test]
fn a_file_that_is_newer_or_no_incident_is_refused_by_name() {
    let dir = tempfile::tempdir().unwrap();
    let [newer, other, text] = ["newer", "other", "text"].map(|name| dir.path().join(name));
    write(&newer, []);
    rusqlite::Connection::open(&newer).unwrap().pragma_update(None, "user_version", 99).unwrap();
    rusqlite::Connection::open(&other).unwrap().execute_batch("CREATE TABLE t (n)").unwrap();
    std::fs::write(&text, "responder,t,x,y,z\n".repeat(20)).unwrap();
    for (path, cause) in [(newer, "format 99"), (other, "not a Hoseline incident"), (text, "not a database")] {
        let error = format!("{:#}", Recording::open(&path).err().unwrap());
        assert!(error.contains(cause) && error.contains(path.to_str().unwrap()), "{error}");
    }
}

#[test]
fn what_a_failing_disk_could_not_take_is_written_once_it_can() {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("incidents"), "a file where the directory should be").unwrap();
    let journal = Journal::start(path_of(dir.path(), 1), Cover::new(1, false));
    journal.record(0.0, Entry::Event(Box::new(Event::Joined { name: "ana".to_owned() })));
    actix::System::new().block_on(async {
        assert!(!journal.sync().await);
        std::fs::remove_file(dir.path().join("incidents")).unwrap();
        journal.end().await;
    });
    assert_eq!(Recording::open(&path_of(dir.path(), 1)).unwrap().names(), ["ana"]);
}
