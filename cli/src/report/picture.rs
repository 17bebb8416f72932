//! Draws a slice of iterations three times: with its dependences, in the source's order, and in the new one.

use std::collections::HashMap;

use itertools::Itertools;
use maud::{Markup, html};

use super::description::{Picture, Point};

const CELL: i64 = 24;
const MARGIN: i64 = 44;
const KINDS: [(&str, &str); 5] = [
    ("flow", "reads what was written to"),
    ("indirect", "reads, through another statement, what was written to"),
    ("anti", "overwrites what was read from"),
    ("output", "overwrites what was written to"),
    ("reduction", "accumulates into"),
];

/// Markers that all pictures of a page share.
pub fn arrowheads() -> Markup {
    html! {
        svg.markers aria-hidden="true" { defs { @for (kind, _) in KINDS {
            marker.(kind) #(kind) viewBox="0 0 6 6" refX="5" refY="3" markerWidth="6" markerHeight="6"
                markerUnits="userSpaceOnUse" orient="auto" { path d="M0 0L6 3L0 6z" {} }
        } } }
    }
}

/// The outer loop runs down and the inner one to the right, as in a C array.
struct Grid<'a> {
    picture: &'a Picture,
    /// The least value along each axis.
    origin: Vec<i64>,
    /// The column and row of each point.
    cells: Vec<(i64, i64)>,
    size: (i64, i64),
}

pub fn figure(picture: &Picture) -> Markup {
    let grid = Grid::new(picture);
    let fixed = picture.fixed.iter().map(|(name, value)| format!("{name} = {value}")).join(", ");
    let borders = grid.borders();
    let after = if borders.0.is_empty() { "New order" } else { "New order and tiles" };
    html! {
        figure {
            div.panels {
                (grid.panel("Dependences", grid.arrows()))
                (grid.panel("Source order", grid.order(&(0..picture.points.len()).collect_vec())))
                (grid.panel(after, html! {
                    (grid.order(&picture.points.iter().map(|point| point.step).collect_vec())) (borders)
                }))
            }
            figcaption {
                "Iterations of " code { (picture.statement) } @if !fixed.is_empty() { " with " code { (fixed) } }
                ", numbered in the order in which they run. "
                @if picture.dependences.is_empty() { "None of them depends directly on another." }
                @for arrows in &picture.dependences {
                    @let (kind, words) = kind(&arrows.kind);
                    span.legend.(kind) { b { "→ " } (words) " " code { (arrows.array) } } " "
                }
            }
        }
    }
}

/// A kind that a later release has added is drawn like an output dependence.
fn kind(name: &str) -> (&'static str, &'static str) {
    KINDS.into_iter().find(|(known, _)| *known == name).unwrap_or(("output", "waits for an access to"))
}

fn centre(cell: i64) -> i64 {
    cell * CELL + CELL / 2
}

