//! A standing order stands.

use super::*;

/// Ana is 40 m in, and Ben is a third of the way to her.
fn rescuing(is_evacuating: bool) -> Ground {
    let mut ground = Ground::with_ana_at(40.0);
    let ben = ground.join("ben", at(0.0, 0.2));
    ground.wait(2.0);
    if is_evacuating {
        ground.evacuate();
    }
    ground.order(json!({ "kind": "rescue", "who": { "responder": "ben" }, "to": { "responder": "ana" } }));
    ground.follow(ben, 20.0);
    assert_eq!(ground.shown(ben).state, State::Rescuing);
    ground
}

#[test]
fn a_rescue_that_is_cancelled_or_given_up_leaves_the_evacuation_beneath_it() {
    let mut ground = rescuing(true);
    ground.order(json!({ "kind": "cancel", "who": { "responder": "ben" } }));
    ground.assert_is_led_out(1, Vec3::ZERO);

    let mut ground = rescuing(true);
    ground.ask(1, Request::WayOut);
    ground.ask(1, Request::Stop);
    ground.assert_is_led_out(1, Vec3::ZERO);
}

#[test]
fn whoever_joins_a_crew_that_was_ordered_out_is_led_out() {
    let mut ground = Ground::with_exits(&[("Front", Vec3::ZERO)]);
    let party = ["ana", "ben"].map(|name| ground.join(name, Vec3::ZERO));
    ground.walk(&party, &[at(0.0, 15.0)]);
    ground.order(json!({ "kind": "crew", "name": "E1", "members": ["ana"] }));
    ground.order(json!({ "kind": "evacuate", "who": { "crew": "E1" } }));
    ground.order(json!({ "kind": "crew", "name": "E1", "members": ["ana", "ben"] }));
    ground.assert_is_led_out(party[1], Vec3::ZERO);
}

#[test]
fn the_commander_is_told_that_it_is_the_casualty_who_is_cut_off_and_nobody_gains_air_by_it() {
    let mut ground = rescuing(false);
    let spare_s = |ground: &Ground| [0, 1].map(|who| ground.shown(who).air.unwrap().spare_s);
    let before_s = spare_s(&ground);
    ground.block([-3.0, 28.0, 0.0], [3.0, 30.0, 2.0]);
    ground.wait(4.0);
    assert!(ground.shown(1).no_route.unwrap().contains("their own way out is open"));
    assert!(spare_s(&ground).iter().zip(before_s).all(|(&after_s, before_s)| after_s < before_s));
    ground.ask(1, Request::WayOut);
    ground.assert_is_led_out(1, Vec3::ZERO);
}

#[test]
fn a_second_roll_call_leaves_the_silent_person_s_alarm_until_they_answer() {
    let mut ground = Ground::with_ana_at(10.0);
    for _ in 0..2 {
        ground.order(json!({ "kind": "roll_call", "who": "all", "within_s": 10 }));
        assert_eq!(ground.alarms(0).is_empty(), ground.now_s() < 15.0);
        ground.wait(11.0);
        assert_eq!(ground.alarms(0), [AlarmKind::NoAnswer]);
    }
    ground.people[0].device.acknowledge();
    ground.wait(1.0);
    assert_eq!(ground.alarms(0), []);
}
