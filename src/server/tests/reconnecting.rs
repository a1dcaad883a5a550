//! A responder outlives their connections.

use super::devices::{Bare, DOOR, Wearer, client, fix, has_route_of, hello, inside, is_at};
use super::relay::{Air, by_radio};
use super::rig::{soon, until, with_server};
use crate::client::{Cue, ErrorKind, Request, Role, Vec3};
use crate::wire::Closing;

#[test]
fn fifty_connections_are_one_person_who_stays_online_when_the_oldest_goes_last() {
    with_server(async |rig| {
        let (code, mut older) = (rig.enroll("ana"), Vec::new());
        for _ in 0..49 {
            older.push(Bare::join(&code, &["tracker", "suit"]).await);
        }
        let mut ana = Wearer::gone_in(&code).await;
        while let Some(device) = older.pop() {
            assert_eq!(device.closed().await.closing, Closing::Replaced);
        }
        ana.client.request(Request::WayOut);
        ana.feels(Cue::TurnAround).await;
        let responders = rig.status().await.responders;
        assert!(matches!(&responders[..], [ana] if ana.online.tracker && ana.online.suit), "{responders:?}");
    });
}

#[test]
fn a_replaced_client_gives_way_instead_of_fighting_back() {
    with_server(async |rig| {
        let code = rig.enroll("ana");
        let old = client(&code, &[Role::Suit]).await;
        let mut new = Bare::join(&code, &["suit"]).await;
        let ended = until(async || old.connected().await, Result::is_err).await;
        assert!(matches!(ended, Err(ref error) if error.kind() == ErrorKind::Replaced), "{ended:?}");
        new.is_served().await;
    });
}

#[test]
fn someone_who_falls_silent_goes_offline_where_they_were_and_comes_back_with_their_trail() {
    with_server(async |rig| {
        let (code, air) = by_radio(rig.enroll("ana")).await;
        let mut ana = Wearer::gone_in(&code).await;
        ana.client.request(Request::WayOut);
        ana.feels(Cue::TurnAround).await;

        air.set(Air::DEAD);
        let lost = rig.shows("ana", |ana| !ana.online.tracker && !ana.online.suit).await;
        assert!(is_at(&lost, inside(20.0)) && lost.position_age_s.unwrap() > 1.0, "{lost:?}");
        until(async || ana.client.trouble(), Option::is_some).await;
        assert_eq!(ana.client.playing().cue, Cue::NoGuidance);

        // Round a corner, so that a straight line across the gap would be too short.
        for corner in [inside(30.0), inside(30.0) + Vec3::new(15.0, 0.0, 0.0)] {
            for reading in ana.steps_to(corner) {
                ana.client.report(reading);
            }
        }
        air.set(Air::default());
        ana.is_shown(rig, |ana| has_route_of(ana, 45.0)).await;
        ana.feels(Cue::Left).await;
    });
}

#[test]
fn the_source_port_may_change_before_or_after_the_hello() {
    with_server(async |rig| {
        let code = rig.enroll("ana");
        let move_port = |bare: &Bare| bare.endpoint.rebind(std::net::UdpSocket::bind("127.0.0.1:0").unwrap()).unwrap();
        let mut ana = Bare::dial(&code).await;
        // QUIC allows no move until the server has confirmed the handshake.
        until(async || ana.connection.stats().frame_rx.handshake_done, |&frames| frames > 0).await;
        move_port(&ana);
        ana.say(&hello(&code, &["tracker"])).await;
        ana.is_served().await;
        move_port(&ana);
        ana.is_served().await;
        let look = async || {
            ana.send_datagram(&fix(0, DOOR));
            rig.status().await.responders
        };
        until(look, |all| matches!(&all[..], [ana] if ana.online.tracker && is_at(ana, DOOR))).await;
    });
}

#[test]
fn after_a_server_restart_the_client_brings_back_its_trail_and_its_request() {
    with_server(async |rig| {
        let mut ana = Wearer::gone_in(&rig.enroll("ana")).await;
        ana.client.request(Request::WayOut);
        ana.feels(Cue::TurnAround).await;

        rig.stop().await;
        until(async || ana.client.playing().cue, |&cue| cue == Cue::NoGuidance).await;
        for reading in ana.steps_to(inside(30.0)) {
            ana.client.report(reading);
        }
        rig.start_again().await;
        ana.is_shown(rig, |ana| has_route_of(ana, 30.0)).await;
        ana.feels(Cue::TurnAround).await;
    });
}

#[test]
fn a_device_that_restarts_inside_makes_no_new_exit() {
    with_server(async |rig| {
        let code = rig.enroll("ana");
        let mut ana = Wearer::gone_in(&code).await;
        let before = ana.is_shown(rig, |ana| has_route_of(ana, 20.0)).await;
        soon(ana.client.close()).await;

        let mut ana = Wearer::new(client(&code, &[Role::Tracker]).await, inside(20.0));
        ana.walk_to(inside(30.0)).await;
        let after = ana.is_shown(rig, |ana| has_route_of(ana, 30.0)).await;
        assert_eq!(after.route.unwrap().exit, before.route.unwrap().exit);
    });
}
