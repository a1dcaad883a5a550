//! A building for a page to draw.

use serde_json::{Value, json};

use super::Building;

impl Building {
    pub fn drawing(&self) -> Value {
        let walls = self.walls.iter().map(|wall| json!({ "x": wall.rect.x, "y": wall.rect.y, "z": wall.z }));
        let floors = self.cells.iter().map(|cell| {
            let z = cell.rect.corners(0.0).map(|corner| cell.floor(corner).z);
            json!({ "x": cell.rect.x, "y": cell.rect.y, "z": z, "storey": cell.storey, "name": cell.name })
        });
        let exits =
            self.exits().iter().map(|exit| json!({ "name": exit.name, "door": exit.door, "muster": exit.muster }));
        let [walls, floors, exits]: [Value; 3] = [walls.collect(), floors.collect(), exits.collect()];
        json!({ "storey_m": self.storey_m, "walls": walls, "floors": floors, "exits": exits })
    }
}
