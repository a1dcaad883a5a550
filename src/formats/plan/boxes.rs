//! Lists of solid boxes, among which may be ways between floors, and exits.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::floorplan::{Connector, Egress, Floorplan, Link, Obstacle};
use crate::formats::table::{Bare, Column, Header, Table};
use crate::formats::unit::Quantity::{Angle, Label, Length};
use crate::geometry::Vec3;

const COLUMNS: &[Column] = &[
    Column::required(&["min_x", "x_min", "x1"], Length),
    Column::required(&["min_y", "y_min", "y1"], Length),
    Column::required(&["min_z", "z_min", "z1"], Length),
    Column::required(&["max_x", "x_max", "x2"], Length),
    Column::required(&["max_y", "y_max", "y2"], Length),
    Column::required(&["max_z", "z_max", "z2"], Length),
    Column::optional(&["kind"], Label),
    Column::optional(&["name", "label"], Label),
    Column::optional(&["passage_width"], Length),
    Column::optional(&["angle", "rotation"], Angle),
];
const USUAL_WIDTH_M: f64 = 1.0;

/// One row, or one object.
struct Item {
    /// Two opposite corners, or the points of a way between floors.
    points: Vec<Vec3>,
    kind: String,
    name: String,
    width_m: Option<f64>,
    angle_deg: Option<f64>,
}

impl Item {
    fn add_to(self, plan: &mut Floorplan) -> Result<()> {
        let Self { points, kind, name, width_m, angle_deg } = self;
        ensure!(points.iter().all(|point| point.is_plausible()), "a coordinate is no number of metres");
        let (first, last, width_m) = (points[0], points[points.len() - 1], width_m.unwrap_or(USUAL_WIDTH_M));
        let mut connect = |kind| {
            ensure!(
                (first.z - last.z).abs() > 0.5 && width_m > 0.0,
                "stairs, ramps and ladders need a width, and ends on two floors"
            );
            plan.connectors.push(Connector { kind, points: points.clone(), width_m });
            Ok(())
        };
        match kind.trim().to_lowercase().as_str() {
            "stairs" | "stair" => connect(Link::Stairs)?,
            "ramp" => connect(Link::Ramp)?,
            "ladder" => connect(Link::Ladder)?,
            "exit" => {
                plan.exits.push(Egress { name, position: Vec3 { z: first.z.min(last.z), ..first.lerp(last, 0.5) } })
            }
            kind => {
                ensure!(
                    points.len() == 2 && angle_deg.is_none_or(f64::is_finite),
                    "a box needs two corners, and any angle must be a number"
                );
                let mut obstacle = Obstacle::spanning(first, last);
                obstacle.rect.along = obstacle.rect.along.turned(angle_deg.unwrap_or(0.0));
                plan.obstacles.push(obstacle);
                let note = format!("Boxes of the kind {} are taken as solid.", crate::formats::text::quoted(kind));
                if !["", "box", "wall", "solid"].contains(&kind) && plan.notes.len() < 10 && !plan.notes.contains(&note)
                {
                    plan.notes.push(note);
                }
            }
        }
        Ok(())
    }
}

pub fn from_table(text: &str) -> Result<Floorplan> {
    let (table, has_header) = match (Header::find(text, COLUMNS), Bare::find(text)) {
        (Some(header), _) => (Table::headed(header)?, true),
        (None, Some(bare)) if bare.width() == 6 => (Table::bare(bare, &COLUMNS[..6]), false),
        _ => bail!(
            "line 1: this is no box list, GeoJSON or image; a box list begins with min_x,min_y,min_z,max_x,max_y,max_z"
        ),
    };
    let (mut rows, mut plan) = (table.rows(), Floorplan::default());
    while let Some(row) = rows.next()? {
        let corner = |x| anyhow::Ok(Vec3::new(row.number(x)?, row.number(x + 1)?, row.number(x + 2)?));
        let mut item = Item {
            points: vec![corner(0)?, corner(3)?],
            kind: String::new(),
            name: String::new(),
            width_m: None,
            angle_deg: None,
        };
        if has_header {
            (item.kind, item.name) = (row.text(6).to_owned(), row.text(7).to_owned());
            (item.width_m, item.angle_deg) = (row.optional_number(8)?, row.optional_number(9)?);
        }
        item.add_to(&mut plan).with_context(|| format!("line {}", row.line()))?;
    }
    Ok(plan)
}

/// A key's value, in any case and with or without its punctuation.
fn field<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    let is_it = |key: &str| key.to_lowercase().replace(['_', '-', ' '], "") == name;
    object.as_object()?.iter().find(|(key, value)| is_it(key) && !value.is_null()).map(|(_, value)| value)
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())
}

fn point(value: &Value) -> Option<Vec3> {
    match value.as_array().map(Vec::as_slice) {
        Some([x, y, z]) => Some(Vec3::new(number(x)?, number(y)?, number(z)?)),
        _ => Some(Vec3::new(number(field(value, "x")?)?, number(field(value, "y")?)?, number(field(value, "z")?)?)),
    }
}

fn item(object: &Value) -> Result<Item> {
    let corner = |end: &str| match field(object, end) {
        Some(corner) => point(corner),
        None => {
            point(&["x", "y", "z"].iter().filter_map(|axis| field(object, &format!("{end}{axis}")).cloned()).collect())
        }
    };
    let points = match (object.as_array(), field(object, "points").and_then(Value::as_array), field(object, "position"))
    {
        (Some(six), ..) if six.len() == 6 => six.chunks(3).map(|three| point(&three.into())).collect(),
        (_, Some(points), _) if points.len() >= 2 => points.iter().map(point).collect(),
        (.., Some(position)) => point(position).map(|position| vec![position]),
        _ => [corner("min"), corner("max")].into_iter().collect(),
    };
    let text = |name| field(object, name).and_then(Value::as_str).unwrap_or_default().to_owned();
    let figure = |name| {
        field(object, name).map(|value| number(value).with_context(|| format!("{value} is not a number"))).transpose()
    };
    let points = points.context("it needs min and max, each of three numbers")?;
    Ok(Item {
        points,
        kind: text("kind"),
        name: text("name"),
        width_m: figure("passagewidth")?,
        angle_deg: figure("angle")?,
    })
}

pub fn from_json(json: &Value) -> Result<Floorplan> {
    let list = json.as_array().or_else(|| field(json, "boxes").or(field(json, "obstacles"))?.as_array());
    let mut plan = Floorplan::default();
    for (number, object) in
        (1..).zip(list.context("the JSON is neither a list of boxes, nor has it \"boxes\" or \"features\"")?)
    {
        item(object).and_then(|item| item.add_to(&mut plan)).with_context(|| format!("box {number}"))?;
    }
    Ok(plan)
}

/// The solids in a JSON box list.
pub fn obstacles_of(json: &Value) -> Result<Vec<Obstacle>> {
    let plan = from_json(json)?;
    ensure!(plan.connectors.is_empty() && plan.exits.is_empty(), "only solid boxes can be given here");
    Ok(plan.obstacles)
}
