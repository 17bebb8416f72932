//! Integer sets and relations. Tuples are unnamed unless a caller names them; parameters match by name.

use crate::bind::{Borrowed, Ctx, Raw, c_string};
use crate::context::Result;
use crate::handles::{Aff, BasicSet, Dim, Id, Map, PwAff, Set, Space, Val};
use std::ffi::CStr;

objects! {
    BasicMap = "isl_basic_map";
    BasicSetList = "isl_basic_set_list";
    BasicSetConstraints = "isl_constraint_list";
    Constraint = "isl_constraint";
    PwMultiAff = "isl_pw_multi_aff";
}

text_form! {
    Set: isl_set_to_str, isl_set_read_from_str;
    Map: isl_map_to_str, isl_map_read_from_str;
}

impl Space {
    pub(crate) fn of_set(dims: usize) -> Space {
        call!(isl_space_set_alloc(keep Ctx: Ctx, keep 0: usize, keep dims: usize) -> Space)
    }

    fn of_params(names: &[String]) -> Space {
        names.iter().fold(Set::any_params().space(), |space, name| space.add_param(&Id::new(name)))
    }
}

impl Id {
    pub(crate) fn new(name: &str) -> Id {
        let (name, user) = (c_string(name), std::ptr::null_mut());
        let name = name.as_c_str();
        call!(isl_id_alloc(keep Ctx: Ctx, keep name: &CStr, keep user: Raw) -> Id)
    }
}

methods! { Id: pub(crate) name = isl_id_get_name(keep) -> Result<Borrowed>; }
methods! { Space: universe = isl_set_universe(take) -> Set; empty = isl_set_empty(take) -> Set; }
methods! { Space: add_param = isl_space_add_param_id(take, take id: &Id) -> Space; }
methods! { BasicMap: to_map = isl_map_from_basic_map(take) -> Map; }
methods! { BasicSetList: at = isl_basic_set_list_get_at(keep, keep index: usize) -> BasicSet; }
methods! { BasicSet:
    /// The same points, as a set of one piece.
    pub to_set = isl_set_from_basic_set(take) -> Set;
}
methods! { BasicSet: constraints = isl_basic_set_get_constraint_list(keep) -> BasicSetConstraints; }
methods! { BasicSetConstraints:
    size = isl_constraint_list_size(keep) -> Result<usize>;
    at = isl_constraint_list_get_at(keep, keep index: usize) -> Constraint;
}
methods! { Constraint:
    function = isl_constraint_get_aff(keep) -> Aff;
    is_equality = isl_constraint_is_equality(keep) -> Result<bool>;
}
methods! { PwMultiAff: at = isl_pw_multi_aff_get_at(keep, keep index: usize) -> PwAff; }

