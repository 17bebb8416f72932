//! Exact dataflow: which write produced the value that a read sees.

use crate::bind::{Argument, Raw};
use crate::context::{Result, last_error};
use crate::handles::Map;
use std::ffi::{c_int, c_void};

/// Where one read's values come from.
pub struct Flow {
    /// An index into the writes, with the relation `write instance -> read instance`.
    pub sources: Vec<(usize, Map)>,
    /// `read instance -> cell`, where no write comes before.
    pub unwritten: Map,
}

struct Site<'a> {
    index: Option<usize>,
    order: &'a [Vec<c_int>],
}

type Order = unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int;
type Visit = unsafe extern "C" fn(Raw, c_int, *mut c_void, *mut c_void) -> c_int;

unsafe extern "C" {
    fn isl_access_info_alloc(sink: Raw, user: *mut c_void, order: Order, max_sources: c_int) -> Raw;
    fn isl_access_info_add_source(info: Raw, source: Raw, must: c_int, user: *mut c_void) -> Raw;
    fn isl_access_info_compute_flow(info: Raw) -> Raw;
    fn isl_flow_foreach(flow: Raw, visit: Visit, user: *mut c_void) -> c_int;
    fn isl_flow_get_no_source(flow: Raw, must: c_int) -> Raw;
    fn isl_flow_free(flow: Raw) -> Raw;
}

unsafe extern "C" fn level_before(first: *mut c_void, second: *mut c_void) -> c_int {
    // SAFETY: both point into the sites of `last_writers`.
    let (first, second) = unsafe { (&*first.cast::<Site>(), &*second.cast::<Site>()) };
    let read = first.order.len() - 1;
    first.order[first.index.unwrap_or(read)][second.index.unwrap_or(read)]
}

unsafe extern "C" fn collect(map: Raw, _must: c_int, site: *mut c_void, found: *mut c_void) -> c_int {
    // SAFETY: the pointers are those that `last_writers` passed, and isl hands over the map.
    let (site, found) = unsafe { (&*site.cast::<Site>(), &mut *found.cast::<Vec<(usize, Map)>>()) };
    found.extend(site.index.map(|index| (index, Map(map))));
    0
}

/// Finds the last of `writes` before each instance of `read`. All are relations from loop counters to cells.
///
/// `order(a, b)` gives the number of loops that two accesses share, and whether `a` comes first inside them.
/// Its arguments index `writes`, with `writes.len()` for the read.
pub fn last_writers(read: &Map, writes: &[Map], order: impl Fn(usize, usize) -> (usize, bool)) -> Result<Flow> {
    if writes.iter().chain([read]).any(|map| map.failed()) {
        return Err(last_error());
    }
    let level = |(shared, first): (usize, bool)| (2 * shared + usize::from(first)) as c_int;
    let all = 0..=writes.len();
    let table: Vec<Vec<c_int>> = all.clone().map(|a| all.clone().map(|b| level(order(a, b))).collect()).collect();
    let sites: Vec<Site> =
        (0..writes.len()).map(Some).chain([None]).map(|index| Site { index, order: &table }).collect();
    let site = |index: usize| std::ptr::from_ref(&sites[index]).cast_mut().cast();
    let mut sources: Vec<(usize, Map)> = Vec::new();
    // SAFETY: the sites outlive the calls, isl accepts a null `info`, and the callbacks cannot unwind.
    unsafe {
        let mut info = isl_access_info_alloc(read.take(), site(writes.len()), level_before, writes.len() as c_int);
        for (index, write) in writes.iter().enumerate() {
            info = isl_access_info_add_source(info, write.take(), 1, site(index));
        }
        let flow = isl_access_info_compute_flow(info);
        if flow.is_null() {
            return Err(last_error());
        }
        let status = isl_flow_foreach(flow, collect, (&raw mut sources).cast());
        let unwritten = Map(isl_flow_get_no_source(flow, 1));
        isl_flow_free(flow);
        if status == 0 { Ok(Flow { sources, unwritten }) } else { Err(last_error()) }
    }
}
