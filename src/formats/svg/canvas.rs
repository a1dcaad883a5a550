//! The SVG elements that a plot is made of. Styles are attributes, which every viewer understands.

use std::fmt::{self, Write};

pub const INK: &str = "#22262b";
pub const FAINT_INK: &str = "#667079";

/// A position on the page.
pub type Pixel = (f64, f64);

/// The body of a picture, drawn from back to front.
#[derive(Default)]
pub struct Canvas(String);

impl Canvas {
    pub fn frame(&mut self, (x, y): Pixel, width_px: f64, height_px: f64) {
        self.put(format_args!(
            r##"<rect x="{x}" y="{y}" width="{width_px}" height="{height_px}" rx="4" fill="none" stroke="#d0d5da"/>"##
        ));
    }

    pub fn stroke(&mut self, pixels: impl IntoIterator<Item = Pixel>, colour: &str, width_px: f64, opacity: f64) {
        let mut points = String::new();
        let mut drawn: Option<Pixel> = None;
        let mut pixels = pixels.into_iter().peekable();
        while let Some((x, y)) = pixels.next() {
            // Steps too small to see would only swell the file.
            if drawn.is_none_or(|from| (x - from.0).hypot(y - from.1) >= 0.5) || pixels.peek().is_none() {
                write!(points, "{x:.1},{y:.1} ").expect("a string takes any text");
                drawn = Some((x, y));
            }
        }
        let points = points.trim_end();
        self.put(format_args!(
            r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{width_px}" opacity="{opacity}"/>"#
        ));
    }

    /// The marker for where a route starts.
    pub fn dot(&mut self, (x, y): Pixel, colour: &str) {
        self.put(format_args!(
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="6" fill="{colour}" stroke="white" stroke-width="2"/>"#
        ));
    }

    /// The marker for an exit. It differs from a dot in shape, so colour is not needed to tell them apart.
    pub fn diamond(&mut self, (x, y): Pixel) {
        self.put(format_args!(
            r#"<path d="M{x:.1},{y:.1}m0,-8l8,8l-8,8l-8,-8z" fill="white" stroke="{INK}" stroke-width="2.2"/>"#
        ));
    }

    /// Text that starts at a pixel.
    pub fn text(&mut self, (x, y): Pixel, text: &str, size_px: f64, colour: &str) {
        let text = escaped(text);
        self.put(format_args!(r#"<text x="{x:.1}" y="{y:.1}" font-size="{size_px}" fill="{colour}">{text}</text>"#));
    }

    pub fn fill(&mut self, corners: [Pixel; 4]) {
        let points = corners.map(|(x, y)| format!("{x:.1},{y:.1}")).join(" ");
        self.put(format_args!(r#"<polygon points="{points}" fill="{INK}" stroke="{INK}" stroke-width="0.4"/>"#));
    }

    /// The whole document, on white.
    pub fn finish(self, title: &str, width_px: f64, height_px: f64) -> String {
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width_px}" height="{height_px}" viewBox="0 0 {width_px} {height_px}"
  role="img" font-family="Helvetica, Arial, sans-serif" stroke-linecap="round" stroke-linejoin="round">
<title>{}</title>
<rect width="100%" height="100%" fill="white"/>
{}</svg>
"#,
            escaped(title),
            self.0
        )
    }

    fn put(&mut self, element: fmt::Arguments) {
        writeln!(self.0, "{element}").expect("a string takes any text");
    }
}

/// `text`, or its start and an ellipsis.
pub fn shortened(text: &str, max_chars: usize) -> String {
    if text.chars().count() <= max_chars {
        text.into()
    } else {
        text.chars().take(max_chars - 1).chain(['…']).collect()
    }
}

fn escaped(text: &str) -> String {
    // XML has no way to write most control characters, or these two non-characters.
    let printable = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "");
    printable.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
