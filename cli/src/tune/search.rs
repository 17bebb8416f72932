//! Chooses the candidates: a few guesses for every nest, then coordinate descent from each nest's best guess.
//!
//! A descent goes on even while it is slower than `-polly` alone, since the gain often needs order, tiles and jam
//! together. Nests whose guesses moved the time most come first, so that a cold nest costs little of the budget.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::{Itertools, iproduct};

use super::recipe::{Book, Recipe};
use super::remarks::Nest;

const TILE_SIZES: [u32; 9] = [1, 4, 8, 16, 32, 64, 128, 256, 512];
const JAM_FACTORS: [u32; 4] = [1, 2, 4, 8];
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

/// Each loop in turn as the innermost, which decides strides and vectors; jammed, tiled, and as it is.
fn guesses(depth: usize) -> Vec<Recipe> {
    let shapes = iproduct!([(1, 4), (64, 1), (1, 1)], (0..depth).rev());
    let guess = |((size, jam), innermost)| Recipe {
        order: (0..depth).filter(|&each| each != innermost).chain([innermost]).collect(),
        tiles: vec![size; depth],
        jam,
    };
    shapes.map(guess).collect()
}

#[derive(Clone, Copy, Hash)]
enum Coordinate {
    Order,
    AllTiles,
    Tile(usize),
    Jam,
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
            Coordinate::Jam => JAM_FACTORS.map(|jam| with(&|recipe| recipe.jam = jam)).into(),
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
        let coordinates =
            [Coordinate::Order, Coordinate::Jam, Coordinate::AllTiles].into_iter().chain(tiles).collect_vec();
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
            0.7 + 0.2 * (tiles + apart(&recipe.jam, &self.optimum.jam) + misplaced as f64)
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
        let nests = names.iter().map(|&name| Nest { name: name.into(), place: name.into(), depth: 3 }).collect_vec();
        let optimum = Recipe { order: vec![2, 1, 0], tiles: vec![8, 1, 256], jam: 2 };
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
