//! The loop order and tile sizes that one statement would like, if it were alone.

use super::edges::{Edge, Edges};
use crate::cost::CostModel;
use crate::model::{Options, Result, Statement};
use crate::schedule::{Block, Carries, Loop, Row, Tree};
use itertools::Itertools;

/// Beyond this many loops only the innermost is chosen; the others keep their order.
const MAX_PERMUTED: usize = 4;
const TILE_SIZES: [i64; 7] = [512, 256, 128, 64, 32, 16, 8];
/// A departure from the source must promise this much, since the model is rough.
const MARGIN: f64 = 0.95;

/// How far scheduling has got with one statement. The masks have a bit for each counter.
#[derive(Clone, Debug, Default)]
pub(super) struct Progress {
    /// Has its own loop already, or takes a single value.
    pub fixed: u32,
    /// Was in a band whose tiling has been decided.
    pub banded: u32,
    /// The enclosing tile loops: a counter and a size.
    pub tiles: Vec<(usize, i64)>,
}

pub(super) struct Wish {
    /// The counters that are not yet fixed, outermost first.
    pub order: Vec<usize>,
    /// By counter.
    pub tiles: Vec<Option<i64>>,
}

impl Wish {
    /// A tile size for a loop that must have one to bound a scalar's storage.
    pub fn bounded_tile(&self, counter: usize, is_tied: impl Fn(&usize) -> bool) -> i64 {
        if self.order.last() == Some(&counter) {
            512
        } else if self.order.iter().take_while(|other| is_tied(other)).contains(&counter) && !self.is_tiled() {
            1
        } else {
            16
        }
    }

    fn is_tiled(&self) -> bool {
        self.tiles.iter().any(Option::is_some)
    }
}

/// What a statement's own dependences allow.
pub(super) struct Obstacles {
    /// For each convex piece of a dependence, the least distance along each counter.
    least_distances: Vec<Vec<Option<i64>>>,
    /// By counter: what its loop carries when it is the innermost.
    innermost: Vec<Carries>,
}

impl Obstacles {
    pub fn new(own: &Edges, depth: usize, innermost: Vec<Carries>) -> Result<Obstacles> {
        let mut least_distances = Vec::new();
        for edge in own.binding() {
            for pairs in edge.pairs.pieces()? {
                let piece = Edge { pairs, ..edge.clone() };
                let rows = (0..depth).map(|counter| Row::new(depth, Some(counter)));
                least_distances.push(rows.map(|row| piece.least_distance(&row, &row)).try_collect()?);
            }
        }
        Ok(Obstacles { least_distances, innermost })
    }

    fn allows(&self, order: &[usize]) -> bool {
        let first_step = |least: &Vec<Option<i64>>| order.iter().map(|&c| least[c]).find(|&least| least != Some(0));
        self.least_distances.iter().all(|least| first_step(least).is_none_or(|step| step > Some(0)))
    }

    fn allows_tiling(&self, counter: usize) -> bool {
        self.least_distances.iter().all(|least| least[counter] >= Some(0))
    }
}

