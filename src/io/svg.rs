//! A subdivision's visible regions as vector art.

use std::fmt::{self, Display, Formatter};

use glam::{Vec2, Vec3};

use crate::{
    math::color,
    warnock::{Region, Rule, Subdivision},
};

/// XML parsers refuse very long attributes, so a path holds no more squares or lines than this.
const PARTS_A_PATH: usize = 4096;

/// Displays as an SVG document: one group an object, titled with its name, and one path a colour.
#[derive(Clone, Copy, Debug)]
pub struct Svg<'a> {
    subdivision: &'a Subdivision<'a>,
    squares: bool,
    lines: bool,
}

impl<'a> Svg<'a> {
    /// The visible regions, in pixels of the subdivision's picture.
    pub fn new(subdivision: &'a Subdivision<'a>) -> Self {
        Self { subdivision, squares: false, lines: false }
    }

    /// Whether the finished squares are drawn over the regions, coloured by rule.
    pub fn with_squares(self, squares: bool) -> Self {
        Self { squares, ..self }
    }

    /// Whether it holds the visible lines alone, black on nothing, in the regions' place.
    pub fn with_lines(self, lines: bool) -> Self {
        Self { lines, ..self }
    }

    fn write_regions(&self, f: &mut Formatter, size: &str) -> fmt::Result {
        let ((regions, background), backdrop) =
            (self.subdivision.regions_and_background(), hex(srgb(self.subdivision.backdrop())));
        writeln!(f, r#"<rect {size} fill="{backdrop}"/>"#)?;
        // Viewers smooth each path alone, which leaves seams. A stroked copy lies under them and shows nowhere else.
        writeln!(f, r##"<use xlink:href="#regions" stroke-width="1" stroke-linejoin="bevel"/>"##)?;
        writeln!(f, r#"<g stroke-width="0"><g id="regions">"#)?;
        regions
            .chunk_by(|a, b| a.object == b.object)
            .try_for_each(|regions| self.write_object(f, regions))?;
        writeln!(f, "</g></g>")?;
        write_path(f, &format!(r#"id="background" fill="{backdrop}""#), &background, "Z")
    }

    fn write_lines(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(
            f,
            r#"<g id="lines" fill="none" stroke="black" stroke-linecap="round" stroke-linejoin="round">"#
        )?;
        self.subdivision.lines().chunks(PARTS_A_PATH).try_for_each(|lines| write_path(f, "", lines, ""))?;
        writeln!(f, "</g>")
    }

    fn write_object(&self, f: &mut Formatter, regions: &[Region]) -> fmt::Result {
        let name = self.subdivision.scene().objects.get(regions[0].object).map_or("", |object| &object.name);
        writeln!(f, "<g><title>{}</title>", text(name))?;
        for region in regions {
            write_path(f, &format!(r#"fill="{0}" stroke="{0}""#, hex(region.color)), &region.outlines, "Z")?;
        }
        writeln!(f, "</g>")
    }

    fn write_squares(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, r#"<g id="squares" fill="none" stroke-width="0.25">"#)?;
        for rule in Rule::ALL {
            let squares: Vec<_> = self
                .subdivision
                .squares()
                .filter(|square| square.rule == rule && square.is_drawn())
                .collect();
            for batch in squares.chunks(PARTS_A_PATH) {
                write!(f, r#"<path stroke="{}" d=""#, hex(srgb(rule.color())))?;
                for square in batch {
                    let (min, max) = (square.min, square.max);
                    write!(f, "M{},{}H{}V{}H{}Z", min.x, min.y, max.x, max.y, min.x)?;
                }
                writeln!(f, r#""/>"#)?;
            }
        }
        writeln!(f, "</g>")
    }
}

impl Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let [width, height] = self.subdivision.size().to_array();
        let size = format!(r#"width="{width}" height="{height}""#);
        writeln!(f, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        let spaces = r#"xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink""#;
        writeln!(f, r#"<svg {spaces} {size} viewBox="0 0 {width} {height}">"#)?;
        if self.lines { self.write_lines(f) } else { self.write_regions(f, &size) }?;
        if self.squares {
            self.write_squares(f)?;
        }
        writeln!(f, "</svg>")
    }
}

/// `end` follows each list of points.
fn write_path(f: &mut Formatter, attributes: &str, parts: &[Vec<Vec2>], end: &str) -> fmt::Result {
    write!(f, r#"<path {attributes} d=""#)?;
    for part in parts {
        for (index, point) in part.iter().enumerate() {
            write!(f, "{}{},{}", if index == 0 { 'M' } else { ' ' }, point.x, point.y)?;
        }
        f.write_str(end)?;
    }
    writeln!(f, r#""/>"#)
}

fn srgb(linear: Vec3) -> [u8; 3] {
    linear.to_array().map(color::encode_srgb)
}

fn hex([r, g, b]: [u8; 3]) -> String {
    format!("#{r:02x}{g:02x}{b:02x}")
}

/// A name as XML text. The few characters that XML 1.0 cannot hold at all are replaced.
fn text(name: &str) -> String {
    let forbidden =
        |c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    xml::escape::escape_str_pcdata(&name.replace(forbidden, "\u{fffd}")).into_owned()
}

#[cfg(test)]
mod tests {
    use glam::UVec2;
    use xml::reader::{EventReader, XmlEvent};

    use super::*;
    use crate::scene::builtin;

    #[test]
    fn names_stay_text_and_hidden_objects_are_left_out() {
        let mut scene = builtin::cornell_box();
        let (floor, object) = scene.objects.iter().next().unwrap();
        let mut hidden = object.clone();
        hidden.name = "Hidden".into();
        scene.objects.add(hidden);
        scene.objects.get_mut(floor).unwrap().name = "</title><b>\"R&D\" ❤]]>\0".into();
        let subdivision = Subdivision::new(&scene, &scene.cameras[0], UVec2::splat(128), 2).unwrap();
        let svg = Svg::new(&subdivision).with_squares(true).to_string();

        let mut titles = Vec::new();
        for event in EventReader::from_str(&svg) {
            match event.unwrap() {
                XmlEvent::Characters(title) => titles.push(title),
                XmlEvent::StartElement { name, .. } => assert_ne!(name.local_name, "b"),
                _ => {}
            }
        }
        assert_eq!(titles[0], "</title><b>\"R&D\" ❤]]>\u{fffd}");
        assert_eq!(titles.len(), scene.objects.len() - 1);
        assert!(svg.contains(r#"id="squares""#));
    }
}
