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
methods! { BasicSet: pub to_set = isl_set_from_basic_set(take) -> Set; }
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
    pub intersect = isl_set_intersect(take, take other: &Set) -> Set;
    pub intersect_params = isl_set_intersect_params(take, take params: &Set) -> Set;
    pub union = isl_set_union(take, take other: &Set) -> Set;
    pub subtract = isl_set_subtract(take, take other: &Set) -> Set;
    pub complement = isl_set_complement(take) -> Set;
    pub coalesce = isl_set_coalesce(take) -> Set;
    pub detect_equalities = isl_set_detect_equalities(take) -> Set;
    pub remove_redundancies = isl_set_remove_redundancies(take) -> Set;
    pub remove_divs = isl_set_remove_divs(take) -> Set;
    pub compute_divs = isl_set_compute_divs(take) -> Set;
    pub gist = isl_set_gist(take, take context: &Set) -> Set;
    pub gist_params = isl_set_gist_params(take, take context: &Set) -> Set;
    pub params = isl_set_params(take) -> Set;
    /// A parameter set as a set of no dimensions.
    pub as_tuple = isl_set_from_params(take) -> Set;
    pub drop_unused_params = isl_set_drop_unused_params(take) -> Set;
    pub apply = isl_set_apply(take, take map: &Map) -> Set;
    pub lexmin = isl_set_lexmin(take) -> Set;
    pub identity = isl_set_identity(take) -> Map;
    /// The relation from every point here to every point of `range`.
    pub times = isl_map_from_domain_and_range(take, take range: &Set) -> Map;
    pub as_domain = isl_map_from_domain(take) -> Map;
    pub add_dims = isl_set_add_dims(take, keep dim: Dim, keep count: usize) -> Set;
    pub insert_dims = isl_set_insert_dims(take, keep dim: Dim, keep position: usize, keep count: usize) -> Set;
    pub project_out = isl_set_project_out(take, keep dim: Dim, keep first: usize, keep count: usize) -> Set;
    pub move_dims = isl_set_move_dims(
        take, keep to: Dim, keep position: usize, keep from: Dim, keep first: usize, keep count: usize) -> Set;
    pub dim_min = isl_set_dim_min(take, keep position: usize) -> PwAff;
    pub dim_max = isl_set_dim_max(take, keep position: usize) -> PwAff;
    pub fix = isl_set_fix_val(take, keep dim: Dim, keep position: usize, take value: &Val) -> Set;
    remove_dims = isl_set_remove_dims(take, keep dim: Dim, keep first: usize, keep count: usize) -> Set;
    pub dim_min_val = isl_set_dim_min_val(take, keep position: usize) -> Val;
    pub dim_max_val = isl_set_dim_max_val(take, keep position: usize) -> Val;
    /// The least value of a function here, over all parameters.
    pub min_val = isl_set_min_val(keep, keep function: &Aff) -> Val;
    pub max_val = isl_set_max_val(keep, keep function: &Aff) -> Val;
    /// 1 on this set and 0 elsewhere.
    pub indicator = isl_set_indicator_function(take) -> PwAff;
    pub affine_hull = isl_set_affine_hull(take) -> BasicSet;
    pub simple_hull = isl_set_simple_hull(take) -> BasicSet;
    pub reset_tuple_name = isl_set_reset_tuple_id(take) -> Set;
    pub is_empty = isl_set_is_empty(keep) -> Result<bool>;
    pub is_equal = isl_set_is_equal(keep, keep other: &Set) -> Result<bool>;
    pub is_subset = isl_set_is_subset(keep, keep other: &Set) -> Result<bool>;
    pub is_disjoint = isl_set_is_disjoint(keep, keep other: &Set) -> Result<bool>;
    pub plain_is_universe = isl_set_plain_is_universe(keep) -> Result<bool>;
    pub plain_is_equal = isl_set_plain_is_equal(keep, keep other: &Set) -> Result<bool>;
    pub involves_dims = isl_set_involves_dims(keep, keep dim: Dim, keep first: usize, keep count: usize) -> Result<bool>;
    pub dim = isl_set_dim(keep, keep dim: Dim) -> Result<usize>;
    pub piece_count = isl_set_n_basic_set(keep) -> Result<usize>;
    align_params = isl_set_align_params(take, take model: &Space) -> Set;
    space = isl_set_get_space(keep) -> Space;
    piece_list = isl_set_get_basic_set_list(keep) -> BasicSetList;
    dim_name = isl_set_get_dim_name(keep, keep dim: Dim, keep position: usize) -> Result<Borrowed>;
    set_dim_id = isl_set_set_dim_id(take, keep dim: Dim, keep position: usize, take id: &Id) -> Set;
    set_tuple_id = isl_set_set_tuple_id(take, take id: &Id) -> Set;
}

