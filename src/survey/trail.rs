//! One trail, made to agree with itself.

use super::fitting;
use super::grain::{self, Chord};
use super::ground::{Ground, Pass, passes};
use super::shape::{Shape, Traverse};
use crate::geometry::Vec3;

/// A trail follows the main directions if this share of its straight parts lie along them. By chance, one in 15 would.
const SQUARE_SHARE: f64 = 0.3;
/// Fewer straight parts than this show nothing.
const FEWEST_CHORDS: usize = 12;
/// A trail that then lies less than this well on itself has been bent, as it would be in a curved building.
const LEAST_OVERLAP_KEPT: f64 = 0.9;
/// How vaguely each step of a fit matches, from first to last.
pub const ANNEALING: [f64; 5] = [2.5, 2.0, 1.5, 1.0, 1.0];

pub struct Trail<'a> {
    pub number: usize,
    pub shape: Shape<'a>,
    chords: Vec<Chord>,
    /// The main direction that it keeps to, if any.
    pub grain_deg: Option<f64>,
    pub frame: usize,
}

impl<'a> Trail<'a> {
    /// Agrees with itself as well as it can.
    pub fn new(number: usize, traverse: &'a Traverse) -> Self {
        let shape = Shape::measured(traverse);
        let chords = grain::chords(&shape);
        let mut plain = Self { number, shape: shape.clone(), chords: Vec::new(), grain_deg: None, frame: number };
        plain.fit(&Ground::default(), &ANNEALING);
        let mut square = Self { number, shape, chords, grain_deg: None, frame: number };
        let mut grain_deg = grain::square_up(&mut square.shape, &square.chords);
        if let Some((turn_deg, scale)) = fitting::to_check_ins([&square.shape]) {
            square.shape.adjust(turn_deg, scale);
            grain_deg += turn_deg;
        }
        for vagueness in ANNEALING {
            fitting::improve((number, &mut square.shape), Some((&square.chords, grain_deg)), None, vagueness);
        }
        square.grain_deg = Some(grain_deg);
        square.fit(&Ground::default(), &ANNEALING);
        let share = grain::share_along(&square.shape, &square.chords, grain_deg);
        let is_square = square.chords.len() >= FEWEST_CHORDS && share >= SQUARE_SHARE;
        if is_square && square.own_overlap() >= LEAST_OVERLAP_KEPT * plain.own_overlap() { square } else { plain }
    }

    pub fn passes(&self) -> Vec<Pass> {
        passes(self.number, &self.shape)
    }

    fn own_overlap(&self) -> f64 {
        let (passes, mut own) = (self.passes(), Ground::default());
        own.add(&passes);
        own.overlap(passes.into_iter().map(|pass| (pass, 1.0)))
    }

    pub fn fit(&mut self, colleagues: &Ground, annealing: &[f64]) {
        let grain = self.grain_deg.map(|deg| (&self.chords[..], deg));
        for &vagueness in annealing {
            fitting::improve((self.number, &mut self.shape), grain, Some(colleagues), vagueness);
        }
    }

    pub fn adjust(&mut self, turn_deg: f64, scale: f64) {
        self.shape.adjust(turn_deg, scale);
        self.grain_deg = self.grain_deg.map(|deg| deg + turn_deg);
    }

    pub fn start(&self) -> Vec3 {
        self.shape.places[0]
    }
}