pub(super) fn for_statement(
    cost: &CostModel,
    options: &Options,
    statement: &Statement,
    progress: &Progress,
    obstacles: &Obstacles,
) -> Result<Wish> {
    let depth = statement.depth();
    let (fixed, open): (Vec<usize>, Vec<usize>) = (0..depth).partition(|counter| progress.fixed >> counter & 1 == 1);
    let wrap = |body: Tree, counter: usize, tile: i64| {
        let rows = [(statement.id, Row::new(depth, Some(counter)))].into();
        Loop { carries: obstacles.innermost[counter], ..Loop::new(rows, tile, body) }
    };
    let outer = fixed.iter().map(|&counter| (counter, 1)).chain(progress.tiles.iter().copied());
    let outer = outer.map(|(counter, tile)| wrap(Tree::Leaf(statement.id), counter, tile)).collect_vec();
    let price = |wish: &Wish| {
        let tiles = wish.order.iter().filter_map(|&counter| Some((counter, wish.tiles[counter]?)));
        let loops = tiles.chain(wish.order.iter().map(|&counter| (counter, 1))).rev();
        let tree = loops.fold(Tree::Leaf(statement.id), |body, (c, tile)| wrap(body, c, tile).into());
        let outer = outer.iter().collect_vec();
        let plain = cost.cycles_inside(&outer, &tree);
        // A serial sum can stay innermost if jamming will overlap several.
        match wish.order[..] {
            [ref rest @ .., jammed, last]
                if options.register_tiling
                    && obstacles.innermost[last] == Carries::Cycle
                    && obstacles.innermost[jammed] == Carries::Nothing =>
            {
                let sums = Loop { between_copies: Carries::Nothing, ..wrap(Tree::Leaf(statement.id), last, 1) };
                let block = wrap(sums.into(), jammed, 1).as_block(Block::jam(4));
                let tiles = wish.order.iter().filter_map(|&counter| Some((counter, wish.tiles[counter]?)));
                let loops = tiles.chain(rest.iter().map(|&counter| (counter, 1))).rev();
                let tree = loops.fold(block.into(), |body, (c, tile)| wrap(body, c, tile).into());
                plain.min(cost.cycles_inside(&outer, &tree))
            }
            _ => plain,
        }
    };
    let tileable = |counter: &usize| progress.banded >> counter & 1 == 0 && obstacles.allows_tiling(*counter);

    let orders: Vec<Vec<usize>> = match open.len() <= MAX_PERMUTED {
        true => open.iter().copied().permutations(open.len()).collect(),
        false => {
            open.iter().rev().map(|&last| open.iter().copied().filter(|&c| c != last).chain([last]).collect()).collect()
        }
    };
    let mut best: Option<(f64, Wish)> = None;
    for (index, order) in orders.into_iter().enumerate() {
        if index > 0 && !obstacles.allows(&order) {
            continue;
        }
        let mut wish = Wish { order, tiles: vec![None; depth] };
        let counters = wish.order.iter().copied().filter(tileable).collect_vec();
        if options.tiling && open.len() > 1 && !given_tiles(&mut wish, &counters, options) {
            search_tiles(&mut wish, &counters, &price);
        }
        let cycles = price(&wish);
        if best.as_ref().is_none_or(|(known, _)| cycles < known * MARGIN) {
            best = Some((cycles, wish));
        }
    }
    Ok(best.expect("the source order is always a candidate").1)
}

/// Applies the user's tile sizes, if there are any.
fn given_tiles(wish: &mut Wish, counters: &[usize], options: &Options) -> bool {
    const UNLISTED: u32 = 32;
    let given = options.has_tile_sizes();
    for (position, &counter) in counters.iter().sorted().enumerate().filter(|_| given) {
        let size = options.tile_size(position).unwrap_or(UNLISTED);
        wish.tiles[counter] = Some(size.into()).filter(|&size| size > 1);
    }
    given
}

/// Starts from small tiles everywhere and improves one size at a time, then keeps them only if they pay.
fn search_tiles(wish: &mut Wish, counters: &[usize], price: &impl Fn(&Wish) -> f64) {
    let untiled = price(wish);
    counters.iter().for_each(|&counter| wish.tiles[counter] = Some(32));
    for &counter in counters.iter().rev().cycle().take(2 * counters.len()) {
        let mut best = (f64::INFINITY, None);
        for size in [None].into_iter().chain(TILE_SIZES.map(Some)) {
            wish.tiles[counter] = size;
            let cycles = price(wish);
            if cycles < best.0 * 0.995 {
                best = (cycles, size);
            }
        }
        wish.tiles[counter] = best.1;
    }
    if price(wish) > untiled * MARGIN {
        wish.tiles.fill(None);
    }
}
