//! Floor plans, recognised by their content: box lists in CSV or JSON, indoor GeoJSON, and images.

mod boxes;
mod geojson;
mod indoor;
mod picture;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, Result, ensure};
pub use boxes::obstacles_of;
use serde_json::Value;

use super::text;
use crate::floorplan::{Floorplan, MOST_OBSTACLES};
use crate::scene::Venue;

pub const MOST_BYTES: usize = 32 << 20;
const MOST_CONNECTORS: usize = 1_000;
const MOST_LEVELS: usize = 200;

/// What a file may leave unsaid.
#[derive(Clone, Debug, Default)]
pub struct Hints {
    /// Metres to a pixel.
    pub scale: Option<f64>,
    /// Metres from one numbered level to the next.
    pub storey_m: Option<f64>,
    /// The text of an image's ROS map description.
    pub yaml: Option<String>,
}

/// Reads a file, a ROS map's YAML with the image that it names, or a directory of IMDF files.
pub fn read(path: &Path, hints: Hints) -> Result<Floorplan> {
    let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
    let plan = || {
        if path.is_dir() {
            let files = ["level", "unit", "opening"].map(|kind| path.join(format!("{kind}.geojson")));
            let features = files.iter().filter(|file| file.exists()).map(|file| {
                let collection: Value =
                    serde_json::from_str(&super::read_text(file)?).with_context(|| file.display().to_string())?;
                Ok(collection["features"].as_array().cloned().unwrap_or_default())
            });
            let features = features.collect::<Result<Vec<_>>>()?.concat();
            ensure!(!features.is_empty(), "the directory has no level.geojson, unit.geojson or opening.geojson");
            return parse(serde_json::json!({ "features": features }).to_string().as_bytes(), &name, &hints);
        }
        if !path
            .extension()
            .is_some_and(|extension| ["yaml", "yml"].iter().any(|ours| extension.eq_ignore_ascii_case(ours)))
        {
            return parse(&text::load(path)?, &name, &hints);
        }
        let yaml = super::read_text(path)?;
        let image = path.with_file_name(picture::image_named_by(&yaml)?);
        parse(
            &text::load(&image).with_context(|| image.display().to_string())?,
            &name,
            &Hints { yaml: Some(yaml), ..hints },
        )
    };
    plan().with_context(|| path.display().to_string())
}

pub fn parse(bytes: &[u8], name: &str, hints: &Hints) -> Result<Floorplan> {
    ensure!(
        bytes.len() <= MOST_BYTES,
        "the plan is over {} MB; keep only the building that is needed",
        MOST_BYTES >> 20
    );
    let storey_m = hints.storey_m.unwrap_or(Venue::FIELD.storey_m);
    ensure!((2.0..=20.0).contains(&storey_m), "a storey must be from 2 to 20 m high");
    let mut plan = if picture::is_image(bytes) {
        picture::read(bytes, hints, storey_m)?
    } else {
        let text = text::decode(bytes)?;
        let is_json = text
            .trim_start()
            .strip_prefix('[')
            .map_or(text.trim_start().starts_with('{'), |rest| rest.trim_start().starts_with(['{', '[', ']']));
        match is_json.then(|| serde_json::from_str::<Value>(&text)).transpose().context("the JSON is broken")? {
            Some(json) if json.get("features").is_some() => indoor::build(geojson::read(&json)?, storey_m)?,
            Some(json) => boxes::from_json(&json)?,
            None => boxes::from_table(&text)?,
        }
    };
    let Floorplan { obstacles, levels, connectors, exits, .. } = &plan;
    for (count, most, what) in [
        (obstacles.len(), MOST_OBSTACLES, "obstacles"),
        (connectors.len(), MOST_CONNECTORS, "stairs, ramps and ladders"),
        (exits.len(), MOST_CONNECTORS, "exits"),
        (levels.len(), MOST_LEVELS, "levels"),
    ] {
        ensure!(count <= most, "the plan has {count} {what}, and the limit is {most}");
    }
    let counts = [
        (obstacles.len(), "obstacle"),
        (plan.floors().len(), "floor"),
        (connectors.len(), "stair, ramp or ladder"),
        (exits.len(), "exit"),
    ];
    let counts = counts.map(|(count, what)| match count {
        1 => format!("1 {what}"),
        _ => format!("{count} {}s", what.replace(", ", "s, ").replace(" or", "s or")),
    });
    plan.notes.insert(0, format!("Understood: {}.", counts.join("; ")));
    plan.name = name.chars().filter(|c| !c.is_control()).take(100).collect();
    Ok(plan)
}

/// A note that names the first few of some things.
fn note(what: &str, names: &[String]) -> Option<String> {
    let more = if names.len() > 8 { ", …" } else { "" };
    (!names.is_empty()).then(|| format!("{what} ({}): {}{more}.", names.len(), names[..names.len().min(8)].join(", ")))
}
