//! The plugin's description of an optimized nest. `docs/report.md` defines the format; unknown fields are ignored.

use anyhow::{Result, ensure};
use serde::Deserialize;

const VERSION: u64 = 1;
/// The most iterations along an axis that can be drawn.
const MAX_SIDE: u64 = 64;

#[derive(Deserialize, PartialEq)]
pub struct Description {
    pub before: Vec<String>,
    pub after: Vec<String>,
    pub pictures: Vec<Picture>,
    pub omitted: Option<String>,
}

#[derive(Deserialize, PartialEq)]
pub struct Picture {
    pub statement: String,
    pub axes: Vec<String>,
    pub fixed: Vec<(String, i64)>,
    pub points: Vec<Point>,
    pub dependences: Vec<Arrows>,
}

#[derive(Deserialize, PartialEq)]
pub struct Point {
    pub at: Vec<i64>,
    pub step: usize,
    #[serde(default)]
    pub tiles: Vec<i64>,
}

#[derive(Deserialize, PartialEq)]
pub struct Arrows {
    pub kind: String,
    pub array: String,
    pub pairs: Vec<(usize, usize)>,
}

impl Description {
    pub fn parse(json: &str) -> Result<Description> {
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        let Header { version } = serde_json::from_str(json)?;
        ensure!(version == VERSION, "it has version {version}, and this polly-rs reads version {VERSION}");
        let description: Description = serde_json::from_str(json)?;
        description.pictures.iter().try_for_each(Picture::check)?;
        Ok(description)
    }
}

impl Picture {
    /// What drawing relies on.
    fn check(&self) -> Result<()> {
        let count = self.points.len();
        ensure!(count > 0 && matches!(self.axes.len(), 1 | 2), "a picture needs points, and one or two axes");
        let is_near = |point: &Point| point.at.iter().zip(&self.points[0].at).all(|(a, b)| a.abs_diff(*b) < MAX_SIDE);
        let fits = |point: &Point| point.at.len() == self.axes.len() && point.step < count && is_near(point);
        ensure!(self.points.iter().all(fits), "a point lies outside its picture");
        let mut pairs = self.dependences.iter().flat_map(|arrows| &arrows.pairs);
        ensure!(pairs.all(|&(from, to)| from.max(to) < count), "a dependence names no point");
        Ok(())
    }
}
