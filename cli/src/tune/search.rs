//! Chooses the candidates: a few guesses for every nest, then coordinate descent from each nest's best guess.
//!
//! A descent goes on even while it is slower than `-polly` alone, since the gain often needs order, tiles and jam
//! together. Nests whose guesses moved the time most come first, so that a cold nest costs little of the budget.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::{Itertools, iproduct};

use super::recipe::{Book, Last, Recipe};
use super::remarks::Nest;

const TILE_SIZES: [u32; 9] = [1, 4, 8, 16, 32, 64, 128, 256, 512];
const JAM_FACTORS: [u32; 4] = [1, 2, 4, 8];
const LANE_WIDTHS: [u32; 5] = [2, 4, 8, 16, 32];
/// Blocks of rows and columns that fill the registers of some target, in `double` or in `float`.
const FIRST_BLOCKS: [[u32; 2]; 6] = [[4, 4], [6, 8], [6, 16], [8, 24], [8, 48], [1, 32]];
const BLOCK_SIZES: [&[u32]; 2] = [&[2, 3, 4, 6, 8, 12], &[4, 8, 12, 16, 24, 32, 48, 64]];
/// About the rows, columns and depths that the plugin chooses.
const USUAL_STAGES: [u32; 3] = [192, 2048, 256];
const STAGE_SIZES: [&[u32]; 3] = [&[48, 96, 192, 384], &[256, 1024, 2048, 4096], &[64, 128, 256, 512]];
/// The share of the time that a step of the descent must save.
const STEP_GAIN: f64 = 0.01;

pub trait Judge {
    type Stop;

    /// The best book so far.
    fn best(&self) -> &Book;

    /// The time with the best book and this recipe in it, relative to the baseline; `None` if it is rejected.
    fn cost(&mut self, nest: &Nest, recipe: &Recipe) -> Result<Option<f64>, Self::Stop>;
}

pub fn search<J: Judge>(nests: &[Nest], seed: u64, judge: &mut J) -> Result<(), J::Stop> {
    let mut descents = nests.iter().map(|nest| Descent::new(nest, seed)).collect_vec();
    for descent in &mut descents {
        descent.try_all(guesses(descent.nest.depth), judge)?;
    }
    descents.sort_by(|a, b| b.spread().total_cmp(&a.spread()));
    for descent in &mut descents {
        descent.descend(judge)?;
    }
    Ok(())
}

/// Each loop in turn as the innermost, which decides strides and vectors; jammed, tiled, and as it is. Then the
/// source's order in lanes, and as a block, which picks an order of its own.
fn guesses(depth: usize) -> Vec<Recipe> {
    let shapes = iproduct!([(1, 4), (64, 1), (1, 1)], (0..depth).rev());
    let guess = |((size, jam), innermost)| Recipe {
        order: (0..depth).filter(|&each| each != innermost).chain([innermost]).collect(),
        tiles: vec![size; depth],
        last: Last::Jam(jam),
    };
    let plain = |last| Recipe { order: (0..depth).collect(), tiles: vec![1; depth], last };
    let lanes = plain(Last::Lanes(None));
    if depth == 1 {
        return vec![lanes];
    }
    shapes.map(guess).chain([lanes]).chain([Last::Staged(None, None), Last::Block(None)].map(plain)).collect()
}

/// `sizes` with each of `choices` in place of the one at `index`.
fn varied<const N: usize>(sizes: [u32; N], index: usize, choices: &[u32]) -> Vec<Option<[u32; N]>> {
    choices.iter().map(|&size| Some(std::array::from_fn(|at| if at == index { size } else { sizes[at] }))).collect()
}

/// The steps of the same kind as `last` with another size at `index`.
fn resized(last: Last, index: usize) -> Vec<Last> {
    let blocks = |cells: Option<[u32; 2]>| {
        cells.map_or(FIRST_BLOCKS.map(Some).into(), |cells| varied(cells, index, BLOCK_SIZES[index])).into_iter()
    };
    match (last, index) {
        (Last::Jam(_), 0) => JAM_FACTORS.map(Last::Jam).into(),
        (Last::Lanes(_), 0) => LANE_WIDTHS.map(Some).map(Last::Lanes).into(),
        (Last::Block(cells), 0 | 1) => blocks(cells).map(Last::Block).collect(),
        (Last::Staged(cells, tiles), 0 | 1) => blocks(cells).map(|cells| Last::Staged(cells, tiles)).collect(),
        (Last::Staged(cells, tiles), 2..) => {
            let others = varied(tiles.unwrap_or(USUAL_STAGES), index - 2, STAGE_SIZES[index - 2]);
            others.into_iter().map(|tiles| Last::Staged(cells, tiles)).collect()
        }
        _ => Vec::new(),
    }
}

