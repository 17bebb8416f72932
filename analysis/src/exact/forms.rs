//! What a value becomes in isl: a function for a number, and two sets for a truth value.

use polly_isl::{PwAff, Set};

/// Inclusive.
pub(super) type Range = (i128, i128);

/// A function that is congruent to a value modulo the size of its type. Where it is undefined, the value is poison.
#[derive(Clone)]
pub(super) struct Number {
    pub function: PwAff,
    pub depth: usize,
    /// Cheap bounds on the function, which settle most questions of wrapping.
    pub range: Option<Range>,
}

impl Number {
    pub fn constant(depth: usize, value: i128) -> Number {
        Number { function: PwAff::constant(depth, value), depth, range: Some((value, value)) }
    }

    pub fn fits(&self, (low, high): Range) -> bool {
        self.range.is_some_and(|own| low <= own.0 && own.1 <= high)
    }

    pub fn with(&self, function: PwAff, range: Range) -> Number {
        Number { function, depth: self.depth, range: Some(range) }
    }

    /// `self + factor * other`
    pub fn plus(&self, factor: i128, other: &Number) -> Number {
        let range = || {
            let (own, other) = self.range.zip(other.range)?;
            let ends = [other.0.checked_mul(factor)?, other.1.checked_mul(factor)?];
            own.0.checked_add(ends[0].min(ends[1])).zip(own.1.checked_add(ends[0].max(ends[1])))
        };
        Number { function: self.function.add(&other.function.scale(factor)), depth: self.depth, range: range() }
    }

    pub fn below(&self, bound: i128) -> Set {
        let is_ruled_out = self.range.is_some_and(|(low, _)| low >= bound);
        if is_ruled_out { Set::empty(self.depth) } else { self.function.lt_set(&PwAff::constant(self.depth, bound)) }
    }

    pub fn above(&self, bound: i128) -> Set {
        let is_ruled_out = self.range.is_some_and(|(_, high)| high <= bound);
        if is_ruled_out { Set::empty(self.depth) } else { PwAff::constant(self.depth, bound).lt_set(&self.function) }
    }

    pub fn clipped(&self, (low, high): Range) -> Range {
        self.range.map_or((low, high), |own| (own.0.clamp(low, high), own.1.clamp(low, high)))
    }

    /// Poison outside `range`.
    pub fn confined(self, range: Range) -> Number {
        if self.fits(range) {
            return self;
        }
        let defined = within(&self.function, self.depth, range);
        self.with(self.function.intersect_domain(&defined), self.clipped(range))
    }

    /// The least non-negative remainder.
    pub fn modulo(&self, size: i128) -> Number {
        if self.fits((0, size - 1)) {
            return self.clone();
        }
        self.with(self.function.sub(&self.function.floor_div(size).scale(size)), (0, size - 1))
    }

    pub fn quotient(&self, by: i128, rounds_down: bool) -> Number {
        let (low, high) = self.range.expect("a reading is bounded");
        match rounds_down || low >= 0 {
            true => self.with(self.function.floor_div(by), (low.div_euclid(by), high.div_euclid(by))),
            false => self.with(self.function.tdiv_q(&PwAff::constant(self.depth, by)), (low / by, high / by)),
        }
    }

    /// The lesser or greater of two readings.
    pub fn extreme(&self, other: &Number, is_max: bool) -> Number {
        let (a, b) = self.range.zip(other.range).expect("readings are bounded");
        match is_max {
            true => self.with(self.function.max(&other.function), (a.0.max(b.0), a.1.max(b.1))),
            false => self.with(self.function.min(&other.function), (a.0.min(b.0), a.1.min(b.1))),
        }
    }
}

/// Where a truth value may be true, and where it may be false. Elsewhere it is poison.
#[derive(Clone)]
pub(super) struct Outcomes {
    pub holds: Set,
    pub fails: Set,
}

impl Outcomes {
    pub fn negated(self) -> Outcomes {
        Outcomes { holds: self.fails, fails: self.holds }
    }

    pub fn select(&self, then: &Outcomes, otherwise: &Outcomes) -> Outcomes {
        let pick = |then: &Set, otherwise: &Set| self.holds.intersect(then).union(&self.fails.intersect(otherwise));
        Outcomes { holds: pick(&then.holds, &otherwise.holds), fails: pick(&then.fails, &otherwise.fails) }
    }

    pub fn constant(depth: usize, holds: bool) -> Outcomes {
        let always = Outcomes { holds: Set::universe(depth), fails: Set::empty(depth) };
        if holds { always } else { always.negated() }
    }
}

/// Where `function` lies in the inclusive `range`.
pub(super) fn within(function: &PwAff, depth: usize, (low, high): (i128, i128)) -> Set {
    PwAff::constant(depth, low).le_set(function).intersect(&function.le_set(&PwAff::constant(depth, high)))
}
