//! An image of one floor. Light pixels are free, and a wall is traced wherever they meet anything else.

use std::collections::BTreeMap;
use std::io::Cursor;

use anyhow::{Context, Result, ensure};
use image::{ImageReader, Limits};
use yaml_rust2::{Yaml, YamlLoader};

use super::Hints;
use crate::floorplan::{Floorplan, MOST_OBSTACLES, Obstacle, Rect};
use crate::geometry::Vec3;

const MOST_SIDE_PX: u32 = 10_000;
/// Dozens of times the outline of a large office floor. Past it the image is a photograph, or noise.
const MOST_EDGE_PX: usize = 2_000_000;
/// A traced wall stays this near the pixels' edge, and is as thick.
const TOLERANCE_PX: f64 = 1.3;
/// Nobody fits a gap this narrow, and a laser's map has tens of thousands of them.
const CREVICE_M: f64 = 0.35;

pub fn is_image(bytes: &[u8]) -> bool {
    let is_pnm = matches!(bytes, [b'P', b'1'..=b'6', space, ..] if space.is_ascii_whitespace());
    is_pnm || bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xff\xd8\xff")
}

fn description(yaml: &str) -> Result<Yaml> {
    // An alias can stand for a vast document, and no map needs one.
    ensure!(yaml.len() <= 4_096 && !yaml.contains(" *"), "the map's YAML is too long, or has aliases");
    YamlLoader::load_from_str(yaml)
        .context("the map's YAML is broken")?
        .into_iter()
        .next()
        .context("the map's YAML is empty")
}

pub fn image_named_by(yaml: &str) -> Result<String> {
    description(yaml)?["image"].clone().into_string().context("the map's YAML names no image")
}