impl Grid<'_> {
    fn new(picture: &Picture) -> Grid<'_> {
        let least = |axis: usize| picture.points.iter().map(|point| point.at[axis]).min().unwrap_or(0);
        let origin = (0..picture.axes.len()).map(least).collect_vec();
        let cell = |point: &Point| {
            let mut offsets = point.at.iter().zip(&origin).rev().map(|(value, least)| value - least);
            (offsets.next().unwrap_or(0), offsets.next().unwrap_or(0))
        };
        let cells = picture.points.iter().map(cell).collect_vec();
        let size = cells.iter().fold((1, 1), |(columns, rows), (x, y)| (columns.max(x + 1), rows.max(y + 1)));
        Grid { picture, origin, cells, size }
    }

    fn panel(&self, title: &str, content: Markup) -> Markup {
        let (width, height) = (self.size.0 * CELL + MARGIN + 4, self.size.1 * CELL + MARGIN + 4);
        let (axes, inner) = (&self.picture.axes, self.origin.len() - 1);
        html! {
            div {
                h3 { (title) }
                svg role="img" aria-label=(title) width=(width) viewBox=(format!("-{MARGIN} -{MARGIN} {width} {height}")) {
                    text.axis x=(self.size.0 * CELL / 2) y="-30" { (axes[inner]) " →" }
                    @for x in 0..self.size.0 { text.tick x=(centre(x)) y="-10" { (self.origin[inner] + x) } }
                    @if inner > 0 {
                        text.axis transform="rotate(-90)" x=(-self.size.1 * CELL / 2) y="-34" { "← " (axes[0]) }
                        @for y in 0..self.size.1 { text.tick x="-14" y=(centre(y)) { (self.origin[0] + y) } }
                    }
                    (content)
                }
            }
        }
    }

    /// Each point in a colour from light to dark by its step.
    fn order(&self, steps: &[usize]) -> Markup {
        html! { @for (&(x, y), &step) in self.cells.iter().zip(steps) {
            @let late = 100 * step / steps.len();
            @let colour = format!("hsl({} 62% {}%)", 70 + late * 3 / 2, 90 - late * 28 / 100);
            rect x=(x * CELL) y=(y * CELL) width=(CELL - 1) height=(CELL - 1) fill=(colour) {}
            text.step x=(centre(x)) y=(centre(y)) { (step + 1) }
        } }
    }

    /// Lines between neighbours in different tiles, thick for the outermost tiles that differ at all.
    fn borders(&self) -> Markup {
        let tiles: HashMap<_, _> = self.cells.iter().zip(&self.picture.points).map(|(c, p)| (*c, &p.tiles)).collect();
        let level = |a: &Vec<i64>, b: &Vec<i64>| (a != b).then(|| a.iter().zip(b).take_while(|(a, b)| a == b).count());
        let sides = self.cells.iter().cartesian_product([(1, 0), (0, 1)]).filter_map(|(&(x, y), (right, down))| {
            let level = level(tiles[&(x, y)], tiles.get(&(x + right, y + down))?)?;
            Some((level, [x + right, y + down, x + 1, y + 1].map(|corner| corner * CELL)))
        });
        let sides = sides.collect_vec();
        let outermost = sides.iter().map(|(level, _)| *level).min();
        html! { @for (level, [x1, y1, x2, y2]) in sides {
            line.tile.outer[Some(level) == outermost] x1=(x1) y1=(y1) x2=(x2) y2=(y2) {}
        } }
    }

    /// All arrows, with those into the most central point that has any standing out.
    fn arrows(&self) -> Markup {
        let all =
            self.picture.dependences.iter().flat_map(|arrows| arrows.pairs.iter().map(|&pair| (&arrows.kind, pair)));
        let off_centre = |&point: &usize| {
            (2 * self.cells[point].0 - self.size.0).abs() + (2 * self.cells[point].1 - self.size.1).abs()
        };
        let focus = all.clone().map(|(_, (_, to))| to).min_by_key(off_centre);
        html! {
            @for (index, &(x, y)) in self.cells.iter().enumerate() {
                circle.focus[Some(index) == focus] cx=(centre(x)) cy=(centre(y)) r="2.5" {}
            }
            @for (name, (from, to)) in all {
                @let (kind, _) = kind(name);
                path.arrow.(kind).focus[Some(to) == focus] d=(self.curve(from, to)) marker-end=(format!("url(#{kind})")) {}
            }
        }
    }

    /// Stops short of both points, and bends if it would otherwise run through others.
    fn curve(&self, from: usize, to: usize) -> String {
        let [(x1, y1), (x2, y2)] =
            [from, to].map(|at| (centre(self.cells[at].0) as f64, centre(self.cells[at].1) as f64));
        let length = (x2 - x1).hypot(y2 - y1).max(1.0);
        let (dx, dy) = ((x2 - x1) / length, (y2 - y1) / length);
        let bend = if length < 1.5 * CELL as f64 { 0.0 } else { length / 5.0 };
        let (bend_x, bend_y) = (x1.midpoint(x2) + dy * bend, y1.midpoint(y2) - dx * bend);
        let [x1, y1, x2, y2] = [x1 + 4.0 * dx, y1 + 4.0 * dy, x2 - 4.0 * dx, y2 - 4.0 * dy];
        format!("M{x1:.0} {y1:.0}Q{bend_x:.0} {bend_y:.0} {x2:.0} {y2:.0}")
    }
}