#[derive(Clone, Copy, Hash)]
enum Coordinate {
    Order,
    AllTiles,
    Tile(usize),
    /// One of the sizes of the last step.
    Last(usize),
}

impl Coordinate {
    /// The recipes that differ from `from` in this coordinate alone.
    fn line(self, from: &Recipe) -> Vec<Recipe> {
        let depth = from.order.len();
        let with = |change: &dyn Fn(&mut Recipe)| {
            let mut recipe = from.clone();
            change(&mut recipe);
            recipe
        };
        match self {
            Coordinate::Last(index) => {
                resized(from.last, index).into_iter().map(|last| Recipe { last, ..from.clone() }).collect()
            }
            // A block picks its own order, and stages their own tiles.
            Coordinate::Order if matches!(from.last, Last::Block(_)) => Vec::new(),
            _ if depth == 1 || matches!(from.last, Last::Staged(..)) => Vec::new(),
            Coordinate::Order => iproduct!(0..depth, 0..depth)
                .flat_map(|(old, new)| {
                    let shift = |recipe: &mut Recipe| {
                        let moved = recipe.order.remove(old);
                        recipe.order.insert(new, moved);
                    };
                    [with(&shift), with(&|recipe| recipe.order.swap(old, new))]
                })
                .collect(),
            Coordinate::AllTiles => [1, 16, 64, 256].map(|size| with(&|recipe| recipe.tiles.fill(size))).into(),
            Coordinate::Tile(each) => {
                // Sizes within a factor of four; no tiling is next to every size.
                let old = from.tiles[each];
                let is_near = |&new: &u32| old == 1 || new == 1 || (old / 4..=old * 4).contains(&new);
                TILE_SIZES.into_iter().filter(is_near).map(|size| with(&|recipe| recipe.tiles[each] = size)).collect()
            }
        }
    }
}

struct Descent<'a> {
    nest: &'a Nest,
    seed: u64,
    tried: HashMap<Recipe, Option<f64>>,
    /// The point that the descent has reached, with its cost.
    current: Option<(Recipe, f64)>,
    /// The recipes of the other nests when `current` was timed.
    others: Book,
}

impl<'a> Descent<'a> {
    fn new(nest: &'a Nest, seed: u64) -> Self {
        Descent { nest, seed, tried: HashMap::new(), current: None, others: Book::new() }
    }

    /// How much time hangs on this nest, as far as the recipes tried can tell.
    fn spread(&self) -> f64 {
        let costs = self.tried.values().flatten().minmax().into_option();
        costs.map_or(0.0, |(least, most)| most - least)
    }

    /// Returns whether the descent moved.
    fn try_all<J: Judge>(&mut self, recipes: Vec<Recipe>, judge: &mut J) -> Result<bool, J::Stop> {
        self.refresh(judge)?;
        let mut moved = false;
        for recipe in recipes {
            if recipe.steps().is_empty() || self.tried.contains_key(&recipe) {
                continue;
            }
            let cost = judge.cost(self.nest, &recipe)?;
            self.tried.insert(recipe.clone(), cost);
            let bar = self.current.as_ref().map_or(f64::INFINITY, |(_, cost)| cost * (1.0 - STEP_GAIN));
            if let Some(cost) = cost.filter(|&cost| cost < bar) {
                self.current = Some((recipe, cost));
                moved = true;
            }
        }
        Ok(moved)
    }

    /// Times the current point again if another nest has changed, lest that nest's gain be credited to a step here.
    fn refresh<J: Judge>(&mut self, judge: &mut J) -> Result<(), J::Stop> {
        let mut others = judge.best().clone();
        others.remove(&self.nest.name);
        if others != self.others
            && let Some((recipe, _)) = self.current.take()
        {
            self.current = judge.cost(self.nest, &recipe)?.map(|cost| (recipe, cost));
        }
        self.others = others;
        Ok(())
    }

    fn descend<J: Judge>(&mut self, judge: &mut J) -> Result<(), J::Stop> {
        let tiles = (0..self.nest.depth).map(Coordinate::Tile).sorted_by_key(|each| self.rank(each));
        let sizes = (0..BLOCK_SIZES.len() + STAGE_SIZES.len()).map(Coordinate::Last);
        let coordinates =
            [Coordinate::Order].into_iter().chain(sizes).chain([Coordinate::AllTiles]).chain(tiles).collect_vec();
        loop {
            let mut moved = false;
            for coordinate in &coordinates {
                let Some((from, _)) = &self.current else { return Ok(()) };
                let line = coordinate.line(from).into_iter().sorted_by_key(|each| self.rank(each)).collect();
                moved |= self.try_all(line, judge)?;
            }
            if !moved {
                return Ok(());
            }
        }
    }