pub fn read(bytes: &[u8], hints: &Hints, storey_m: f64) -> Result<Floorplan> {
    let ros = hints.yaml.as_deref().map(description).transpose()?.unwrap_or(Yaml::Null);
    let number =
        |value: &Yaml| value.as_f64().or(value.as_i64().map(|whole| whole as f64)).or(value.as_bool().map(f64::from));
    let scale = hints
        .scale
        .or(number(&ros["resolution"]))
        .context("an image needs a scale in metres to a pixel, or its ROS map's YAML")?;
    ensure!((1e-3..=1.0).contains(&scale), "the scale must be from 0.001 to 1 metre to a pixel");
    let [x, y, yaw] = [0, 1, 2].map(|index| number(&ros["origin"][index]).unwrap_or(0.0));
    ensure!(Vec3::new(x, y, yaw).is_plausible(), "the map's origin is not three numbers");
    let (is_negative, free_below) =
        (number(&ros["negate"]).is_some_and(|flag| flag != 0.0), number(&ros["free_thresh"]).unwrap_or(0.35));

    let (mut reader, mut limits) = (ImageReader::new(Cursor::new(bytes)).with_guessed_format()?, Limits::default());
    (limits.max_image_width, limits.max_image_height) = (Some(MOST_SIDE_PX), Some(MOST_SIDE_PX));
    reader.limits(limits);
    let image = reader
        .decode()
        .with_context(|| format!("the image is damaged, or over {MOST_SIDE_PX} pixels a side"))?
        .into_luma_alpha8();
    let (width, height) = (image.width() as i32, image.height() as i32);
    ensure!(width > 0 && height > 0, "the image has no pixels");
    // Rows are counted from the bottom. A drawing's transparent background is as free as white is.
    let is_free = |x: i32, y: i32| {
        let pixel = image
            .get_pixel_checked(x as u32, (height - 1 - y) as u32)
            .map(|pixel| pixel.0.map(|value| f64::from(value) / 255.0));
        pixel.is_some_and(|[light, alpha]| alpha * if is_negative { light } else { 1.0 - light } < free_below)
    };

    let mut free: Vec<_> =
        (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).map(|(x, y)| is_free(x, y)).collect();
    fill_crevices(&mut free, width as usize, (CREVICE_M / scale) as usize);
    let is_free =
        |x: i32, y: i32| (0..width).contains(&x) && (0..height).contains(&y) && free[(y * width + x) as usize];

    // Each side of a free pixel that has none beyond it, running so that the free pixel is on its left.
    let mut edges: BTreeMap<[i32; 2], Vec<[i32; 2]>> = BTreeMap::new();
    for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).filter(|&(x, y)| is_free(x, y)) {
        let corners = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]];
        for (side, (east, north)) in [(0, -1), (1, 0), (0, 1), (-1, 0)].into_iter().enumerate() {
            if !is_free(x + east, y + north) {
                edges.entry(corners[side]).or_default().push(corners[(side + 1) % 4]);
            }
        }
        ensure!(
            edges.len() <= MOST_EDGE_PX,
            "the image has too much detail for a floor plan; clean it up, or shrink it"
        );
    }
    ensure!(!edges.is_empty(), "the image has no light pixels, so no floor");

    let mut obstacles = Vec::new();
    while let Some(mut at) = edges.keys().next().copied() {
        let mut outline = Vec::new();
        loop {
            outline.push(Vec3::new(at[0].into(), at[1].into(), 0.0));
            let Some(mut onward) = edges.remove(&at) else { break };
            let next = onward.remove(0);
            edges.extend((!onward.is_empty()).then_some((at, onward)));
            at = next;
        }
        let wall = |(a, b): (Vec3, Vec3)| Obstacle {
            rect: Rect::wall(a * scale, b * scale, TOLERANCE_PX * scale),
            z: [0.0, storey_m],
        };
        obstacles.extend(straighten(&outline).into_iter().map(wall));
        ensure!(
            obstacles.len() <= MOST_OBSTACLES,
            "the image gives over {MOST_OBSTACLES} walls; clean it up, or shrink it"
        );
    }
    let note = format!(
        "The image is {:.1} m by {:.1} m. Grey and dark pixels are solid, doors and lettering included.",
        f64::from(width) * scale,
        f64::from(height) * scale
    );
    Ok(Floorplan { obstacles, levels: vec![0.0], notes: vec![note], ..Floorplan::default() }
        .moved(-yaw.to_degrees(), Vec3::new(x, y, 0.0)))
}

/// Keeps only the free pixels that lie in a wholly free square of this side.
fn fill_crevices(free: &mut [bool], width: usize, side: usize) {
    let height = free.len() / width;
    // First find the squares by their far corners, and then spread each back over its pixels.
    for is_spreading in [false, true] {
        for (lines, length, line_step, step) in [(height, width, width, 1), (width, height, 1, width)] {
            for line in 0..lines {
                let mut run = if is_spreading { side.max(1) } else { 0 };
                for place in (0..length).map(|place| if is_spreading { length - 1 - place } else { place }) {
                    let pixel = &mut free[line * line_step + place * step];
                    run = if *pixel == is_spreading { 0 } else { run + 1 };
                    *pixel = (run >= side.max(1)) != is_spreading;
                }
            }
        }
    }
}

/// Douglas and Peucker's splitting of a line at its farthest point, until every piece is nearly straight.
fn straighten(points: &[Vec3]) -> Vec<(Vec3, Vec3)> {
    let (mut pieces, mut open) = (Vec::new(), vec![points]);
    while let Some(piece) = open.pop() {
        let (first, last) = (piece[0], piece[piece.len() - 1]);
        let off_px = |index: usize| piece[index].distance_to_segment(first, last);
        match (0..piece.len())
            .max_by_key(|&index| off_px(index).to_bits())
            .filter(|&index| off_px(index) > TOLERANCE_PX)
        {
            Some(index) => open.extend([&piece[..=index], &piece[index..]]),
            None => pieces.push((first, last)),
        }
    }
    pieces
}
