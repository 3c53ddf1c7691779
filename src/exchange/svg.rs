//! A subdivision's visible regions as vector art.

use std::fmt::{self, Display, Formatter};

use glam::Vec3;

use crate::{
    math::color,
    warnock::{Region, Rule, Subdivision},
};

/// XML parsers refuse very long attributes, so a path holds no more squares than this.
const SQUARES_A_PATH: usize = 4096;

/// Displays as an SVG document: one group an object, titled with its name, and one path a colour.
#[derive(Clone, Copy, Debug)]
pub struct Svg<'a> {
    subdivision: &'a Subdivision<'a>,
    squares: bool,
}

impl<'a> Svg<'a> {
    /// The visible regions, in pixels of the subdivision's picture.
    pub fn new(subdivision: &'a Subdivision<'a>) -> Self {
        Self { subdivision, squares: false }
    }

    /// Whether the finished squares are drawn over the regions, coloured by rule.
    pub fn with_squares(self, squares: bool) -> Self {
        Self { squares, ..self }
    }

    fn write_object(&self, f: &mut Formatter, regions: &[Region]) -> fmt::Result {
        let name = self.subdivision.scene().objects.get(regions[0].object).map_or("", |object| &object.name);
        writeln!(f, "<g><title>{}</title>", text(name))?;
        for region in regions {
            write!(f, r#"<path fill="{0}" stroke="{0}" d=""#, hex(region.color))?;
            for outline in &region.outlines {
                for (index, corner) in outline.iter().enumerate() {
                    write!(f, "{}{},{}", if index == 0 { 'M' } else { ' ' }, corner.x, corner.y)?;
                }
                f.write_str("Z")?;
            }
            writeln!(f, r#""/>"#)?;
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
            for batch in squares.chunks(SQUARES_A_PATH) {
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
        writeln!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}">"#)?;
        writeln!(f, r#"<rect {size} fill="{}"/>"#, hex(srgb(self.subdivision.backdrop())))?;
        // Viewers smooth each path alone, and a thin stroke hides the seams that this leaves.
        writeln!(f, r#"<g id="regions" stroke-width="0.5" stroke-linejoin="round">"#)?;
        for regions in self.subdivision.regions().chunk_by(|a, b| a.object == b.object) {
            self.write_object(f, regions)?;
        }
        writeln!(f, "</g>")?;
        if self.squares {
            self.write_squares(f)?;
        }
        writeln!(f, "</svg>")
    }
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
