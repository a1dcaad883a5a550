//! Positions in, cues out.

use super::devices::{DOOR, Wearer, client, has_route_of, inside};
use super::rig::{soon, until, with_server};
use crate::client::{Cue, Request, Role};
use crate::incident::{Audience, OrderKind, Stage};

#[test]
fn the_suit_is_quiet_until_asked_and_after_a_stop() {
    with_server(async |rig| {
        let mut ana = Wearer::gone_in(&rig.enroll("ana")).await;
        assert_eq!(ana.is_shown(rig, |ana| has_route_of(ana, 20.0)).await.cue, Cue::Quiet);
        assert!(ana.feels(Cue::Quiet).await.pattern.zones.is_empty());
        ana.client.request(Request::WayOut);
        assert!(ana.feels(Cue::TurnAround).await.bearing_deg.unwrap().abs() > 160.0);
        ana.client.request(Request::Stop);
        ana.feels(Cue::Quiet).await;
    });
}

#[test]
fn an_evacuation_outranks_a_stop_and_ends_when_cancelled() {
    with_server(async |rig| {
        let mut ana = Wearer::gone_in(&rig.enroll("ana")).await;
        rig.order(OrderKind::Evacuate { who: Audience::All }).await;
        ana.client.request(Request::Stop);
        soon(ana.client.settled()).await.unwrap();
        ana.feels(Cue::TurnAround).await;
        rig.order(OrderKind::Cancel { who: Audience::All }).await;
        ana.feels(Cue::Quiet).await;
    });
}

#[test]
fn an_order_is_sent_then_received_then_acknowledged_then_carried_out() {
    with_server(async |rig| {
        let code = rig.enroll("ana");
        let mut ana = Wearer::new(client(&code, &[Role::Tracker]).await, DOOR);
        ana.walk_to(inside(20.0)).await;
        let stage = async || rig.status().await.orders[0].stages["ana"];
        rig.order(OrderKind::Evacuate { who: Audience::All }).await;
        ana.is_shown(rig, |ana| ana.cue == Cue::TurnAround).await;
        assert_eq!(stage().await, Stage::Sent);

        let suit = client(&code, &[Role::Suit]).await;
        until(&stage, |&stage| stage == Stage::Received).await;
        assert!(suit.awaits_acknowledgement());
        suit.acknowledge();
        until(&stage, |&stage| stage == Stage::Acknowledged).await;

        ana.heading_deg = 180.0;
        ana.walk_to(DOOR).await;
        ana.is_shown(rig, |ana| ana.cue == Cue::Arrived).await;
        assert_eq!(stage().await, Stage::Out);
    });
}

#[test]
fn a_tracker_and_a_suit_may_be_two_connections() {
    with_server(async |rig| {
        let suit = client(&rig.enroll("ana"), &[Role::Suit]).await;
        let mut ana = Wearer::new(client(&rig.enroll("ana"), &[Role::Tracker]).await, DOOR);
        ana.walk_to(inside(20.0)).await;
        suit.request(Request::WayOut);
        let look = async || {
            ana.stand();
            suit.playing().cue
        };
        until(look, |&cue| cue == Cue::TurnAround).await;
        assert_eq!(rig.status().await.responders.len(), 1);

        // With no fixes the server must not go on steering.
        ana.client.close().await;
        until(async || suit.playing(), |playing| playing.cue == Cue::NoGuidance && !playing.offline).await;
        rig.shows("ana", |ana| ana.online.suit && !ana.online.tracker).await;
    });
}

#[test]
fn cues_follow_the_wearers_turning_while_the_planner_is_frozen() {
    with_server(async |rig| {
        let mut ana = Wearer::gone_in(&rig.enroll("ana")).await;
        ana.client.request(Request::WayOut);
        ana.feels(Cue::TurnAround).await;

        let thaw = rig.freeze(crate::actors::Actors::planner_thread).await;
        let mut ben = Wearer::gone_in(&rig.enroll("ben")).await;
        for (heading_deg, cue) in [(90.0, Cue::Right), (180.0, Cue::Forward), (270.0, Cue::Left)] {
            ana.heading_deg = heading_deg;
            ana.feels(cue).await;
        }
        ana.heading_deg = 180.0;
        ana.walk_to(inside(10.0)).await;
        ana.is_shown(rig, |ana| has_route_of(ana, 10.0) && ana.cue == Cue::Forward).await;
        let shown = ben.is_shown(rig, |ben| ben.position.is_some()).await;
        assert!(shown.route.is_none(), "the planner was not frozen");

        drop(thaw);
        ben.is_shown(rig, |ben| has_route_of(ben, 20.0)).await;
    });
}
