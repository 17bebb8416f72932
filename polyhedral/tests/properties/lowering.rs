//! Lowered code against brute force, in the interpreter: it must leave the same memory, touch no cell that the source
//! does not, and compute on nothing that the source does not, unless a NaN is among the operands.

use crate::nests::{self, Nest};
use polly_polyhedral::check::Proved;
use polly_polyhedral::model::{InputId, NodeId, OpId, ParamId, StmtId};
use polly_polyhedral::program::{BufferId, Code, Compute, Filler, Host, Inst, interpret};
use polly_polyhedral::schedule::{Block, Edge, Loop, Row, Stage, Tree};
use polly_polyhedral::{Optimized, Options, Steps, Target, optimize, realize};
use proptest::prelude::*;
use proptest::test_runner::{TestCaseResult, TestRunner};
use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

const NAN: u64 = u64::MAX;
const BUFFERS: i64 = 1 << 32;

#[derive(Default)]
struct Machine {
    size: i64,
    /// A cell that is not here holds its own address.
    memory: HashMap<i64, u64>,
    read: HashSet<i64>,
    computed: HashSet<Vec<u64>>,
}

impl Host for Machine {
    fn param(&self, param: ParamId) -> i64 {
        param.index().checked_sub(1).map_or(self.size, nests::base)
    }

    fn buffer(&self, buffer: BufferId) -> i64 {
        BUFFERS << buffer.index()
    }

    fn input(&self, _: InputId) -> u64 {
        unreachable!("these nests have no inputs")
    }

    fn filler(&self, _: Filler) -> u64 {
        NAN
    }

    fn apply(&mut self, _: OpId, operands: &[u64]) -> u64 {
        if operands.contains(&NAN) {
            return NAN;
        }
        self.computed.insert(operands.to_vec());
        BuildHasherDefault::<DefaultHasher>::default().hash_one(operands)
    }

    fn load(&mut self, address: i64) -> u64 {
        self.read.extend((address < BUFFERS).then_some(address));
        self.memory.get(&address).copied().unwrap_or(address as u64)
    }

    fn store(&mut self, address: i64, value: u64) {
        self.memory.insert(address, value);
    }
}

fn agrees(nest: &Nest, optimized: &Optimized, size: i64) -> TestCaseResult {
    let [mut source, mut lowered] = [(); 2].map(|()| Machine { size, ..Machine::default() });
    for (reads, write) in nest.steps(size) {
        let operands: Vec<u64> = reads.into_iter().map(|address| source.load(address)).collect();
        let value = source.apply(OpId(0), &operands);
        source.store(write, value);
    }
    let code = &optimized.lowered.program.code;
    prop_assert_eq!(interpret(code, &mut lowered), Ok(()), "{}", code);
    lowered.memory.retain(|&address, _| address < BUFFERS);
    prop_assert!(lowered.memory == source.memory, "other results at size {}:\n{}", size, code);
    prop_assert!(lowered.read.is_subset(&source.read), "a stray read at size {}:\n{}", size, code);
    prop_assert!(lowered.computed.is_subset(&source.computed), "a stray operation at size {}:\n{}", size, code);
    prop_assert_eq!(&code.to_string().parse::<Code>().unwrap(), code);
    Ok(())
}

/// A schedule for [`nests::product`]: tiles of so many blocks, and blocks along `j` and perhaps `i`.
#[derive(Clone, Debug)]
struct Blocking {
    columns: Block,
    rows: i64,
    tiles: Option<[i64; 3]>,
    /// The size up to which stages are skipped, if there are any.
    small: Option<i64>,
}

fn blocking() -> impl Strategy<Value = Blocking> {
    let edge = prop_oneof![Just(Edge::Masked), Just(Edge::Scalar)];
    let columns = (1..=2u32, 1..=2i64, 0..=2u32, edge).prop_map(|(lanes, copies, steps, edge)| Block {
        lanes: 1 << lanes,
        copies,
        steps: 1 << steps.min(lanes),
        edge,
    });
    (columns, 1..=4i64, prop::option::of([2..=3i64, 2..=3i64, 2..=5i64]), prop::option::of(0..=6i64))
        .prop_map(|(columns, rows, tiles, small)| Blocking { columns, rows, tiles, small })
}