methods! { Set:
    /// What lies in both. Their tuples must match; parameters are aligned by name.
    pub intersect = isl_set_intersect(take, take other: &Set) -> Set;
    /// Keeps only what it has for the parameter values in `params`.
    pub intersect_params = isl_set_intersect_params(take, take params: &Set) -> Set;
    /// What lies in either. The pieces are not coalesced.
    pub union = isl_set_union(take, take other: &Set) -> Set;
    /// What lies only in this one. It may multiply the pieces.
    pub subtract = isl_set_subtract(take, take other: &Set) -> Set;
    /// All other points of its space. It may multiply the pieces.
    pub complement = isl_set_complement(take) -> Set;
    /// The same, with pieces joined where isl sees how.
    pub coalesce = isl_set_coalesce(take) -> Set;
    /// The same set, with the equalities that its constraints imply made explicit.
    pub detect_equalities = isl_set_detect_equalities(take) -> Set;
    /// The same set, without the constraints that others of their piece imply.
    pub remove_redundancies = isl_set_remove_redundancies(take) -> Set;
    /// A superset with no integer divisions, and so no strides.
    pub remove_divs = isl_set_remove_divs(take) -> Set;
    /// The same set, with a formula for each existential variable. This can be costly.
    pub compute_divs = isl_set_compute_divs(take) -> Set;
    /// A simpler form, which agrees with this one only within `context`.
    pub gist = isl_set_gist(take, take context: &Set) -> Set;
    /// A simpler form, which agrees with this one only for the parameter values in `context`.
    pub gist_params = isl_set_gist_params(take, take context: &Set) -> Set;
    /// The parameter values for which it has a point.
    pub params = isl_set_params(take) -> Set;
    /// A parameter set as a set of no dimensions.
    pub as_tuple = isl_set_from_params(take) -> Set;
    /// The same, in a space without the parameters that it does not mention.
    pub drop_unused_params = isl_set_drop_unused_params(take) -> Set;
    /// Its image under `map`.
    pub apply = isl_set_apply(take, take map: &Map) -> Set;
    /// The first point in lexicographic order, for each value of the parameters. It must be bounded below.
    pub lexmin = isl_set_lexmin(take) -> Set;
    /// `x -> x`, for its own points only.
    pub identity = isl_set_identity(take) -> Map;
    /// The relation from every point here to every point of `range`.
    pub times = isl_map_from_domain_and_range(take, take range: &Set) -> Map;
    /// `x -> []`, to which outputs can be added.
    pub as_domain = isl_map_from_domain(take) -> Map;
    /// Appends `count` dimensions that nothing constrains.
    pub add_dims = isl_set_add_dims(take, keep dim: Dim, keep count: usize) -> Set;
    /// Puts `count` dimensions that nothing constrains before `position`.
    pub insert_dims = isl_set_insert_dims(take, keep dim: Dim, keep position: usize, keep count: usize) -> Set;
    /// Removes dimensions exactly, keeping what it has for some integer values of them.
    pub project_out = isl_set_project_out(take, keep dim: Dim, keep first: usize, keep count: usize) -> Set;
    /// Turns `count` dimensions of kind `from` into ones of kind `to`, at `position`.
    pub move_dims = isl_set_move_dims(
        take, keep to: Dim, keep position: usize, keep from: Dim, keep first: usize, keep count: usize) -> Set;
    /// The least value of one dimension, as a function of the parameters. Fails if there is no bound.
    pub dim_min = isl_set_dim_min(take, keep position: usize) -> PwAff;
    /// The greatest value of one dimension, as a function of the parameters. Fails if there is no bound.
    pub dim_max = isl_set_dim_max(take, keep position: usize) -> PwAff;
    /// The points at which one dimension has this value. The dimension stays.
    pub fix = isl_set_fix_val(take, keep dim: Dim, keep position: usize, take value: &Val) -> Set;
    remove_dims = isl_set_remove_dims(take, keep dim: Dim, keep first: usize, keep count: usize) -> Set;
    /// Over all parameters. An infinity if it is unbounded, and NaN if the set is empty.
    pub dim_min_val = isl_set_dim_min_val(take, keep position: usize) -> Val;
    /// Over all parameters. An infinity if it is unbounded, and NaN if the set is empty.
    pub dim_max_val = isl_set_dim_max_val(take, keep position: usize) -> Val;
    /// The least value of a function here, over all parameters.
    pub min_val = isl_set_min_val(keep, keep function: &Aff) -> Val;
    /// The greatest value of a function here, over all parameters.
    pub max_val = isl_set_max_val(keep, keep function: &Aff) -> Val;
    /// 1 on this set and 0 elsewhere.
    pub indicator = isl_set_indicator_function(take) -> PwAff;
    /// The least set of equalities alone that holds this one.
    pub affine_hull = isl_set_affine_hull(take) -> BasicSet;
    /// One convex superset, bounded by shifted copies of its own constraints.
    pub simple_hull = isl_set_simple_hull(take) -> BasicSet;
    /// The same points, in the space of an unnamed tuple.
    pub reset_tuple_name = isl_set_reset_tuple_id(take) -> Set;
    /// Whether it has no integer point, for any value of the parameters.
    pub is_empty = isl_set_is_empty(keep) -> Result<bool>;
    /// Exact, for all values of the parameters.
    pub is_equal = isl_set_is_equal(keep, keep other: &Set) -> Result<bool>;
    /// Exact, for all values of the parameters. Equal ones count.
    pub is_subset = isl_set_is_subset(keep, keep other: &Set) -> Result<bool>;
    /// Whether they share no point, for any value of the parameters.
    pub is_disjoint = isl_set_is_disjoint(keep, keep other: &Set) -> Result<bool>;
    /// A cheap test for a piece without constraints: `false` proves nothing.
    pub plain_is_universe = isl_set_plain_is_universe(keep) -> Result<bool>;
    /// A cheap test of the representations: `false` proves nothing.
    pub plain_is_equal = isl_set_plain_is_equal(keep, keep other: &Set) -> Result<bool>;
    /// Whether it mentions any of the `count` dimensions from `first`.
    pub involves_dims = isl_set_involves_dims(keep, keep dim: Dim, keep first: usize, keep count: usize) -> Result<bool>;
    /// How many dimensions of that kind its space has.
    pub dim = isl_set_dim(keep, keep dim: Dim) -> Result<usize>;
    /// Of the present representation, which coalescing may shrink.
    pub piece_count = isl_set_n_basic_set(keep) -> Result<usize>;
    align_params = isl_set_align_params(take, take model: &Space) -> Set;
    space = isl_set_get_space(keep) -> Space;
    piece_list = isl_set_get_basic_set_list(keep) -> BasicSetList;
    dim_name = isl_set_get_dim_name(keep, keep dim: Dim, keep position: usize) -> Result<Borrowed>;
    set_dim_id = isl_set_set_dim_id(take, keep dim: Dim, keep position: usize, take id: &Id) -> Set;
    set_tuple_id = isl_set_set_tuple_id(take, take id: &Id) -> Set;
}

