//! A* against the optimal costs published by Nathan Sturtevant (Moving AI) and Daniel Brewer (Warframe).

use hoseline::search::{BestFirst, Priority, Space};

use super::data;

type Cell = [i32; 3];

/// Voxels with moves to 26 neighbours that cut no corner. A flat map is one voxel thick.
struct Grid {
    size: Cell,
    free: Vec<bool>,
    goal: Cell,
}

impl Grid {
    fn node(&self, [x, y, z]: Cell) -> u32 {
        (x + self.size[0] * (y + self.size[1] * z)) as u32
    }

    fn cell(&self, node: u32) -> Cell {
        let (node, [width, height, _]) = (node as i32, self.size);
        [node % width, node / width % height, node / width / height]
    }

    fn is_free(&self, cell: Cell) -> bool {
        (0..3).all(|axis| (0..self.size[axis]).contains(&cell[axis])) && self.free[self.node(cell) as usize]
    }

    /// Checks a seeded sample of rows that `problem` reads as a start, a goal and a cost.
    fn check(mut self, mut rows: Vec<&str>, count: usize, problem: impl Fn(&[f64]) -> (Cell, Cell, f64)) {
        fastrand::Rng::with_seed(1).shuffle(&mut rows);
        let mut search = BestFirst::default();
        for row in &rows[..count] {
            let (start, goal, cost) = problem(&numbers(row));
            self.goal = goal;
            let path = search.search(&self, self.node(start), Priority::AStar, u64::MAX).path.unwrap();
            // Some costs are published to six digits.
            assert!((path.cost - cost).abs() <= 1e-5 * cost, "{row}: found {}", path.cost);
            assert_eq!([path.nodes[0], path.nodes[path.nodes.len() - 1]], [self.node(start), self.node(goal)]);
        }
    }
}

impl Space for Grid {
    fn steps(&self, node: u32, _spent: f64, mut visit: impl FnMut(u32, f64)) {
        let [x, y, z] = self.cell(node);
        for [dx, dy, dz] in (0..27).map(|n| [n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1]).filter(|&step| step != [0; 3]) {
            if (1..8).all(|bits| self.is_free([x + dx * (bits & 1), y + dy * (bits >> 1 & 1), z + dz * (bits >> 2)])) {
                visit(self.node([x + dx, y + dy, z + dz]), f64::from(dx * dx + dy * dy + dz * dz).sqrt());
            }
        }
    }

    fn estimate(&self, node: u32) -> f64 {
        let cell = self.cell(node);
        let mut apart = [0, 1, 2].map(|axis| cell[axis].abs_diff(self.goal[axis]));
        apart.sort_unstable();
        let [least, middle, most] = apart.map(f64::from);
        least * 3_f64.sqrt() + (middle - least) * 2_f64.sqrt() + (most - middle)
    }

    fn is_goal(&self, node: u32) -> bool {
        node == self.node(self.goal)
    }
}

fn numbers(row: &str) -> Vec<f64> {
    row.split_whitespace().filter_map(|word| word.parse().ok()).collect()
}

fn cell(numbers: &[f64]) -> Cell {
    [0, 1, 2].map(|axis| numbers.get(axis).map_or(0, |&number| number as i32))
}

#[test]
#[ignore = "needs HOSELINE_DATA"]
fn a_star_matches_the_published_costs_on_flat_maps() {
    for name in ["arena", "den312d", "16room_000"] {
        let (map, problems) = (data(&format!("grids/{name}.map")), data(&format!("grids/{name}.map.scen")));
        let rows: Vec<_> = map.lines().skip(4).collect();
        let free = rows.iter().flat_map(|row| row.chars()).map(|mark| mark == '.').collect();
        let grid = Grid { size: [rows[0].len() as i32, rows.len() as i32, 1], free, goal: [0; 3] };
        let problems = problems.lines().skip(1).filter(|row| !row.is_empty()).collect();
        grid.check(problems, 60, |row| (cell(&row[3..5]), cell(&row[5..7]), row[7]));
    }
}

#[test]
#[ignore = "needs HOSELINE_DATA"]
fn a_star_matches_the_published_costs_on_voxel_maps() {
    for name in ["Simple", "Complex"] {
        let (map, problems) = (data(&format!("grids/{name}.3dmap")), data(&format!("grids/{name}.3dmap.3dscen")));
        let mut cells = map.lines().filter(|row| !row.is_empty()).map(|row| cell(&numbers(row)));
        let size = cells.next().unwrap();
        let mut grid = Grid { size, free: vec![true; size.iter().product::<i32>() as usize], goal: [0; 3] };
        for blocked in cells {
            let node = grid.node(blocked);
            grid.free[node as usize] = false;
        }
        let problems = problems.lines().skip(2).filter(|row| !row.is_empty()).collect();
        grid.check(problems, 60, |row| (cell(&row[..3]), cell(&row[3..6]), row[6]));
    }
}
