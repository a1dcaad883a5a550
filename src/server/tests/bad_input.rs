//! Devices that are broken, or newer than the server.

use serde_json::json;

use super::devices::{Bare, DOOR, Wearer, fix, inside, is_at};
use super::rig::{until, with_server};
use crate::client::{Cue, Request};
use crate::wire::{Closing, Downlink, MOST_UPLINK_BYTES, encode, frame};

#[test]
fn a_malformed_or_oversized_message_closes_only_its_own_connection() {
    with_server(async |rig| {
        let mut ana = Wearer::gone_in(&rig.enroll("ana")).await;
        let (code, mut bystander) = (rig.enroll("ben"), Bare::join(&rig.enroll("cy"), &["suit"]).await);
        for (bytes, closing) in [
            (vec![0, 0, 0, 0], Closing::Malformed),
            (vec![0, 0, 0, 2, 0x81, 0xc1], Closing::Malformed),
            (frame(&json!({ "type": "trail", "id": 1, "fixes": "none" })), Closing::Malformed),
            ((MOST_UPLINK_BYTES as u32 + 1).to_be_bytes().to_vec(), Closing::TooLarge),
            (u32::MAX.to_be_bytes().to_vec(), Closing::TooLarge),
        ] {
            for mut ben in [Bare::dial(&code).await, Bare::join(&code, &["tracker"]).await] {
                ben.write(&bytes).await;
                assert_eq!(ben.closed().await.closing, closing, "{bytes:?}");
            }
        }
        bystander.is_served().await;
        ana.client.request(Request::WayOut);
        ana.feels(Cue::TurnAround).await;
    });
}

#[test]
fn a_message_of_exactly_the_limit_is_read() {
    with_server(async |rig| {
        let padded = |bytes| json!({ "type": "request", "id": 1, "what": "stop", "pad": "x".repeat(bytes) });
        let message = padded(1000 + MOST_UPLINK_BYTES - encode(&padded(1000)).len());
        assert_eq!(encode(&message).len(), MOST_UPLINK_BYTES);
        let mut ana = Bare::join(&rig.enroll("ana"), &["suit"]).await;
        ana.say(&message).await;
        assert_eq!(ana.answer().await, Downlink::Ack { id: 1 });
    });
}

#[test]
fn a_bad_datagram_is_dropped_and_the_next_fix_counts() {
    with_server(async |rig| {
        let ana = Bare::join(&rig.enroll("ana"), &["tracker"]).await;
        let look = async || {
            ana.connection.send_datagram(vec![0x81, 0xc1].into()).unwrap();
            ana.send_datagram(&json!({ "type": "fix", "seq": "one" }));
            ana.send_datagram(&json!({ "type": "weather" }));
            ana.send_datagram(&json!({ "type": "fix", "seq": 0, "t": 0, "pos": [1e30, 0, 0] }));
            ana.send_datagram(&fix(1, DOOR));
            rig.find("ana").await.unwrap()
        };
        until(look, |ana| is_at(ana, DOOR) && ana.fixes.rejected > 0).await;
    });
}

#[test]
fn a_fix_that_cannot_be_read_is_counted() {
    with_server(async |rig| {
        let ana = Bare::join(&rig.enroll("ana"), &["tracker"]).await;
        let look = async || {
            ana.send_datagram(&json!({ "type": "fix", "seq": "one" }));
            rig.find("ana").await.unwrap().fixes
        };
        assert_eq!(until(look, |fixes| fixes.rejected > 0).await.accepted, 0);
    });
}

#[test]
fn a_newer_device_is_served_as_far_as_it_is_understood_and_told_what_was_not() {
    with_server(async |rig| {
        let mut ana = Bare::join(&rig.enroll("ana"), &["camera", "tracker"]).await;
        ana.say(&json!({ "type": "weather", "wind": 3 })).await;
        ana.say(&json!({ "type": "weather", "id": 1 })).await;
        assert!(matches!(ana.answer().await, Downlink::Refused { id: 1, .. }));
        ana.say(&json!({ "type": "request", "id": 2, "what": "sandwich" })).await;
        assert!(matches!(ana.answer().await, Downlink::Refused { id: 2, .. }));

        let fix = json!({ "seq": 0, "t": 0, "pos": inside(3.0), "heading": 90, "heading_of": "hand", "air": 210 });
        ana.say(&json!({ "type": "trail", "id": 3, "fixes": [fix] })).await;
        assert_eq!(ana.answer().await, Downlink::Ack { id: 3 });
        let shown = rig.shows("ana", |ana| is_at(ana, inside(3.0))).await;
        assert_eq!((shown.heading, shown.online.tracker, shown.online.suit), (None, true, false));
    });
}
