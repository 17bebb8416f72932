//! Numbers, and quasi-affine functions of a tuple and the parameters.

use crate::bind::{Ctx, Raw};
use crate::context::{Error, Result};
use crate::handles::{Aff, Dim, Id, Map, PwAff, Set, Space, Val};
use std::ffi::{c_int, c_void};

text_form! {
    Val: isl_val_to_str, isl_val_read_from_str;
    Aff: isl_aff_to_str, isl_aff_read_from_str;
    PwAff: isl_pw_aff_to_str, isl_pw_aff_read_from_str;
}

impl From<i128> for Val {
    fn from(value: i128) -> Val {
        match i64::try_from(value) {
            Ok(small) => call!(isl_val_int_from_si(keep Ctx: Ctx, keep small: i64) -> Val),
            Err(_) => Val::parse(&value.to_string()),
        }
    }
}

methods! { Val:
    is_int = isl_val_is_int(keep) -> Result<bool>;
    chunks = isl_val_n_abs_num_chunks(keep, keep bytes: i64) -> Result<usize>;
    text = isl_val_to_str(keep) -> Result<String>;
}

impl Val {
    /// The integer, or `None` for an infinity, a fraction or a number beyond 128 bits.
    pub fn to_bound(&self) -> Result<Option<i128>> {
        unsafe extern "C" {
            fn isl_val_get_num_si(value: Raw) -> std::ffi::c_long;
        }
        Ok(match self.is_int()?.then(|| self.chunks(1)).transpose()? {
            // SAFETY: the object is live, or the questions would have failed, and is lent.
            Some(..8) => Some(unsafe { isl_val_get_num_si(self.0) }.into()),
            Some(_) => self.text()?.parse().ok(),
            None => None,
        })
    }

    /// Fails with [`Error::TooLarge`] for a fraction and an infinity too.
    pub fn to_i64(&self) -> Result<i64> {
        self.to_bound()?.and_then(|value| i64::try_from(value).ok()).ok_or(Error::TooLarge)
    }
}

methods! { Aff:
    /// The same function, as one piece that covers everything.
    pub to_pw_aff = isl_pw_aff_from_aff(take) -> PwAff;
    /// The function times -1.
    pub neg = isl_aff_neg(take) -> Aff;
    /// The constant term, which may be a fraction.
    pub constant_val = isl_aff_get_constant_val(keep) -> Val;
    /// Of one variable; it may be a fraction. The inputs are `Dim::In`.
    pub coefficient_val = isl_aff_get_coefficient_val(keep, keep dim: Dim, keep position: usize) -> Val;
    /// Whether it mentions any of the `count` dimensions from `first`.
    pub involves_dims = isl_aff_involves_dims(keep, keep dim: Dim, keep first: usize, keep count: usize) -> Result<bool>;
    /// How many dimensions of that kind its space has.
    pub dim = isl_aff_dim(keep, keep dim: Dim) -> Result<usize>;
    /// What the integer division at `position` rounds down: a function with fractions.
    pub division = isl_aff_get_div(keep, keep position: usize) -> Aff;
    /// The common denominator of its coefficients: 1 if they are integers.
    pub denominator_val = isl_aff_get_denominator_val(keep) -> Val;
    /// The product with a rational constant.
    pub scale_val = isl_aff_scale_val(take, take factor: &Val) -> Aff;
    set_constant = isl_aff_set_constant_val(take, take value: &Val) -> Aff;
    set_coefficient = isl_aff_set_coefficient_val(take, keep dim: Dim, keep position: usize, take value: &Val) -> Aff;
}

impl Aff {
    /// `coefficients · x + constant`, on a tuple with one dimension per coefficient.
    pub fn linear(coefficients: &[i64], constant: i128) -> Aff {
        let space = &Space::of_set(coefficients.len());
        let zero = call!(isl_aff_zero_on_domain_space(take space: &Space) -> Aff);
        let terms = coefficients.iter().enumerate().filter(|(_, coefficient)| **coefficient != 0);
        terms.fold(zero.set_constant(&constant.into()), |aff, (position, &coefficient)| {
            aff.set_coefficient(Dim::In, position, &i128::from(coefficient).into())
        })
    }
}

