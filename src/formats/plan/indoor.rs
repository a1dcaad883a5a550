//! From rooms, corridors and doors to walls. Whatever is not mapped as floor is walled off, since it may be a drop.

use anyhow::{Result, ensure};

use super::geojson::{Kind, Part};
use super::note;
use crate::floorplan::{Connector, Egress, Floorplan, Link, MOST_OBSTACLES, Obstacle, Rect};
use crate::geometry::Vec3;

const WALL_M: f64 = 0.1;
/// Assumed for an inside door that gives no width.
const DOOR_WIDTH_M: f64 = 1.0;
/// Assumed for an entrance that gives no width.
const ENTRANCE_WIDTH_M: f64 = 1.6;
const STAIRS_M: f64 = 1.2;
/// Neighbouring outlines are seldom drawn on each other exactly. Anything this near is beside.
const BESIDE_M: f64 = 0.4;
/// The edge of open floor is tested for a neighbour in lengths of this.
const PIECE_M: f64 = 0.5;
const MOST_PIECES: f64 = 2_000.0;
const MUSTER_M: f64 = 2.0;

/// A part on one level.
struct Shape<'a> {
    part: &'a Part,
    bounds: Rect,
}

impl Shape<'_> {
    fn is_area(&self) -> bool {
        matches!(self.part.kind, Kind::Room | Kind::Open | Kind::Solid)
    }

    fn sides(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        let sides = move |line: &'_ Vec<Vec3>| -> Vec<_> {
            let closing = self.is_area().then_some(&line[0]);
            line.iter().copied().zip(line[1..].iter().chain(closing).copied()).collect()
        };
        self.part.lines.iter().flat_map(sides).filter(|(a, b)| a != b)
    }

    fn contains(&self, point: Vec3) -> bool {
        let is_to_the_east = |&(a, b): &(Vec3, Vec3)| {
            (a.y > point.y) != (b.y > point.y) && a.lerp(b, (point.y - a.y) / (b.y - a.y)).x > point.x
        };
        self.is_area() && self.bounds.contains(point) && self.sides().filter(is_to_the_east).count() % 2 == 1
    }

    /// The point of a coarse grid over it that is farthest inside.
    fn heart(&self) -> Option<Vec3> {
        let [along_m, right_m] = self.bounds.half_m;
        let grid =
            (-7..=7).flat_map(|i| (-7..=7).map(move |j| [along_m * f64::from(i) / 8.0, right_m * f64::from(j) / 8.0]));
        let depth_m = |point: &Vec3| {
            self.sides().map(|(a, b)| point.distance_to_segment(a, b)).fold(f64::INFINITY, f64::min).to_bits()
        };
        grid.map(|local| self.bounds.at(local)).filter(|&point| self.contains(point)).max_by_key(depth_m)
    }
}

struct Storey<'a> {
    level: f64,
    shapes: Vec<Shape<'a>>,
}

impl Storey<'_> {
    fn is_floor(&self, point: Vec3) -> bool {
        self.shapes.iter().any(|shape| shape.contains(point))
    }

    fn walls(&self) -> Vec<Rect> {
        let mut walls = Vec::new();
        for shape in self.shapes.iter().filter(|shape| shape.is_area() || shape.part.kind == Kind::Wall) {
            for (a, b) in shape.sides() {
                let (count, aside) =
                    ((a.distance(b) / PIECE_M).ceil().min(MOST_PIECES), (b - a).unit().to_the_right() * BESIDE_M);
                let at = |piece: f64| a.lerp(b, piece / count);
                let is_edge = |&piece: &u32| {
                    [aside, aside * -1.0].iter().any(|&aside| !self.is_floor(at(f64::from(piece) + 0.5) + aside))
                };
                let pieces: Vec<_> =
                    (0..count as u32).filter(|piece| shape.part.kind != Kind::Open || is_edge(piece)).collect();
                let runs = pieces.chunk_by(|a, b| a + 1 == *b);
                walls.extend(
                    runs.map(|run| Rect::wall(at(run[0].into()), at(f64::from(run[run.len() - 1] + 1)), WALL_M)),
                );
            }
        }
        walls
    }

    /// The gap that a door makes in the nearest wall, if it is on one.
    fn opening(door: &Part, walls: &[Rect], is_exit: bool) -> Option<Rect> {
        let (first, last) = (door.lines[0][0], door.lines[0][door.lines[0].len() - 1]);
        let centre = first.lerp(last, 0.5);
        let wall = walls.iter().min_by_key(|wall| wall.nearest(centre).distance(centre).to_bits())?;
        let width_m = door.width_m.unwrap_or(if first != last {
            first.distance(last)
        } else if is_exit {
            ENTRANCE_WIDTH_M
        } else {
            DOOR_WIDTH_M
        });
        (wall.nearest(centre).distance(centre) <= BESIDE_M).then_some(Rect {
            centre,
            along: wall.along,
            half_m: [width_m / 2.0, BESIDE_M + WALL_M],
        })
    }
}