impl Set {
    /// All tuples of `dims` dimensions, with no parameters.
    pub fn universe(dims: usize) -> Set {
        Space::of_set(dims).universe()
    }

    /// No tuple, in the space of `dims` dimensions.
    pub fn empty(dims: usize) -> Set {
        Space::of_set(dims).empty()
    }

    /// The parameter set that says nothing.
    pub fn any_params() -> Set {
        Set::universe(0).params()
    }

    /// Every point of this set's space, with the same parameters.
    #[must_use]
    pub fn universe_like(&self) -> Set {
        self.space().universe()
    }

    /// Keeps the first `dims` dimensions, adding free ones or projecting out the rest.
    #[must_use]
    pub fn resized(&self, dims: usize) -> Set {
        match self.dim(Dim::Out) {
            Ok(have) if have < dims => self.add_dims(Dim::Out, dims - have),
            Ok(have) if have > dims => self.project_out(Dim::Out, dims, have - dims),
            _ => self.clone(),
        }
    }

    /// The convex parts, which may overlap.
    pub fn pieces(&self) -> Result<Vec<Set>> {
        let list = self.piece_list();
        Ok((0..self.piece_count()?).map(|index| list.at(index).to_set()).collect())
    }

    /// Functions that are non-negative on just the first piece, which must have no divisions.
    pub fn inequalities(&self) -> Result<Vec<Aff>> {
        let (list, mut all) = (self.piece_list().at(0).constraints(), Vec::new());
        for constraint in (0..list.size()?).map(|index| list.at(index)) {
            all.push(constraint.function());
            all.extend(constraint.is_equality()?.then(|| constraint.function().neg()));
        }
        Ok(all)
    }

    /// All parameters of its space in order, whether a constraint mentions them or not.
    pub fn param_names(&self) -> Result<Vec<String>> {
        (0..self.dim(Dim::Param)?).map(|position| Ok(self.dim_name(Dim::Param, position)?.0)).collect()
    }

    /// The parameters that some constraint mentions.
    pub fn used_params(&self) -> Result<Vec<String>> {
        self.drop_unused_params().param_names()
    }

    /// Projects out every parameter that `keep` refuses.
    pub fn keep_params(&self, keep: impl Fn(&str) -> bool) -> Result<Set> {
        let dropped = self.param_names()?.into_iter().enumerate().rev().filter(|(_, name)| !keep(name));
        Ok(dropped.fold(self.clone(), |set, (position, _)| set.project_out(Dim::Param, position, 1)))
    }

