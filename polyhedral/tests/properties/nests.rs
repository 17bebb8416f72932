//! Small random loop nests, which can be both modelled and run by brute force.

use itertools::Itertools;
use polly_isl::{Aff, PwAff, Set};
use polly_polyhedral::model::*;
use polly_polyhedral::schedule::{Row, Tree};
use proptest::collection::vec;
use proptest::prelude::*;
use std::collections::BTreeMap;

const ARRAYS: usize = 3;
pub const ELEMENT: Element = Element { id: TypeId(0), bytes: 8, kind: Kind::Float };
const ROW_BYTES: i64 = 520;

/// A cell of a two-dimensional array. Each subscript is a counter plus a constant.
#[derive(Clone, Debug)]
pub struct Reference {
    array: usize,
    subscripts: Vec<(usize, i64)>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    /// How many outer loops it shares with the assignment before it.
    shared: usize,
    depth: usize,
    /// One counter stops at another.
    slant: Option<(usize, usize)>,
    target: Reference,
    operands: Vec<Reference>,
}

#[derive(Clone, Debug)]
pub struct Nest(Vec<Assignment>);

type Instance = (StmtId, Vec<i64>);

/// For each cell, its writers in order, each with the readers of its value. The first entry has no writer.
pub type History = BTreeMap<(usize, Vec<i64>), Vec<(Option<Instance>, Vec<Instance>)>>;

fn assignment(depth: usize, shared: usize) -> impl Strategy<Value = Assignment> {
    let reference =
        || (0..ARRAYS, vec((0..depth, -1..=1i64), 2)).prop_map(|(array, subscripts)| Reference { array, subscripts });
    (any::<bool>(), reference(), vec(reference(), 1..=2)).prop_map(move |(is_triangular, target, operands)| {
        Assignment { shared, depth, slant: (is_triangular && depth > 1).then_some((1, 0)), target, operands }
    })
}

pub fn perfect(depth: usize) -> impl Strategy<Value = Nest> {
    vec(assignment(depth, depth), 1..=2).prop_map(Nest)
}

pub fn imperfect() -> impl Strategy<Value = Nest> {
    vec((1..=3usize, 0..=3usize).prop_flat_map(|(depth, shared)| assignment(depth, shared)), 1..=3).prop_map(Nest)
}

/// `a0[i][j] = f(a0[i][j], a1[..], a2[..])` for all `k`, with any transposes and any triangle.
pub fn product() -> impl Strategy<Value = Nest> {
    let over = |array, counters: [usize; 2]| {
        let subscripts = Just(counters.map(|counter| (counter, 0)).to_vec()).prop_shuffle();
        subscripts.prop_map(move |subscripts| Reference { array, subscripts })
    };
    let slant = prop::option::of((0..3usize, 1..3usize).prop_map(|(low, further)| (low, (low + further) % 3)));
    (slant, over(0, [0, 1]), over(1, [0, 2]), over(2, [1, 2])).prop_map(|(slant, target, a, b)| {
        Nest(vec![Assignment { shared: 0, depth: 3, slant, operands: vec![a, b, target.clone()], target }])
    })
}

/// Where the parameter for an array points.
pub fn base(array: usize) -> i64 {
    (array as i64 + 1) << 20
}

fn size_param() -> Param {
    Param {
        name: "n".into(),
        range: (0, 1 << 20),
        origin: Origin::Given { from: Vec::new() },
        is_affine: true,
        is_used: true,
    }
}

fn source_loop(index: usize) -> Loop {
    Loop { name: format!("loop {index}"), ..Loop::default() }
}

fn array(index: usize) -> Array {
    let layout = Layout {
        base: Base::Pointer(ParamId::new(index + 1)),
        offset: Invariant::default(),
        strides: vec![Invariant::constant(ROW_BYTES.into()), Invariant::constant(ELEMENT.bytes.into())],
        cell_bytes: ELEMENT.bytes,
        may_be_errno: false,
    };
    Array { live_out: true, ..Array::internal(format!("a{index}"), Place::Memory(layout)) }
}

/// Takes any number of operands and is no reduction.
fn operation() -> Operation {
    Operation {
        id: OpId(0),
        likeness: OpId(0),
        name: "f".into(),
        class: OpClass::Float,
        result: Some(ELEMENT),
        reducer: None,
        has_vector_form: true,
        may_raise: true,
        rejects_nan: false,
        silencers: 0,
        errno: Errno::Untouched,
    }
}

impl Reference {
    fn access(&self, depth: usize) -> Access {
        let subscript = |&(counter, shift): &(usize, i64)| {
            Aff::linear(&Row::new(depth, Some(counter)).coefficients, shift.into()).to_pw_aff()
        };
        let subscripts = self.subscripts.iter().map(subscript).collect();
        Access::plain(ArrayId::new(self.array), subscripts, ELEMENT, None)
    }

    fn cell(&self, counters: &[i64]) -> (usize, Vec<i64>) {
        (self.array, self.subscripts.iter().map(|&(counter, shift)| counters[counter] + shift).collect())
    }
}