pub fn build((parts, mut plan): (Vec<Part>, Floorplan), storey_m: f64) -> Result<Floorplan> {
    let mut levels: Vec<_> = parts
        .iter()
        .filter(|part| !matches!(part.kind, Kind::Flight(_)))
        .flat_map(|part| part.levels.clone())
        .collect();
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    let shape = |part| {
        let [low, high] = Vec3::bounds(Part::clone(part).lines.concat()).unwrap_or_default();
        Shape { part, bounds: Rect::spanning(low, high) }
    };
    let storey = |&level: &f64| Storey {
        level,
        shapes: parts.iter().filter(|part| part.levels.contains(&level)).map(shape).collect(),
    };
    let storeys: Vec<_> = levels.iter().map(storey).collect();
    plan.levels = levels.iter().map(|level| level * storey_m).collect();
    let (mut doorless, mut stray) = (Vec::new(), Vec::new());
    for storey in &storeys {
        let (z, mut walls, mut openings) = (storey.level * storey_m, storey.walls(), Vec::new());
        for Shape { part: door, .. } in &storey.shapes {
            let Kind::Door { is_exit } = door.kind else { continue };
            let Some(opening) = Storey::opening(door, &walls, is_exit) else {
                stray.extend((!storey.is_floor(door.lines[0][0])).then(|| door.name.clone()));
                continue;
            };
            // Only at street level is a door with no floor beyond it known to lead to the ground.
            let is_floor = |side: f64| storey.is_floor(opening.at([0.0, side * 1.5 * BESIDE_M]));
            let outside = [-1.0, 1.0].into_iter().find(|&side| !is_floor(side) && is_floor(-side));
            if outside.is_none() || storey.level == 0.0 {
                plan.exits.extend(outside.map(|side| Egress {
                    name: String::new(),
                    position: Vec3 { z, ..opening.at([0.0, side * MUSTER_M]) },
                }));
                openings.push(opening);
            }
        }
        for &opening in &openings {
            let is_in_line = |wall: &mut Rect| wall.may_meet(opening) && wall.along.dot(opening.along).abs() > 0.8;
            let cut: Vec<_> = walls.extract_if(.., is_in_line).flat_map(|wall| wall.outside(opening)).collect();
            walls.extend(cut);
        }
        let has_door = |room: &Shape| {
            room.sides().any(|(a, b)| openings.iter().any(|gap| gap.centre.distance_to_segment(a, b) <= BESIDE_M))
        };
        doorless.extend(
            storey
                .shapes
                .iter()
                .filter(|room| room.part.kind == Kind::Room && !has_door(room))
                .map(|room| room.part.name.clone()),
        );
        plan.obstacles.extend(walls.into_iter().map(|rect| Obstacle { rect, z: [z, z + storey_m] }));
        ensure!(plan.obstacles.len() <= MOST_OBSTACLES, "the plan has over {MOST_OBSTACLES} walls");
    }
    let loose = connect(&mut plan, &parts, &storeys, storey_m);
    plan.notes.extend(note("Rooms with no door, which no path enters", &doorless));
    plan.notes.extend(note("Doors that are on no wall or floor", &stray));
    plan.notes.extend(note("Stairs or ramps that do not join two mapped floors", &loose));
    Ok(plan)
}

/// Adds the ways between floors, and returns the names of those that join nothing.
fn connect(plan: &mut Floorplan, parts: &[Part], storeys: &[Storey], storey_m: f64) -> Vec<String> {
    let mut joined = Vec::new();
    let mut add = |part: &Part, kind: Link, points| {
        plan.connectors.push(Connector { kind, points, width_m: part.width_m.unwrap_or(STAIRS_M) });
        joined.push(part.name.clone());
    };
    for [below, above] in storeys.array_windows() {
        for (shape, kind) in below.shapes.iter().filter_map(|shape| Some((shape, shape.part.link?))) {
            let is_over =
                |point: &Vec3| above.shapes.iter().any(|other| other.part.link == Some(kind) && other.contains(*point));
            if let Some(heart) = shape.heart().filter(is_over) {
                add(
                    shape.part,
                    kind,
                    [below, above].map(|storey| Vec3 { z: storey.level * storey_m, ..heart }).to_vec(),
                );
            }
        }
    }
    for part in parts {
        let (Kind::Flight(kind), &[from, .., to], line) = (part.kind, &part.levels[..], &part.lines[0]) else {
            continue;
        };
        let is_floor = |level: f64, point| storeys.iter().any(|storey| storey.level == level && storey.is_floor(point));
        // Which end is the upper is often left unsaid, and then it is the one that has floor there.
        let fits = |&(from, to): &(f64, f64)| is_floor(from, line[0]) && is_floor(to, line[line.len() - 1]);
        if let Some((from, to)) = [(from, to), (to, from)].into_iter().find(fits) {
            let height = |index: usize| storey_m * (from + (to - from) * index as f64 / (line.len() - 1) as f64);
            add(
                part,
                kind,
                line.iter().enumerate().map(|(index, &point)| Vec3 { z: height(index), ..point }).collect(),
            );
        }
    }
    let spans_levels = |part: &&Part| part.link.is_some() && part.levels.len() > 1;
    parts.iter().filter(spans_levels).map(|part| part.name.clone()).filter(|name| !joined.contains(name)).collect()
}