methods! { PwAff:
    /// Defined where both are.
    pub add = isl_pw_aff_add(take, take other: &PwAff) -> PwAff;
    /// Defined where both are.
    pub sub = isl_pw_aff_sub(take, take other: &PwAff) -> PwAff;
    /// The function times -1, on the same domain.
    pub neg = isl_pw_aff_neg(take) -> PwAff;
    /// Point by point, where both are defined. It may double the pieces.
    pub min = isl_pw_aff_min(take, take other: &PwAff) -> PwAff;
    /// Point by point, where both are defined. It may double the pieces.
    pub max = isl_pw_aff_max(take, take other: &PwAff) -> PwAff;
    /// Joins two functions; where both are defined, their sum.
    pub union_add = isl_pw_aff_union_add(take, take other: &PwAff) -> PwAff;
    /// Division that rounds towards zero, by a constant.
    pub tdiv_q = isl_pw_aff_tdiv_q(take, take divisor: &PwAff) -> PwAff;
    /// `then` where this function is not zero, `otherwise` where it is.
    pub cond = isl_pw_aff_cond(take, take then: &PwAff, take otherwise: &PwAff) -> PwAff;
    /// Where both are defined and equal.
    pub eq_set = isl_pw_aff_eq_set(take, take other: &PwAff) -> Set;
    /// Where both are defined and differ.
    pub ne_set = isl_pw_aff_ne_set(take, take other: &PwAff) -> Set;
    /// Where both are defined and this one is less.
    pub lt_set = isl_pw_aff_lt_set(take, take other: &PwAff) -> Set;
    /// Where both are defined and this one is not greater.
    pub le_set = isl_pw_aff_le_set(take, take other: &PwAff) -> Set;
    /// `x -> y`, where `self(x) = other(y)`.
    pub eq_map = isl_pw_aff_eq_map(take, take other: &PwAff) -> Map;
    /// `x -> y`, where `self(x) < other(y)`.
    pub lt_map = isl_pw_aff_lt_map(take, take other: &PwAff) -> Map;
    /// `x -> y`, where `self(x) > other(y)`.
    pub gt_map = isl_pw_aff_gt_map(take, take other: &PwAff) -> Map;
    /// Where it is defined.
    pub domain = isl_pw_aff_domain(take) -> Set;
    /// Undefined outside `set`.
    pub intersect_domain = isl_pw_aff_intersect_domain(take, take set: &Set) -> PwAff;
    /// Keeps only what it has for the parameter values in `params`.
    pub intersect_params = isl_pw_aff_intersect_params(take, take params: &Set) -> PwAff;
    /// A simpler form, which agrees with this one only within `context`.
    pub gist = isl_pw_aff_gist(take, take context: &Set) -> PwAff;
    /// The same, with pieces joined where isl sees how.
    pub coalesce = isl_pw_aff_coalesce(take) -> PwAff;
    /// The same, in a space without the parameters that it does not mention.
    pub drop_unused_params = isl_pw_aff_drop_unused_params(take) -> PwAff;
    /// Its graph: `x -> [self(x)]`.
    pub to_map = isl_map_from_pw_aff(take) -> Map;
    /// Appends `count` dimensions that nothing constrains.
    pub add_dims = isl_pw_aff_add_dims(take, keep dim: Dim, keep count: usize) -> PwAff;
    /// With `count` unused dimensions before the one at `first`.
    pub insert_dims = isl_pw_aff_insert_dims(take, keep dim: Dim, keep first: usize, keep count: usize) -> PwAff;
    /// Removes dimensions, which it should not involve.
    pub drop_dims = isl_pw_aff_drop_dims(take, keep dim: Dim, keep first: usize, keep count: usize) -> PwAff;
    /// Over all inputs and parameters. An infinity if it is unbounded, and NaN if it is nowhere defined.
    pub min_val = isl_pw_aff_min_val(take) -> Val;
    /// Over all inputs and parameters. An infinity if it is unbounded, and NaN if it is nowhere defined.
    pub max_val = isl_pw_aff_max_val(take) -> Val;
    /// Whether each piece is a constant; they need not be the same one.
    pub is_cst = isl_pw_aff_is_cst(keep) -> Result<bool>;
    /// A cheap test of the representations: `false` proves nothing.
    pub plain_is_equal = isl_pw_aff_plain_is_equal(keep, keep other: &PwAff) -> Result<bool>;
    /// Whether it mentions any of the `count` dimensions from `first`.
    pub involves_dims = isl_pw_aff_involves_dims(
        keep, keep dim: Dim, keep first: usize, keep count: usize) -> Result<bool>;
    /// How many dimensions of that kind its space has.
    pub dim = isl_pw_aff_dim(keep, keep dim: Dim) -> Result<usize>;
    /// Of the present representation, which coalescing may shrink.
    pub piece_count = isl_pw_aff_n_piece(keep) -> Result<usize>;
    set_dim_id = isl_pw_aff_set_dim_id(take, keep dim: Dim, keep position: usize, take id: &Id) -> PwAff;
    move_dims = isl_pw_aff_move_dims(
        take, keep to: Dim, keep position: usize, keep from: Dim, keep first: usize, keep count: usize) -> PwAff;
    /// A function of parameters alone as one of a tuple of no dimensions.
    pub on_no_inputs = isl_pw_aff_from_range(take) -> PwAff;
    on_params = isl_pw_aff_project_domain_on_params(take) -> PwAff;
    floor = isl_pw_aff_floor(take) -> PwAff;
    scale_val = isl_pw_aff_scale_val(take, take factor: &Val) -> PwAff;
    scale_down_val = isl_pw_aff_scale_down_val(take, take divisor: &Val) -> PwAff;
}