impl Assignment {
    fn domain(&self) -> Set {
        let counter = |dim| PwAff::variable(self.depth, dim);
        let (zero, size) = (PwAff::constant(self.depth, 0), PwAff::param(self.depth, "n"));
        let bounds = (0..self.depth).flat_map(|dim| [zero.le_set(&counter(dim)), counter(dim).lt_set(&size)]);
        let diagonal = self.slant.map(|(low, high)| counter(low).le_set(&counter(high)));
        bounds.chain(diagonal).reduce(|all, next| all.intersect(&next)).unwrap()
    }

    fn points(&self, size: i64) -> impl Iterator<Item = Vec<i64>> {
        (0..self.depth)
            .map(|_| 0..size)
            .multi_cartesian_product()
            .filter(|at| self.slant.is_none_or(|(low, high)| at[low] <= at[high]))
    }

    fn body(&self) -> Body {
        let mut body = Body::default();
        let operands = self.operands.iter().map(|read| body.add(Node::Read(read.access(self.depth)))).collect();
        let value = body.add(Node::Op(operation(), operands));
        body.writes.push(Write { access: self.target.access(self.depth), value });
        body
    }
}

impl Nest {
    /// Counters run from 0 to below `n`, which the context fixes if `size` is given.
    pub fn scop(&self, size: Option<i64>) -> Scop {
        let (mut loops, mut open, mut statements) = (Vec::new(), Vec::new(), Vec::new());
        for (index, assignment) in self.0.iter().enumerate() {
            open.truncate(assignment.shared.min(assignment.depth));
            while open.len() < assignment.depth {
                open.push(LoopId::new(loops.len()));
                loops.push(source_loop(loops.len()));
            }
            let (domain, body) = (assignment.domain(), assignment.body());
            statements.push(Statement { id: StmtId::new(index), loops: open.clone(), domain, body });
        }
        let range = size.map_or(size_param().range, |size| (size.into(), size.into()));
        let pointer =
            |array| Param { name: format!("a{array}"), is_affine: false, range: (0, 1 << 48), ..size_param() };
        let params = [Param { range, ..size_param() }].into_iter().chain((0..ARRAYS).map(pointer)).collect_vec();
        Scop {
            context: param_ranges(&params, &["n".into()]),
            params,
            assumed: Set::any_params(),
            assumed_ranges: Vec::new(),
            lengths: Vec::new(),
            preloads: Vec::new(),
            watched: Vec::new(),
            gathers: Vec::new(),
            overlaps: Vec::new(),
            loops,
            arrays: (0..ARRAYS).map(array).collect(),
            statements,
        }
    }

    /// For each instance in the source's order, the addresses that it reads and the one that it writes.
    pub fn steps(&self, size: i64) -> Vec<(Vec<i64>, i64)> {
        let tree = Tree::source(&self.scop(None));
        let step = |(id, counters): Instance| {
            let address = |reference: &Reference| {
                let (array, cell) = reference.cell(&counters);
                base(array) + cell[0] * ROW_BYTES + cell[1] * ELEMENT.bytes
            };
            (self.0[id.index()].operands.iter().map(address).collect(), address(&self.0[id.index()].target))
        };
        self.instances(&tree, size).map(step).collect()
    }

    fn instances(&self, tree: &Tree, size: i64) -> impl Iterator<Item = Instance> + use<> {
        let instances = self.0.iter().enumerate().flat_map(|(index, assignment)| {
            assignment.points(size).map(move |counters| (StmtId::new(index), counters))
        });
        instances.sorted_by_cached_key(|instance| time(tree, instance))
    }

    /// Runs every instance in the order of `tree`. Two orders mean the same if their histories are equal.
    pub fn run(&self, tree: &Tree, size: i64) -> History {
        let mut history = History::new();
        let untouched = || vec![(None, Vec::new())];
        for instance in self.instances(tree, size) {
            let assignment = &self.0[instance.0.index()];
            for operand in &assignment.operands {
                let values = history.entry(operand.cell(&instance.1)).or_insert_with(untouched);
                values.last_mut().unwrap().1.push(instance.clone());
            }
            let values = history.entry(assignment.target.cell(&instance.1)).or_insert_with(untouched);
            values.push((Some(instance), Vec::new()));
        }
        history.values_mut().flatten().for_each(|(_, readers)| readers.sort());
        history
    }
}

/// When `tree` runs an instance, to be compared lexicographically.
fn time(tree: &Tree, instance: &Instance) -> Vec<i64> {
    let (id, counters) = instance;
    let (step, rest) = match tree {
        Tree::Leaf(_) => return Vec::new(),
        Tree::Sequence(parts) => {
            let (at, part) = parts.iter().find_position(|part| part.statements().contains(id)).unwrap();
            (at as i64, part)
        }
        Tree::Loop(inner) => {
            let row = &inner.rows[id];
            let value = row.constant + row.coefficients.iter().zip(counters).map(|(a, b)| a * b).sum::<i64>();
            (value.div_euclid(inner.tile), &inner.body)
        }
    };
    [vec![step], time(rest, instance)].concat()
}
