//! The state of the emitter, and its smallest steps.
//!
//! What flows between blocks of the new code goes through stack slots, which become SSA values at the end.

use polly_analysis::graph::Visited;
use polly_analysis::lanes::{Atom, Body, Form, Layout, Plan, Table};
use polly_analysis::loop_metadata::{Attributes, DONE, attribute};
use polly_llvm::{Block, Builder, Context, Function, Inst, IntPredicate, Metadata, Opcode, Type, TypeKind, Value};

/// A variable of the new code.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub place: Value,
    pub ty: Type,
}

/// What a slot is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    /// The value of a phi, from the edges that lead to it.
    Phi(Inst),
    /// The lanes that have come to a join or go round a loop, or just whether they have.
    Reached(Block),
    /// The iterations that an inner loop has finished.
    Counter(usize),
    /// A value that is needed at the end of the group.
    Kept(Value),
    /// The lanes that ran a block, or with `Some` those that came to it from another, for the end of the group.
    Ran(Block, Option<Block>),
    /// The lanes that a waiting store is for, and its value.
    WaitingLanes(Inst),
    WaitingValue(Inst),
    /// The value of a serial instruction in the current lane.
    Serial(Inst),
    /// What the lanes of a wavefront stored to the table of this index, so many steps ago.
    Stored(usize, i64),
    /// What a load of a wavefront gives at the edge of its table.
    Edge(Inst),
    /// Each lane's `errno`.
    Errors,
}

pub(super) struct Emitter<'a> {
    pub plan: &'a Plan,
    pub layout: &'a Layout,
    pub body: &'a Body,
    pub function: Function,
    pub context: Context,
    pub builder: Builder,
    pub lanes: u32,
    pub i64: Type,
    pub needed: Visited<Inst>,
    /// The counterparts of the source's values: vectors for those that vary.
    pub values: Table<Value, Value>,
    /// All but [`Atom::Data`], as 64-bit integers.
    pub atoms: Table<Atom, Value>,
    /// What each phi of the lane loop's header starts with.
    pub starts: Table<Inst, Value>,
    pub slots: Table<Key, Slot>,
    pub allocas: Vec<Inst>,
    /// The lanes that run the current block. `None` is all of them.
    pub mask: Option<Value>,
    /// Vectors, each with a mask outside of which it holds quiet NaNs.
    pub quiet: Visited<(Value, Value)>,
    /// By inner loop: the start of an iteration.
    pub heads: Table<usize, Block>,
    /// In the first and last steps of a wavefront: each lane's column, and the last one.
    pub columns: Option<[Value; 2]>,
    pub buffers: Vec<Value>,
    /// Where a group goes that is given up.
    pub retreat: Option<Block>,
    pub errno: Option<Value>,
    pub calls_library: bool,
}

pub(super) fn is_vector(value: Value) -> bool {
    matches!(value.ty().kind(), TypeKind::Vector { .. })
}

impl<'a> Emitter<'a> {
    pub fn new(plan: &'a Plan) -> Emitter<'a> {
        let (layout, function) = (&plan.layout, plan.layout.nest.body.exit.function());
        let (context, lanes) = (function.context(), plan.shape.lanes);
        Emitter {
            plan,
            layout,
            body: &layout.nest.body,
            function,
            context,
            builder: Builder::new(context),
            lanes,
            i64: context.int(64),
            needed: layout.needed(),
            values: Table::default(),
            atoms: Table::from_iter([(Atom::Lanes, context.int(64).const_int(lanes.into()))]),
            starts: Table::default(),
            slots: Table::default(),
            allocas: Vec::new(),
            mask: None,
            quiet: Visited::default(),
            heads: Table::default(),
            columns: None,
            buffers: Vec::new(),
            retreat: None,
            errno: None,
            calls_library: false,
        }
    }

    pub fn block(&self, name: &str) -> Block {
        self.function.append_block(&format!("lanes.{name}"))
    }

    pub fn number(&self, value: impl Into<i64>) -> Value {
        self.i64.const_int(value.into())
    }

    pub fn add(&self, a: Value, b: Value) -> Value {
        self.builder.binary(Opcode::Add, a, b)
    }

    pub fn times(&self, a: Value, b: Value) -> Value {
        self.builder.binary(Opcode::Mul, a, b)
    }

    pub fn not(&self, value: Value) -> Value {
        self.builder.binary(Opcode::Xor, value, value.ty().const_int(-1))
    }

    pub fn intrinsic(&self, name: &str, arguments: &[Value]) -> Value {
        self.builder.call(self.function.module().intrinsic(name, &[arguments[0].ty()]), arguments).value()
    }

    pub fn variable(&mut self, ty: Type) -> Slot {
        let alloca = self.builder.entry_alloca(ty);
        alloca.set_alignment(16);
        self.allocas.push(alloca);
        Slot { place: alloca.value(), ty }
    }

    pub fn read(&self, slot: Slot) -> Value {
        self.builder.load(slot.ty, slot.place, 16).value()
    }

    pub fn write(&self, slot: Slot, value: Value) {
        assert!(value.ty() == slot.ty, "{value} does not fit its slot");
        self.builder.store(value, slot.place, 16);
    }

    pub fn slot(&mut self, key: Key, ty: Type) -> Slot {
        let slot = self.slots.get(&key).copied().unwrap_or_else(|| self.variable(ty));
        *self.slots.entry(key).or_insert(slot)
    }

    pub fn set(&mut self, key: Key, value: Value) {
        let slot = self.slot(key, value.ty());
        self.write(slot, value);
    }

    pub fn get(&self, key: Key) -> Value {
        self.read(self.slots[&key])
    }

    /// The type of the counterpart of `value`.
    pub fn type_of(&self, value: Value) -> Type {
        if self.layout.spread.varies(value) { value.ty().vector(self.lanes) } else { value.ty() }
    }

    /// The counterpart of one of the source's values.
    pub fn value(&self, value: Value) -> Value {
        let is_outside = || value.as_inst().is_none_or(|inst| !self.body.contains(inst));
        self.values.get(&value).copied().or(is_outside().then_some(value)).expect("a value is computed before its uses")
    }

    pub fn spread(&self, value: Value) -> Value {
        if is_vector(value) { value } else { self.builder.splat(value, self.lanes) }
    }

    pub fn vector(&self, value: Value) -> Value {
        self.spread(self.value(value))
    }

    pub fn assemble(&self, scalars: &[Value]) -> Value {
        let empty = scalars[0].ty().vector(scalars.len() as u32).poison();
        scalars.iter().zip(0..).fold(empty, |vector, (&scalar, lane)| self.builder.insert_element(vector, scalar, lane))
    }

    /// 0, 1, 2 and so on.
    pub fn lane_numbers(&self, ty: Type) -> Value {
        self.assemble(&(0..self.lanes).map(|lane| ty.const_int(lane.into())).collect::<Vec<_>>())
    }

    /// An integer or a pointer, or a vector of them, in 64 bits.
    pub fn as_number(&self, value: Value) -> Value {
        let ty = if is_vector(value) { self.i64.vector(self.lanes) } else { self.i64 };
        match value.ty().element().kind() {
            TypeKind::Pointer { .. } => self.builder.cast(Opcode::PtrToInt, value, ty),
            _ => self.builder.int_cast(value, ty, true),
        }
    }

    /// `form` in wrapping arithmetic, with `zero`'s type.
    pub fn sum(&self, form: &Form, zero: Value, atom: impl Fn(Atom) -> Value) -> Value {
        let term = |(atoms, factor): (&[Atom], i128)| {
            atoms.iter().fold(zero.ty().const_wide_int(factor), |product, &each| self.times(atom(each), product))
        };
        form.terms().map(term).reduce(|sum, term| self.add(sum, term)).unwrap_or(zero)
    }

    pub fn atom(&self, atom: Atom) -> Value {
        match atom {
            Atom::Data(index) => self.as_number(self.value(self.layout.nest.symbols.values[index])),
            _ => self.atoms[&atom],
        }
    }

    /// For the first lane. No atom may vary in any other way than the lane loop's counter does.
    pub fn evaluate(&self, form: &Form) -> Value {
        self.sum(form, self.number(0), |atom| self.atom(atom))
    }

    pub fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) -> Inst {
        self.either(condition, then, |_| {})
    }

