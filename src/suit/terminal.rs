//! Draws a suit in the terminal.

use crate::client::{Playing, Side, Zone};

/// The suit as its wearer would see it in a mirror, so that their left is on the left in both views.
pub fn draw(playing: &Playing, elapsed_ms: u64) -> String {
    use Zone::*;
    let is_on = playing.pattern.is_on(elapsed_ms);
    let pad = |zone| match playing.pattern.zones.iter().find(|motor| motor.zone == zone) {
        None => " · ",
        Some(_) if !is_on => "░░░",
        Some(motor) if motor.intensity < 50 => "▒▒▒",
        Some(_) => "███",
    };
    let row = |name: &str, [a, b, c, d]: [Zone; 4]| {
        format!("  {name:9}  [{}|{}]     [{}|{}]\n", pad(a), pad(b), pad(c), pad(d))
    };
    [
        "               front         back\n              L     R       L     R\n".to_owned(),
        row("shoulders", [ShoulderLeft, ShoulderRight, ShoulderLeft, ShoulderRight]),
        row("upper", [ChestLeft, ChestRight, UpperBackLeft, UpperBackRight]),
        row("lower", [AbdomenLeft, AbdomenRight, LowerBackLeft, LowerBackRight]),
        format!("\n  {}\n", describe(playing)),
    ]
    .concat()
}

/// A cue in words.
pub fn describe(playing: &Playing) -> String {
    let mut words = playing.cue.to_string().replace('_', " ").to_uppercase();
    words.extend(playing.bearing_deg.map(|deg| format!(" {deg:+.0}°")));
    words.extend(playing.turn.map(|side| if side == Side::Left { ", then left" } else { ", then right" }));
    words.extend(playing.left_m.map(|metres| format!("   {metres:.0} m to go")));
    words.extend(playing.left_s.map(|seconds| format!(", {seconds:.0} s")));
    words.extend(playing.offline.then_some("   (out of contact)"));
    words.extend(playing.retracing.then_some(" (retracing your steps)"));
    words
}