impl PwAff {
    /// Defined on all tuples of `dims` dimensions.
    pub fn constant(dims: usize, value: i128) -> PwAff {
        Aff::linear(&vec![0; dims], value).to_pw_aff()
    }

    /// Picks the dimension at `position`, from 0, out of a tuple of `dims`.
    pub fn variable(dims: usize, position: usize) -> PwAff {
        let coefficients: Vec<i64> = (0..dims).map(|dim| i64::from(dim == position)).collect();
        Aff::linear(&coefficients, 0).to_pw_aff()
    }

    /// The parameter of this name, as a function on all tuples of `dims` dimensions.
    pub fn param(dims: usize, name: &str) -> PwAff {
        let (domain, id) = (&Set::universe(dims), &Id::new(name));
        call!(isl_pw_aff_param_on_domain_id(take domain: &Set, take id: &Id) -> PwAff)
    }

    /// The product with a constant, which never wraps.
    #[must_use]
    pub fn scale(&self, factor: i128) -> PwAff {
        self.scale_val(&factor.into())
    }

    /// Division by a positive constant, rounding down.
    #[must_use]
    pub fn floor_div(&self, divisor: i128) -> PwAff {
        self.scale_down_val(&divisor.into()).floor()
    }

    /// The same function of a longer tuple, or of a shorter one if it ignores the rest.
    #[must_use]
    pub fn resized(&self, dims: usize) -> PwAff {
        match self.dim(Dim::In) {
            Ok(have) if have < dims => self.add_dims(Dim::In, dims - have),
            Ok(have) if have > dims => self.drop_dims(Dim::In, dims, have - dims),
            _ => self.clone(),
        }
    }

    /// The same function of parameters alone, with new ones of these names in place of its inputs.
    #[must_use]
    pub fn with_inputs_as_params(&self, names: &[String]) -> PwAff {
        let name = |function: PwAff, (at, name): (usize, &String)| function.set_dim_id(Dim::In, at, &Id::new(name));
        names.iter().enumerate().fold(self.clone(), name).move_dims(Dim::Param, 0, Dim::In, 0, names.len()).on_params()
    }

    /// Each function with the set on which it applies. The sets are disjoint.
    pub fn pieces(&self) -> Result<Vec<(Set, Aff)>> {
        type Visit = unsafe extern "C" fn(Raw, Raw, *mut c_void) -> c_int;
        unsafe extern "C" {
            fn isl_pw_aff_foreach_piece(function: Raw, visit: Visit, user: *mut c_void) -> c_int;
        }
        unsafe extern "C" fn collect(set: Raw, aff: Raw, user: *mut c_void) -> c_int {
            // SAFETY: `user` is the vector below, and isl hands over both objects.
            unsafe { &mut *user.cast::<Vec<(Set, Aff)>>() }.push((Set(set), Aff(aff)));
            0
        }
        let mut pieces: Vec<(Set, Aff)> = Vec::with_capacity(self.piece_count()?);
        // SAFETY: the object is live, or counting would have failed, and the callback cannot unwind.
        match unsafe { isl_pw_aff_foreach_piece(self.0, collect, (&raw mut pieces).cast()) } {
            0 => Ok(pieces),
            _ => Err(crate::context::last_error()),
        }
    }
}