    /// Sorting by this shuffles, in a way that the seed fixes.
    fn rank(&self, item: &impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.seed, item).hash(&mut hasher);
        hasher.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The nest `hot` is fastest at `optimum`, and only near it beats the baseline. Other nests take no time.
    struct Bowl {
        optimum: Recipe,
        best: Book,
        asked: Vec<(String, Recipe)>,
    }

    impl Bowl {
        fn time(&self, recipe: Option<&Recipe>) -> f64 {
            let Some(recipe) = recipe else { return 1.0 };
            let apart = |a: &u32, b: &u32| f64::from(a.ilog2().abs_diff(b.ilog2()));
            let tiles: f64 = recipe.tiles.iter().zip(&self.optimum.tiles).map(|(a, b)| apart(a, b)).sum();
            let misplaced = recipe.order.iter().zip(&self.optimum.order).filter(|(a, b)| a != b).count();
            let missed =
                |a: Option<&[u32]>, b: &[u32]| a.map_or(b.len(), |a| a.iter().zip(b).filter(|(a, b)| a != b).count());
            let last = match (recipe.last, self.optimum.last) {
                (Last::Jam(own), Last::Jam(best)) => apart(&own, &best),
                (Last::Lanes(own), Last::Lanes(best)) => f64::from(own != best),
                (Last::Staged(cells, tiles), Last::Staged(Some(best_cells), Some(best_tiles))) => {
                    let (cells, tiles) = (cells.as_ref().map(|own| &own[..]), tiles.as_ref().map(|own| &own[..]));
                    (missed(cells, &best_cells) + missed(tiles, &best_tiles)) as f64
                }
                _ => 50.0,
            };
            0.7 + 0.2 * (tiles + last + misplaced as f64)
        }
    }

    impl Judge for Bowl {
        type Stop = ();

        fn best(&self) -> &Book {
            &self.best
        }

        fn cost(&mut self, nest: &Nest, recipe: &Recipe) -> Result<Option<f64>, ()> {
            self.asked.push((nest.name.clone(), recipe.clone()));
            let best = self.time(self.best.get("hot"));
            let cost = if nest.name == "hot" { self.time(Some(recipe)) } else { best };
            if cost < best {
                self.best.insert(nest.name.clone(), recipe.clone());
            }
            Ok((nest.name != "refused").then_some(cost))
        }
    }

    fn explore(names: &[&str], seed: u64) -> Bowl {
        explore_for(Recipe { order: vec![2, 1, 0], tiles: vec![8, 1, 256], last: Last::Jam(2) }, names, seed)
    }

    fn explore_for(optimum: Recipe, names: &[&str], seed: u64) -> Bowl {
        let nests = names.iter().map(|&name| Nest { name: name.into(), place: name.into(), depth: 3 }).collect_vec();
        let mut bowl = Bowl { optimum, best: Book::new(), asked: Vec::new() };
        search(&nests, seed, &mut bowl).unwrap();
        bowl
    }

    #[test]
    fn reaches_an_optimum_that_no_guess_is_near() {
        for seed in 0..10 {
            let bowl = explore(&["hot"], seed);
            assert!(guesses(3).iter().all(|guess| bowl.time(Some(guess)) > 1.0));
            assert_eq!(bowl.best["hot"], bowl.optimum);
            assert!(bowl.asked.iter().all_unique());
            assert!(bowl.asked.len() < 100, "{} of 17,496 points", bowl.asked.len());
        }
    }

    #[test]
    fn reaches_the_sizes_of_lanes_blocks_and_stages() {
        for (order, last, text) in [
            (vec![1, 0, 2], Last::Lanes(Some(16)), "interchange(2,1,3) lanes(16)"),
            (vec![0, 1, 2], Last::Staged(Some([4, 16]), Some([96, 256, 128])), "block(4,16) stage(96,256,128)"),
        ] {
            let bowl = explore_for(Recipe { order, tiles: vec![1; 3], last }, &["hot"], 0);
            assert_eq!(bowl.best["hot"].to_string(), text);
        }
    }

    #[test]
    fn the_seed_fixes_the_candidates() {
        assert_eq!(explore(&["hot"], 1).asked, explore(&["hot"], 1).asked);
        assert_ne!(explore(&["hot"], 1).asked, explore(&["hot"], 2).asked);
    }

    #[test]
    fn the_budget_goes_to_the_hot_nest_first() {
        let bowl = explore(&["cold", "refused", "hot"], 0);
        let turns = bowl.asked.iter().map(|(nest, _)| nest.as_str()).dedup().collect_vec();
        assert_eq!(turns, ["cold", "refused", "hot", "cold"]);
    }
}
