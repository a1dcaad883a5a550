//! GeoJSON features, tagged as in OpenStreetMap or IMDF, to the parts of a building in metres.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::note;
use crate::floorplan::{Floorplan, Link};
use crate::geometry::Vec3;

const EARTH_M: f64 = 6_371_000.0;
/// No building spans this many degrees, and none is so few metres across.
const DEGREES_SPAN: f64 = 0.2;
/// About a hundred times those of a shopping centre.
const MOST_POINTS: usize = 200_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Walled in, and entered by its doors.
    Room,
    /// Floor that is open to whatever floor is beside it.
    Open,
    /// Walled in, and not to be entered.
    Solid,
    Wall,
    Door {
        is_exit: bool,
    },
    /// A line from one level to another.
    Flight(Link),
}

#[derive(Clone, Debug)]
pub struct Part {
    pub name: String,
    pub kind: Kind,
    /// For an area, that its levels are joined within it.
    pub link: Option<Link>,
    /// In the order that its line passes them.
    pub levels: Vec<f64>,
    /// Its rings or lines. A door may be one point.
    pub lines: Vec<Vec<Vec3>>,
    pub width_m: Option<f64>,
}

/// Returns the parts, and an empty plan with notes on the reading.
pub fn read(json: &Value) -> Result<(Vec<Part>, Floorplan)> {
    let features = json["features"].as_array().context("\"features\" is not a list")?;
    let is_level = |feature: &&Value| feature["feature_type"] == "level";
    let ordinal = |level: &'_ Value| Some((level["id"].to_string(), level["properties"]["ordinal"].as_f64()?));
    let ordinals: HashMap<_, _> = features.iter().filter(is_level).filter_map(ordinal).collect();
    let (mut parts, mut lifts, mut unlevelled, mut others) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for (number, feature) in (1..).zip(features) {
        let tags = Tags(feature["properties"].get("tags").unwrap_or(&feature["properties"]));
        let name = tags.get("name").or(tags.get("ref")).or(text(&feature["id"])).unwrap_or(format!("number {number}"));
        let name: String = name.chars().filter(|c| !c.is_control()).take(40).collect();
        let blame = || format!("feature {number} ({name})");
        lifts.extend(
            (["highway", "room", "category"].iter().any(|key| tags.is(key, &["elevator"])) || tags.has("elevator"))
                .then(|| name.clone()),
        );
        let shape = feature["geometry"]["type"].as_str().unwrap_or_default().trim_start_matches("Multi");
        let Some((kind, link)) = tags.kind(feature["feature_type"].as_str(), shape) else {
            others += usize::from(!is_level(&feature));
            continue;
        };
        let mut levels = match (tags.0.get("level_id"), tags.get("level")) {
            (Some(id), _) => {
                vec![*ordinals.get(&id.to_string()).with_context(|| format!("{}: no level has the id {id}", blame()))?]
            }
            (None, Some(level)) => levels(&level).with_context(blame)?,
            (None, None) if matches!(kind, Kind::Flight(_)) => continue,
            (None, None) => {
                unlevelled.push(name.clone());
                vec![0.0]
            }
        };
        levels.extend(
            tags.get("repeat_on")
                .map(|text| self::levels(&text))
                .transpose()
                .with_context(blame)?
                .into_iter()
                .flatten(),
        );
        levels.sort_by(f64::total_cmp);
        levels.dedup();
        if tags.get("incline").is_some_and(|incline| incline == "down" || incline.starts_with('-')) {
            levels.reverse();
        }
        let mut lines = Vec::new();
        flatten(&feature["geometry"]["coordinates"], &mut lines).with_context(blame)?;
        // An export that cuts a room's outline short leaves only some of its walls.
        let is_cut_short = shape == "LineString" && lines.iter().any(|line| line.first() != line.last());
        let kind = if is_cut_short && matches!(kind, Kind::Room | Kind::Solid) { Kind::Wall } else { kind };
        let least = match kind {
            Kind::Room | Kind::Open | Kind::Solid => 3,
            Kind::Wall | Kind::Flight(_) => 2,
            Kind::Door { .. } => 1,
        };
        ensure!(
            !lines.is_empty() && lines.iter().all(|line| line.len() >= least),
            "{}: it needs at least {least} points",
            blame()
        );
        let width_m =
            tags.get("width").and_then(|width| width.trim_end_matches(['m', ' ']).replace(',', ".").parse().ok());
        parts.push(Part {
            name,
            kind,
            link,
            levels,
            lines,
            width_m: width_m.filter(|metres| (0.3..=30.0).contains(metres)),
        });
    }
    let points = || parts.iter().flat_map(|part: &Part| part.lines.iter().flatten().copied());
    ensure!(points().count() <= MOST_POINTS, "the plan has over {MOST_POINTS} points");
    let Some([low, high]) = Vec3::bounds(points()) else {
        bail!(
            "none of its {} features is a room, corridor, wall or door, as OpenStreetMap's indoor tags or IMDF mark them",
            features.len()
        );
    };
    let mut notes = Vec::new();
    let is_geographic = high.distance(low) < DEGREES_SPAN && low.x.abs() <= 180.0 && low.y.abs() <= 90.0;
    if is_geographic {
        let north_m = EARTH_M.to_radians();
        let metres = |point: &mut Vec3| {
            *point = Vec3::new((point.x - low.x) * north_m * low.y.to_radians().cos(), (point.y - low.y) * north_m, 0.0)
        };
        parts.iter_mut().flat_map(|part| part.lines.iter_mut().flatten()).for_each(metres);
        notes.push(format!("Metres count east and north from longitude {}, latitude {}.", low.x, low.y));
    }
    notes.extend(note("Put on level 0, for want of a level", &unlevelled));
    notes.extend(note("Lifts, which no path takes", &lifts));
    notes.extend(
        (others > 0)
            .then(|| format!("{others} features are no room, corridor, wall, door or stairs, and are left out.")),
    );
    Ok((parts, Floorplan { is_geographic, notes, ..Floorplan::default() }))
}