impl Set {
    pub fn universe(dims: usize) -> Set {
        Space::of_set(dims).universe()
    }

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

    #[must_use]
    pub fn with_dim_name(&self, position: usize, name: &str) -> Set {
        self.set_dim_id(Dim::Out, position, &Id::new(name))
    }
}

methods! { Map:
    pub intersect = isl_map_intersect(take, take other: &Map) -> Map;
    pub intersect_domain = isl_map_intersect_domain(take, take set: &Set) -> Map;
    pub intersect_range = isl_map_intersect_range(take, take set: &Set) -> Map;
    pub intersect_params = isl_map_intersect_params(take, take params: &Set) -> Map;
    pub union = isl_map_union(take, take other: &Map) -> Map;
    pub subtract = isl_map_subtract(take, take other: &Map) -> Map;
    pub coalesce = isl_map_coalesce(take) -> Map;
    pub reverse = isl_map_reverse(take) -> Map;
    pub apply_range = isl_map_apply_range(take, take next: &Map) -> Map;
    pub apply_domain = isl_map_apply_domain(take, take map: &Map) -> Map;
    pub flat_range_product = isl_map_flat_range_product(take, take other: &Map) -> Map;
    pub gist_params = isl_map_gist_params(take, take context: &Set) -> Map;
    pub drop_unused_params = isl_map_drop_unused_params(take) -> Map;
    pub domain = isl_map_domain(take) -> Set;
    pub range = isl_map_range(take) -> Set;
    pub deltas = isl_map_deltas(take) -> Set;
    pub lexmin = isl_map_lexmin(take) -> Map;
    pub equate = isl_map_equate(take, keep a: Dim, keep a_at: usize, keep b: Dim, keep b_at: usize) -> Map;
    pub order_lt = isl_map_order_lt(take, keep a: Dim, keep a_at: usize, keep b: Dim, keep b_at: usize) -> Map;
    pub add_dims = isl_map_add_dims(take, keep dim: Dim, keep count: usize) -> Map;
    pub project_out = isl_map_project_out(take, keep dim: Dim, keep first: usize, keep count: usize) -> Map;
    pub is_empty = isl_map_is_empty(keep) -> Result<bool>;
    pub is_equal = isl_map_is_equal(keep, keep other: &Map) -> Result<bool>;
    pub is_subset = isl_map_is_subset(keep, keep other: &Map) -> Result<bool>;
    pub is_single_valued = isl_map_is_single_valued(keep) -> Result<bool>;
    pub is_injective = isl_map_is_injective(keep) -> Result<bool>;
    pub plain_is_equal = isl_map_plain_is_equal(keep, keep other: &Map) -> Result<bool>;
    pub dim = isl_map_dim(keep, keep dim: Dim) -> Result<usize>;
    pub piece_count = isl_map_n_basic_map(keep) -> Result<usize>;
    align_params = isl_map_align_params(take, take model: &Space) -> Map;
    set_dim_id = isl_map_set_dim_id(take, keep dim: Dim, keep position: usize, take id: &Id) -> Map;
    tuple_name = isl_map_get_tuple_name(keep, keep dim: Dim) -> Result<Borrowed>;
    has_tuple_name = isl_map_has_tuple_name(keep, keep dim: Dim) -> Result<bool>;
    wrap = isl_map_wrap(take) -> Set;
    hull = isl_map_affine_hull(take) -> BasicMap;
    to_functions = isl_pw_multi_aff_from_map(take) -> PwMultiAff;
    set_tuple_id = isl_map_set_tuple_id(take, keep dim: Dim, take id: &Id) -> Map;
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

    #[must_use]
    pub fn affine_hull(&self) -> Map {
        self.hull().to_map()
    }

    #[must_use]
    pub fn named(&self, dim: Dim, name: &str) -> Map {
        self.set_tuple_id(dim, &Id::new(name))
    }
}
