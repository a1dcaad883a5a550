//! Switchback stairs. From a landing, the left flight goes up and the right flight comes from below.
//!
//! ```text
//! ┌───────────┐
//! │  halfway  │
//! │  ↑  │  ↓  │   the way up
//! │  ↑  │  ↓  │
//! │  landing  │
//! └───     ───┘
//! ```

use super::cell::{Cell, Kind, Passage, Wall};
use super::error::{Fault, LayoutError};
use super::layout::{Side, Stairwell};
use super::rect::Rect;
use super::structure::Structure;
use super::{CLEARANCE_M, WALL_M};
use crate::geometry::Vec3;

/// Deep enough for a door in its side wall.
const LANDING_M: f64 = 1.4;
const NARROWEST_M: f64 = 2.0;

/// A stairwell as it looks from the left-hand corner of its landing.
struct Shaft {
    corner: Vec3,
    ahead: Vec3,
    width_m: f64,
    length_m: f64,
}

impl Shaft {
    fn new(rect: Rect, landing: Side) -> Self {
        let first = match landing {
            Side::South => 0,
            Side::West => 1,
            Side::North => 2,
            Side::East => 3,
        };
        let [corner, far, _, right] = [0, 1, 2, 3].map(|i| rect.corners(0.0)[(first + i) % 4]);
        Self { corner, ahead: (far - corner).unit(), width_m: corner.distance(right), length_m: corner.distance(far) }
    }

    fn at(&self, right_m: f64, ahead_m: f64, z: f64) -> Vec3 {
        Vec3 { z, ..self.corner + self.ahead.to_the_right() * right_m + self.ahead * ahead_m }
    }

    fn part(&self, right_m: [f64; 2], ahead_m: [f64; 2]) -> Rect {
        Rect::spanning(self.at(right_m[0], ahead_m[0], 0.0), self.at(right_m[1], ahead_m[1], 0.0))
    }
}

impl Structure {
    pub fn add_stairwell(&mut self, stairwell: &Stairwell) -> Result<(), LayoutError> {
        let (part, rect) = (format!("stairwell {:?}", stairwell.name), Rect::new(stairwell.x, stairwell.y));
        let storeys = self.storeys_of(stairwell.storeys.as_deref()).map_err(|fault| fault.of(&part))?;
        let (bottom, top) = match storeys[..] {
            [bottom, .., top] if storeys.iter().copied().eq(bottom..=top) => (bottom, top),
            _ => return Err(Fault::BrokenStairs.of(part)),
        };
        let shaft = Shaft::new(rect, stairwell.landing);
        // Any shorter and the flights would be steeper than 45 degrees.
        let shortest_m = 2.0 * LANDING_M + self.storey_m / 2.0;
        if shaft.width_m < NARROWEST_M - 1e-6 || shaft.length_m < shortest_m - 1e-6 {
            let size = format!("{NARROWEST_M} m wide and {shortest_m:.2} m long from its landing end");
            return Err(Fault::TooSmall(size).of(part));
        }
        for storey in storeys {
            let label = format!("{part} on storey {storey}");
            self.enclose(rect, storey).map_err(|fault| fault.of(&label))?;
            let (rect, anchor) =
                (shaft.part([0.0, shaft.width_m], [0.0, LANDING_M]), Vec3::new(0.0, 0.0, self.floor_z(storey)));
            let landing = Cell {
                label,
                name: stairwell.name.clone(),
                kind: Kind::Landing,
                storey,
                rect,
                anchor,
                slope: Vec3::ZERO,
            };
            self.cells.push(landing.clone());
            if storey < top {
                self.add_flights(&shaft, &landing);
            }
            self.add_inner_walls(&shaft, anchor.z, [storey == top, storey == bottom]);
        }
        Ok(())
    }

    /// Climbs from `landing`, which is the newest cell, to the cell that will be added next.
    fn add_flights(&mut self, shaft: &Shaft, landing: &Cell) {
        let (first, rise_m) = (self.cells.len() - 1, self.storey_m / 2.0);
        let (left, right) = ([0.0, shaft.width_m / 2.0], [shaft.width_m / 2.0, shaft.width_m]);
        let (near_m, far_m) = (LANDING_M, shaft.length_m - LANDING_M);
        // Where the floor bends, in the order of the climb.
        let bends = [(left, near_m, 0.0), (left, far_m, 1.0), (right, far_m, 1.0), (right, near_m, 2.0)]
            .map(|([a, b], ahead_m, rises)| shaft.at((a + b) / 2.0, ahead_m, landing.anchor.z + rises * rise_m));
        let slope = shaft.ahead * (rise_m / (far_m - near_m));
        let steps = |rect, anchor, slope| Cell { kind: Kind::Steps, rect, anchor, slope, ..landing.clone() };
        self.cells.extend([
            steps(shaft.part(left, [near_m, far_m]), bends[0], slope),
            steps(shaft.part([0.0, shaft.width_m], [far_m, shaft.length_m]), bends[1], Vec3::ZERO),
            steps(shaft.part(right, [near_m, far_m]), bends[2], slope * -1.0),
        ]);
        self.passages.extend(bends.into_iter().enumerate().map(|(i, centre)| Passage {
            cells: [Some(first + i), Some(first + i + 1)],
            centre,
            ahead: shaft.ahead * if i < 2 { 1.0 } else { -1.0 },
            width_m: shaft.width_m / 2.0 - WALL_M,
            depth_m: 0.0,
        }));
    }

    /// The wall between the flights, and one across the left or the right flight where that leads nowhere.
    fn add_inner_walls(&mut self, shaft: &Shaft, z: f64, closed: [bool; 2]) {
        // Set back so that a body rounding the end has its middle just on the landing, where the flights meet.
        let set_back_m = LANDING_M + CLEARANCE_M;
        let [near, far] = [set_back_m, shaft.length_m - set_back_m].map(|m| shaft.at(shaft.width_m / 2.0, m, z));
        self.walls.push(Wall::along(near, far, self.storey_m));
        for (side_m, _) in [0.0, shaft.width_m].into_iter().zip(closed).filter(|&(_, closed)| closed) {
            self.walls.push(Wall::along(near, shaft.at(side_m, set_back_m, z), self.storey_m));
        }
    }
}