/// IMDF gives a name in each of several languages.
fn text(value: &Value) -> Option<String> {
    match value {
        Value::Null | Value::Array(_) => None,
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Object(languages) => text(languages.get("en").or(languages.values().next())?),
        other => Some(other.to_string()),
    }
}

struct Tags<'a>(&'a Value);

impl Tags<'_> {
    fn get(&self, key: &str) -> Option<String> {
        self.0
            .as_object()?
            .iter()
            .find(|(theirs, _)| theirs.eq_ignore_ascii_case(key))
            .and_then(|(_, value)| text(value))
    }

    fn is(&self, key: &str, words: &[&str]) -> bool {
        self.get(key).is_some_and(|value| words.iter().any(|word| value.eq_ignore_ascii_case(word)))
    }

    fn has(&self, key: &str) -> bool {
        self.get(key).is_some() && !self.is(key, &["no", "false"])
    }

    fn kind(&self, imdf_type: Option<&str>, shape: &str) -> Option<(Kind, Option<Link>)> {
        let is = |words: &[&str]| ["category", "indoor", "room", "highway"].iter().any(|key| self.is(key, words));
        let link = match () {
            () if is(&["ladder"]) || self.has("ladder") => Some(Link::Ladder),
            () if is(&["stairs", "steps", "escalator"]) || self.has("stairs") => Some(Link::Stairs),
            () if is(&["ramp"]) || self.has("ramp") || is(&["footway"]) && self.has("incline") => Some(Link::Ramp),
            () => None,
        };
        let is_door =
            self.get("door").is_some() || self.has("entrance") || is(&["door"]) || imdf_type == Some("opening");
        let is_exit = self.has("entrance") || is(&["pedestrian.principal", "emergencyexit"]);
        let kind = match (imdf_type, shape) {
            (_, "Point" | "LineString") if is_door && !is(&["room", "corridor", "area"]) => Kind::Door { is_exit },
            (_, "Point" | "") | (Some("level" | "footprint" | "venue" | "building" | "section"), _) => return None,
            _ if is(&["wall"]) || self.is("barrier", &["wall", "handrail", "fence"]) => Kind::Wall,
            _ if is(&["column", "opentobelow", "shaft", "structure", "brick", "concrete", "glass", "drywall"]) => {
                Kind::Solid
            }
            _ if is(&["corridor", "area", "walkway", "lobby", "unenclosedarea", "movingwalkway"])
                && shape == "Polygon" =>
            {
                Kind::Open
            }
            (Some("unit"), _) if is(&["ramp", "steps", "escalator"]) => Kind::Open,
            (Some("unit"), _) => Kind::Room,
            _ if is(&["room"]) => Kind::Room,
            (_, "LineString") => Kind::Flight(link?),
            _ => link.map(|_| Kind::Open)?,
        };
        Some((kind, link))
    }
}

/// Reads `0`, `-1;0`, `1-3` and `-2--1`.
fn levels(text: &str) -> Result<Vec<f64>> {
    let fault = || {
        format!(
            "its level {} is not a number, a list such as -1;0, or a range such as 1-3",
            crate::formats::text::quoted(text)
        )
    };
    let number = |text: &str| text.trim().parse().ok().filter(|level: &f64| level.abs() <= 200.0).with_context(fault);
    let mut levels = Vec::new();
    for part in text.split([';', ',']).map(str::trim) {
        match part.char_indices().skip(1).find(|&(_, letter)| letter == '-') {
            None => levels.push(number(part)?),
            Some((dash, _)) => {
                let [from, to] = [number(&part[..dash])?, number(&part[dash + 1..])?];
                levels.extend((0..=(to - from).abs() as u32).map(|step| from.min(to) + f64::from(step)));
            }
        }
    }
    Ok(levels)
}

/// The innermost lists of positions, however deeply they are nested.
fn flatten(coordinates: &Value, lines: &mut Vec<Vec<Vec3>>) -> Result<()> {
    let position = |value: &Value| {
        let point = value[0].as_f64().zip(value[1].as_f64()).map(|(x, y)| Vec3::new(x, y, 0.0));
        point
            .filter(|point| point.is_plausible())
            .with_context(|| format!("{} is not a position", crate::formats::text::quoted(&value.to_string())))
    };
    let list = coordinates.as_array().context("it has no coordinates")?;
    match list.first() {
        Some(Value::Array(inner)) if inner.first().is_some_and(Value::is_array) => {
            list.iter().try_for_each(|inner| flatten(inner, lines))?
        }
        Some(Value::Array(_)) => lines.push(list.iter().map(position).collect::<Result<_>>()?),
        _ => lines.push(vec![position(coordinates)?]),
    }
    Ok(())
}