impl Blocking {
    fn tree(&self) -> Tree {
        let statement = StmtId(0);
        let over = |counter, tile, body| Loop::new([(statement, Row::new(3, Some(counter)))].into(), tile, body);
        let mut cells = Tree::from(over(2, 1, Tree::Leaf(statement)));
        if self.rows > 1 {
            cells = over(0, 1, cells).as_block(Block { edge: self.columns.edge, ..Block::jam(self.rows) }).into();
        }
        let cells = over(1, 1, cells).as_block(self.columns).into();
        let Some([rows, columns, depths]) = self.tiles.filter(|_| self.rows > 1) else {
            return if self.rows > 1 { cells } else { over(0, 1, cells).into() };
        };
        // The operand along axis 0 is the body's first node, and that along axis 1 its second.
        let staging = |own: Loop, axis: usize| {
            let stage =
                |small| Stage { statement, values: vec![(NodeId::new(axis), nests::ELEMENT)], axis, depth: 2, small };
            Tree::from(Loop { stages: self.small.map(stage).into_iter().collect(), ..own })
        };
        over(
            1,
            columns * self.columns.size(),
            staging(over(2, depths, staging(over(0, rows * self.rows, cells), 0)), 1),
        )
        .into()
    }
}

#[test]
fn blocks_and_stages_keep_the_meaning_of_a_product() {
    let [masked, shuffled, packed] = [(); 3].map(|()| Cell::new(0));
    let outcome = TestRunner::new(crate::seeded(300)).run(&(nests::product(), blocking()), |(nest, blocking)| {
        let model = Proved::new(&nest.scop(None)).unwrap();
        let optimized = realize(model, blocking.tree(), &Options::default(), Target::default()).unwrap();
        let program = &optimized.lowered.program;
        let all: Vec<_> = program.code.routines.values().flat_map(|routine| routine.instructions()).collect();
        prop_assert!(!all.is_empty(), "no vector code:\n{}", program.code);
        let has =
            |wanted: fn(&Compute) -> bool| all.iter().any(|inst| matches!(inst, Inst::Let(_, own) if wanted(own)));
        masked.update(|count| count + i32::from(has(|own| matches!(own, Compute::Mask { .. }))));
        shuffled.update(|count| count + i32::from(has(|own| matches!(own, Compute::Shuffle(..)))));
        packed.update(|count| count + i32::from(!program.buffers.is_empty()));
        [0, 1, 3, 8, 13].into_iter().try_for_each(|size| agrees(&nest, &optimized, size))
    });
    outcome.unwrap();
    assert!([&masked, &shuffled, &packed].iter().all(|count| count.get() >= 20), "{masked:?} {shuffled:?} {packed:?}");
}

#[test]
fn what_the_search_finds_keeps_the_meaning_of_any_nest() {
    let (lowered, sizes) = (Cell::new(0), (prop::option::of(2..=3u32), prop::option::of(2..=3u32)));
    let outcome = TestRunner::new(crate::seeded(150)).run(&(nests::imperfect(), sizes), |(nest, (tile, jam))| {
        let options =
            Options { default_tile_size: tile, jam_factor: jam, process_unprofitable: true, ..Options::default() };
        match optimize(&nest.scop(None), &options, Target::default(), Steps::all(&options)) {
            Err(error) => prop_assert!(!error.to_string().starts_with("internal"), "{}", error),
            Ok(optimized) => {
                lowered.update(|count| count + 1);
                [0, 1, 4, 9].into_iter().try_for_each(|size| agrees(&nest, &optimized, size))?;
            }
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(lowered.get() >= 100, "{lowered:?}");
}
