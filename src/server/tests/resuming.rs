//! An incident outlives its server, until the commander closes it.

use serde_json::json;

use super::devices::{DOOR, Wearer, has_route_of, inside, is_at};
use super::rig::{soon, until, with_server};
use crate::client::{Cue, Request, Vec3};
use crate::incident::{AlarmKind, Audience, OrderKind, Refusal};
use crate::journal;

#[test]
fn a_mayday_and_its_trail_outlast_the_device_and_the_server() {
    with_server(async |rig| {
        let mut ana = Wearer::gone_in(&rig.enroll("ana")).await;
        rig.order(OrderKind::Exit { name: "Front".to_owned(), at: DOOR }).await;
        rig.order(OrderKind::Crew { name: "E1".to_owned(), members: vec!["ana".to_owned()] }).await;
        ana.client.request(Request::Mayday);
        ana.feels(Cue::TurnAround).await;
        soon(ana.client.close()).await;
        let before = rig.status().await;

        rig.stop().await;
        rig.start_again().await;
        let ana = rig.shows("ana", |ana| has_route_of(ana, 20.0)).await;
        assert!(ana.mayday && is_at(&ana, inside(20.0)) && !ana.online.tracker, "{ana:?}");
        assert_eq!((ana.crew.as_deref(), ana.route.unwrap().exit.as_deref()), (Some("E1"), Some("Front")));
        let after = rig.status().await;
        assert_eq!((json!(after.orders), after.alarms[0].kind), (json!(before.orders), AlarmKind::Mayday));
        assert!(after.incident.number == 1 && after.elapsed_s >= before.elapsed_s, "{after:?}");
    });
}

#[test]
fn a_damaged_record_is_kept_the_commander_is_told_and_devices_bring_back_what_they_know() {
    with_server(async |rig| {
        let mut ana = Wearer::gone_in(&rig.enroll("ana")).await;
        ana.client.request(Request::Mayday);
        ana.feels(Cue::TurnAround).await;
        rig.stop().await;
        let (path, rubbish) = (journal::path_of(rig.dir.path(), 1), [0x5a; 5000]);
        std::fs::write(&path, rubbish).unwrap();

        rig.start_again().await;
        ana.is_shown(rig, |ana| ana.mayday && has_route_of(ana, 20.0)).await;
        let info = rig.status().await.incident;
        assert!(info.number == 2 && info.troubles[0].contains("Incident 1 could not be resumed"), "{info:?}");
        assert_eq!(std::fs::read(path).unwrap(), rubbish);
    });
}

#[test]
fn the_next_incident_keeps_devices_and_crews_but_no_trail_or_order() {
    with_server(async |rig| {
        let mut ana = Wearer::gone_in(&rig.enroll("ana")).await;
        rig.order(OrderKind::Crew { name: "E1".to_owned(), members: vec!["ana".to_owned()] }).await;
        rig.order(OrderKind::Evacuate { who: Audience::All }).await;
        ana.client.request(Request::Mayday);
        ana.feels(Cue::TurnAround).await;
        soon(ana.client.settled()).await.unwrap();
        let incidents = rig.server().incidents.clone();
        assert_eq!(
            incidents.next("chief", false, None).await,
            Err(Refusal::Unfinished("a mayday stands for ana".to_owned()))
        );
        ana.is_shown(rig, |ana| ana.inside_s.is_some()).await;
        incidents.next("chief", true, None).await.unwrap();

        ana.feels(Cue::Quiet).await;
        ana.walk_to(inside(20.0) + Vec3::new(8.0, 0.0, 0.0)).await;
        // Where she was at the close is 20 m inside, and must not become a way out.
        let is_stranded = |reason: &str| reason.contains("exit");
        let shown = ana.is_shown(rig, |ana| ana.no_route.as_deref().is_some_and(is_stranded)).await;
        assert!(!shown.mayday && shown.crew.as_deref() == Some("E1"), "{shown:?}");
        let closed = journal::Recording::open(&journal::path_of(rig.dir.path(), 1)).unwrap();
        assert!(closed.header.closed_s.is_some() && closed.names() == ["ana"]);

        rig.stop().await;
        rig.start_again().await;
        until(async || rig.status().await.incident.number, |&number| number == 2).await;
    });
}