    /// Returns the branch.
    pub fn either(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
    ) -> Inst {
        let [yes, no, after] = ["then", "else", "after"].map(|name| self.block(name));
        let branch = self.builder.cond_br(condition, yes, no);
        self.builder.at_end(yes);
        then(self);
        self.builder.br(after);
        self.builder.at_end(no);
        otherwise(self);
        self.builder.br(after);
        self.builder.at_end(after);
        branch
    }

    /// The result of `usual` if `condition` holds, as it mostly will, or else that of `rare`.
    pub fn mostly(
        &mut self,
        condition: Value,
        ty: Type,
        usual: impl FnOnce(&mut Self) -> Value,
        rare: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let result = self.variable(ty);
        let then = |this: &mut Self| {
            let value = usual(this);
            this.write(result, value);
        };
        let otherwise = |this: &mut Self| {
            let value = rare(this);
            this.write(result, value);
        };
        self.either(condition, then, otherwise).set_branch_weights(&[15, 1]);
        self.read(result)
    }

    /// Goes to `away` if `condition` holds, which is rare. Returns the branch.
    pub fn leave_if(&self, condition: Value, away: Block) -> Inst {
        let next = self.block("on");
        let branch = self.builder.cond_br(condition, away, next);
        branch.set_branch_weights(&[1, 31]);
        self.builder.at_end(next);
        branch
    }

    pub fn retreat_if(&mut self, condition: Value) {
        let retreat = self.retreat.unwrap_or_else(|| self.block("retreat"));
        self.retreat = Some(retreat);
        self.leave_if(condition, retreat);
    }

    /// A loop from 0 up to `end`, which is positive.
    pub fn count(&mut self, end: Value, step: i64, hints: &[&str], each: impl FnOnce(&mut Self, Value)) {
        let (before, head, after) = (self.builder.block(), self.block("count"), self.block("counted"));
        self.builder.br(head);
        self.builder.at_end(head);
        let counter = self.builder.phi(self.i64);
        each(self, counter.value());
        let next = self.builder.binary_nsw(Opcode::Add, counter.value(), self.number(step));
        counter.add_incoming(self.number(0), before);
        counter.add_incoming(next, self.builder.block());
        let branch = self.builder.cond_br(self.builder.icmp(IntPredicate::SLT, next, end), head, after);
        branch.set_metadata("llvm.loop", Some(self.loop_id(&Attributes::default(), hints)));
        self.builder.at_end(after);
    }

    /// For a loop that needs no more vectorizing, with the user's wish not to unroll `source`.
    pub fn loop_id(&self, source: &Attributes, hints: &[&str]) -> Metadata {
        let vectorized = attribute(self.context, "isvectorized", &[self.context.int(32).const_int(1).into()]);
        let flags = hints.iter().chain(&[DONE]).map(|name| attribute(self.context, name, &[]));
        source.filter(|name| name == "unroll.disable").with([vectorized]).with(flags).to_id(self.context)
    }
}
