//! When cues go out.

use super::*;
use crate::planning::NoRoute;

fn cue(guide: &mut Guide, now_s: f64) -> Option<Cue> {
    guide.poll(now_s).map(|signal| signal.cue)
}

#[test]
fn the_papers_cue_is_repeated_every_half_second() {
    let mut guide = Wearer::northbound(Vocabulary::Paper).guide;
    let is_sent = |&ms: &u32| {
        let now_s = f64::from(ms) / 1e3;
        guide.set_pose(pose(Vec3::ZERO, now_s, now_s));
        guide.poll(now_s).is_some()
    };
    assert_eq!((0..=2000).step_by(10).filter(is_sent).collect::<Vec<_>>(), [0, 500, 1000, 1500, 2000]);
}

#[test]
fn a_changed_cue_goes_out_at_once() {
    for vocabulary in [Vocabulary::Eight, Vocabulary::Paper] {
        let mut guide = Wearer::northbound(vocabulary).guide;
        assert_eq!([cue(&mut guide, 0.0), cue(&mut guide, 0.001)], [Some(Cue::Forward), None]);
        guide.set_pose(pose(Vec3::ZERO, 90.0, 0.002));
        assert_eq!(cue(&mut guide, 0.002), Some(Cue::Left));
        guide.set_route(Err(NoRoute::Broken));
        assert_eq!(cue(&mut guide, 0.003), Some(Cue::NoRoute));
    }
}

#[test]
fn the_suit_is_quiet_until_directed_and_again_afterwards() {
    let mut guide = Guide::default();
    guide.set_pose(pose(Vec3::ZERO, 0.0, 0.0));
    guide.set_route(route(&[Vec3::ZERO, at(0, 20, 0)]));
    assert_eq!(cue(&mut guide, 0.0), Some(Cue::Quiet));
    for (now_s, asked, expected) in [(0.1, true, Cue::Forward), (0.2, false, Cue::Quiet)] {
        guide.direct(directive(asked, None), now_s);
        assert_eq!(cue(&mut guide, now_s), Some(expected));
    }
}

#[test]
fn an_evacuation_is_announced_once_and_directions_follow() {
    let (mut wearer, mut cues) = (Wearer::northbound(Vocabulary::Eight), Vec::new());
    for _ in 0..10 {
        wearer.guide.direct(directive(false, Some(7)), wearer.now_s);
        cues.push(wearer.feel(Vec3::ZERO, 0.0).cue);
    }
    cues.dedup();
    assert_eq!(cues, [Cue::Evacuate, Cue::Forward]);
}

#[test]
fn without_fixes_the_suit_says_no_guidance_until_they_return() {
    let mut guide = Wearer::northbound(Vocabulary::Eight).guide;
    assert_eq!(cue(&mut guide, 1.0), Some(Cue::Forward));
    for now_s in 2..=30 {
        assert_eq!(guide.poll(now_s.into()), Some(Cue::NoGuidance.into()));
    }
    guide.set_pose(pose(Vec3::ZERO, 0.0, 30.1));
    assert_eq!(cue(&mut guide, 30.1), Some(Cue::Forward));
}

#[test]
fn a_fix_just_after_a_refresh_is_answered_at_once() {
    let mut guide = Wearer::northbound(Vocabulary::Eight).guide;
    assert!(guide.poll(0.0).is_some() && guide.poll(0.6).is_some());
    for (now_s, is_answered) in [(0.61, true), (0.62, false)] {
        guide.set_pose(pose(Vec3::ZERO, 0.0, now_s));
        assert_eq!(guide.poll(now_s).is_some(), is_answered);
    }
}