    /// The points that it has for some value of the parameters, and perhaps those that fractions would give it.
    #[must_use]
    pub fn for_any_params(&self) -> Set {
        self.remove_dims(Dim::Param, 0, self.dim(Dim::Param).unwrap_or(0))
    }

    /// Names the tuple. Sets with different names lie in different spaces.
    #[must_use]
    pub fn named(&self, name: &str) -> Set {
        self.set_tuple_id(&Id::new(name))
    }

    /// Calls each parameter what `rename` makes of its name. The new names must differ.
    pub fn rename_params(&self, rename: impl Fn(&str) -> String) -> Result<Set> {
        let names = self.param_names()?.into_iter().enumerate();
        Ok(names.fold(self.clone(), |set, (at, name)| set.set_dim_id(Dim::Param, at, &Id::new(&rename(&name)))))
    }

    /// The same set with `names` as its first parameters.
    #[must_use]
    pub fn with_params(&self, names: &[String]) -> Set {
        self.align_params(&Space::of_params(names))
    }

    /// Names one dimension, for printing.
    #[must_use]
    pub fn with_dim_name(&self, position: usize, name: &str) -> Set {
        self.set_dim_id(Dim::Out, position, &Id::new(name))
    }
}

methods! { Map:
    /// What lies in both. Their tuples must match; parameters are aligned by name.
    pub intersect = isl_map_intersect(take, take other: &Map) -> Map;
    /// The pairs whose input lies in `set`.
    pub intersect_domain = isl_map_intersect_domain(take, take set: &Set) -> Map;
    /// The pairs whose output lies in `set`.
    pub intersect_range = isl_map_intersect_range(take, take set: &Set) -> Map;
    /// Keeps only what it has for the parameter values in `params`.
    pub intersect_params = isl_map_intersect_params(take, take params: &Set) -> Map;
    /// What lies in either. The pieces are not coalesced.
    pub union = isl_map_union(take, take other: &Map) -> Map;
    /// What lies only in this one. It may multiply the pieces.
    pub subtract = isl_map_subtract(take, take other: &Map) -> Map;
    /// The same, with pieces joined where isl sees how.
    pub coalesce = isl_map_coalesce(take) -> Map;
    /// `y -> x`, for each `x -> y`.
    pub reverse = isl_map_reverse(take) -> Map;
    /// `x -> z`, where this has `x -> y` and `next` has `y -> z`.
    pub apply_range = isl_map_apply_range(take, take next: &Map) -> Map;
    /// `z -> y`, where this has `x -> y` and `map` has `x -> z`.
    pub apply_domain = isl_map_apply_domain(take, take map: &Map) -> Map;
    /// `x -> [y, z]`, where this has `x -> [y]` and `other` has `x -> [z]`.
    pub flat_range_product = isl_map_flat_range_product(take, take other: &Map) -> Map;
    /// A simpler form, which agrees with this one only for the parameter values in `context`.
    pub gist_params = isl_map_gist_params(take, take context: &Set) -> Map;
    /// The same, in a space without the parameters that it does not mention.
    pub drop_unused_params = isl_map_drop_unused_params(take) -> Map;
    /// The inputs that have an output.
    pub domain = isl_map_domain(take) -> Set;
    /// The outputs that have an input.
    pub range = isl_map_range(take) -> Set;
    /// `y - x`, for each `x -> y`. Both sides must be in one space.
    pub deltas = isl_map_deltas(take) -> Set;
    /// For each input, its first output in lexicographic order.
    pub lexmin = isl_map_lexmin(take) -> Map;
    /// The pairs in which the two dimensions are equal.
    pub equate = isl_map_equate(take, keep a: Dim, keep a_at: usize, keep b: Dim, keep b_at: usize) -> Map;
    /// The pairs in which the first of the two dimensions is less than the second.
    pub order_lt = isl_map_order_lt(take, keep a: Dim, keep a_at: usize, keep b: Dim, keep b_at: usize) -> Map;
    /// Appends `count` dimensions that nothing constrains.
    pub add_dims = isl_map_add_dims(take, keep dim: Dim, keep count: usize) -> Map;
    /// Removes dimensions exactly, keeping what it has for some integer values of them.
    pub project_out = isl_map_project_out(take, keep dim: Dim, keep first: usize, keep count: usize) -> Map;
    /// Whether it has no integer point, for any value of the parameters.
    pub is_empty = isl_map_is_empty(keep) -> Result<bool>;
    /// Exact, for all values of the parameters.
    pub is_equal = isl_map_is_equal(keep, keep other: &Map) -> Result<bool>;
    /// Exact, for all values of the parameters. Equal ones count.
    pub is_subset = isl_map_is_subset(keep, keep other: &Map) -> Result<bool>;
    /// Whether no input has two outputs.
    pub is_single_valued = isl_map_is_single_valued(keep) -> Result<bool>;
    /// Whether no output has two inputs.
    pub is_injective = isl_map_is_injective(keep) -> Result<bool>;
    /// A cheap test of the representations: `false` proves nothing.
    pub plain_is_equal = isl_map_plain_is_equal(keep, keep other: &Map) -> Result<bool>;
    /// How many dimensions of that kind its space has.
    pub dim = isl_map_dim(keep, keep dim: Dim) -> Result<usize>;
    /// Of the present representation, which coalescing may shrink.
    pub piece_count = isl_map_n_basic_map(keep) -> Result<usize>;
    align_params = isl_map_align_params(take, take model: &Space) -> Map;
    set_dim_id = isl_map_set_dim_id(take, keep dim: Dim, keep position: usize, take id: &Id) -> Map;
    tuple_name = isl_map_get_tuple_name(keep, keep dim: Dim) -> Result<Borrowed>;
    has_tuple_name = isl_map_has_tuple_name(keep, keep dim: Dim) -> Result<bool>;
    wrap = isl_map_wrap(take) -> Set;
    hull = isl_map_affine_hull(take) -> BasicMap;
    to_functions = isl_pw_multi_aff_from_map(take) -> PwMultiAff;
    set_tuple_id = isl_map_set_tuple_id(take, keep dim: Dim, take id: &Id) -> Map;
    /// The same pairs, with no name for the tuple on that side.
    pub reset_tuple_name = isl_map_reset_tuple_id(take, keep dim: Dim) -> Map;
}

