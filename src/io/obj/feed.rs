//! An OBJ file in the form that `tobj` reads rightly.
//!
//! `tobj` takes polylines for faces, stops at comments after data, mixes up faces with and without
//! normals, and gives no line numbers. So it is fed only checked vertices and faces, in runs of
//! faces that are alike.

use std::{
    collections::{BTreeSet, VecDeque},
    io::{self, Read, Write},
};

use glam::DVec3;

use super::statements::{Statement, statements};
use crate::{io::import, scene::Bounds};

/// What a run of faces shares.
#[derive(Clone, Default)]
pub struct Run {
    pub name: String,
    pub material: Option<String>,
    /// Its smoothing group; 0 if it is flat or has normals.
    pub smoothing: u32,
}

pub struct Feed<'a> {
    statements: Box<dyn Iterator<Item = Statement<'a>> + 'a>,
    pending: VecDeque<u8>,
    /// The number of positions, texture coordinates and normals so far.
    counts: [usize; 3],
    next_run: Run,
    /// Which of the three the present run's corners have; `None` starts a new run.
    layout: Option<[bool; 3]>,
    has_colors: bool,
    /// Taken from every position.
    pub origin: DVec3,
    /// What stopped the feed early.
    pub fault: Option<String>,
    /// One for each model that `tobj` returns.
    pub runs: Vec<Run>,
    pub libraries: Vec<String>,
    pub skipped: BTreeSet<&'static str>,
}

impl<'a> Feed<'a> {
    pub fn new(text: &'a str) -> Self {
        let vertices = || statements(text).filter(|statement| statement.keyword() == "v");
        let positions = || vertices().filter_map(|vertex| position(&vertex));
        Self {
            statements: Box::new(statements(text)),
            pending: VecDeque::new(),
            counts: [0; 3],
            next_run: Run::default(),
            layout: None,
            has_colors: vertices().any(|vertex| vertex.words().count() >= 6),
            origin: match positions().next() {
                Some(first) if first.length() > import::FAR => {
                    import::local_origin(Bounds::around(positions()))
                }
                _ => DVec3::ZERO,
            },
            fault: None,
            runs: Vec::new(),
            libraries: Vec::new(),
            skipped: BTreeSet::new(),
        }
    }

    pub fn has_vertices(&self) -> bool {
        self.counts[0] > 0
    }

    fn translate(&mut self, statement: &Statement) -> io::Result<()> {
        match statement.keyword() {
            "v" => self.vertex(statement)?,
            "vt" => self.attribute(statement, 1, 2),
            "vn" => self.attribute(statement, 2, 3),
            "f" => self.face(statement)?,
            "o" | "g" if statement.rest().is_empty() => {}
            "o" | "g" => self.start_run().name = statement.rest().to_owned(),
            "usemtl" => self.start_run().material = Some(statement.rest().to_owned()),
            "s" => {
                self.start_run().smoothing = statement
                    .words()
                    .next()
                    .map_or(0, |group| group.parse().unwrap_or((group == "on").into()))
            }
            "mtllib" => self.libraries.push(statement.rest().to_owned()),
            "l" => self.skip(import::LINES),
            "p" => self.skip(import::POINTS),
            "curv" | "curv2" | "surf" => self.skip("free-form curves and surfaces were skipped"),
            _ => {}
        }
        Ok(())
    }

    fn skip(&mut self, warning: &'static str) {
        self.skipped.insert(warning);
    }

    fn start_run(&mut self) -> &mut Run {
        self.layout = None;
        &mut self.next_run
    }

    fn vertex(&mut self, statement: &Statement) -> io::Result<()> {
        self.counts[0] += 1;
        let position = position(statement).filter(|position| position.is_finite());
        let position =
            position.ok_or_else(|| io::Error::other("a vertex needs three finite numbers"))? - self.origin;
        if self.origin == DVec3::ZERO {
            self.write("v", statement.words().take(3));
        } else {
            write!(self.pending, "v {} {} {}", position.x, position.y, position.z)?;
        }
        if self.has_colors && statement.words().count() >= 6 {
            self.write("", statement.words().skip(3).take(3).map(number_or_nan));
        } else if self.has_colors {
            self.write("", ["1"; 3]);
        }
        Ok(())
    }

    /// Missing numbers are 0. Those such as `-1.#IND` become NaN, which is mended later.
    fn attribute(&mut self, statement: &Statement, kind: usize, numbers: usize) {
        self.counts[kind] += 1;
        let words = statement.rest().split_whitespace().take_while(|word| !word.starts_with('#'));
        self.write(statement.keyword(), words.map(number_or_nan).chain(["0"; 3]).take(numbers));
    }

    fn face(&mut self, statement: &Statement) -> io::Result<()> {
        let (mut layout, mut corners) = ([true; 3], 0);
        for corner in statement.words() {
            let mut indices = corner.splitn(3, '/');
            for (kind, what) in ["vertex", "texture coordinate", "normal"].into_iter().enumerate() {
                let index = indices.next().filter(|index| !index.is_empty()).unwrap_or("0");
                let index: i64 = index
                    .parse()
                    .map_err(|_| io::Error::other(format!("\"{corner}\" is not a corner of a face")))?;
                let (count, is_absent) =
                    (self.counts[kind], kind > 0 && (index == 0 || self.counts[kind] == 0));
                if !is_absent && (index == 0 || index.unsigned_abs() > count as u64) {
                    return Err(io::Error::other(format!(
                        "a face uses {what} {index}, but only {count} come before it"
                    )));
                }
                layout[kind] &= !is_absent;
            }
            corners += 1;
        }
        if corners < 3 {
            self.skip(if corners == 2 { import::LINES } else { import::POINTS });
            return Ok(());
        }
        if self.layout.replace(layout) != Some(layout) {
            self.pending.extend(b"g\n");
            let smoothing = if layout[2] { 0 } else { self.next_run.smoothing };
            self.runs.push(Run { smoothing, ..self.next_run.clone() });
        }
        self.pending.push_back(b'f');
        for corner in statement.words() {
            for ((index, is_kept), separator) in corner.split('/').zip(layout).zip(*b" //") {
                self.pending.push_back(separator);
                self.pending.extend(if is_kept { index } else { "" }.bytes());
            }
        }
        Ok(())
    }

    fn write<'w>(&mut self, keyword: &str, words: impl IntoIterator<Item = &'w str>) {
        self.pending.extend(keyword.bytes());
        for word in words {
            self.pending.push_back(b' ');
            self.pending.extend(word.bytes());
        }
    }
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.pending.len() < buffer.len() && self.fault.is_none() {
            let Some(statement) = self.statements.next() else { break };
            self.fault =
                self.translate(&statement).err().map(|fault| format!("line {}: {fault}", statement.line));
            self.pending.push_back(b'\n');
        }
        self.pending.read(buffer)
    }
}

fn position(vertex: &Statement) -> Option<DVec3> {
    let mut numbers = vertex.words().map(|word| word.parse().ok());
    Some(DVec3::new(numbers.next()??, numbers.next()??, numbers.next()??))
}

fn number_or_nan(word: &str) -> &str {
    if word.parse::<f32>().is_ok() { word } else { "NaN" }
}