impl Map {
    /// The relation from a tuple of `dims` dimensions to the values of `functions` there.
    pub fn from_functions<'a>(dims: usize, functions: impl IntoIterator<Item = &'a PwAff>) -> Map {
        let empty_range = Set::universe(dims).as_domain();
        functions.into_iter().fold(empty_range, |map, function| map.flat_range_product(&function.to_map()))
    }

    /// One function per output. The relation must be single-valued.
    pub fn functions(&self) -> Result<Vec<PwAff>> {
        let all = self.to_functions();
        Ok((0..self.dim(Dim::Out)?).map(|position| all.at(position)).collect())
    }

    /// The pairs of this relation as one flat tuple each, inputs first.
    #[must_use]
    pub fn pairs(&self) -> Set {
        let wrapped = &self.wrap();
        call!(isl_set_flatten(take wrapped: &Set) -> Set)
    }

    /// See [`Set::rename_params`].
    pub fn rename_params(&self, rename: impl Fn(&str) -> String) -> Result<Map> {
        let names = self.domain().param_names()?.into_iter().enumerate();
        Ok(names.fold(self.clone(), |map, (at, name)| map.set_dim_id(Dim::Param, at, &Id::new(&rename(&name)))))
    }

    /// The same relation with `names` as its first parameters.
    #[must_use]
    pub fn with_params(&self, names: &[String]) -> Map {
        self.align_params(&Space::of_params(names))
    }

    /// The name of the tuple on one side.
    pub fn name(&self, dim: Dim) -> Result<Option<String>> {
        self.has_tuple_name(dim)?.then(|| Ok(self.tuple_name(dim)?.0)).transpose()
    }

    /// The least relation of equalities alone that holds this one.
    #[must_use]
    pub fn affine_hull(&self) -> Map {
        self.hull().to_map()
    }

    /// Names the tuple on one side, `In` or `Out`.
    #[must_use]
    pub fn named(&self, dim: Dim, name: &str) -> Map {
        self.set_tuple_id(dim, &Id::new(name))
    }
}
