//! How far type-based alias information can be trusted when accesses trade places.

use polly_llvm::{AliasTags, Inst, Metadata};

/// The tags of `access` that tell objects apart in any order and in all iterations.
///
/// C's types do not: one workspace may hold floats first and integers later. Flang's tags name variables, which the
/// language does not let overlap.
pub(crate) fn alias_tags(access: Inst) -> AliasTags {
    const MAX_LEVELS: usize = 16;
    let operand = |node: &Metadata, index: usize| node.operands().get(index).copied().flatten();
    let parent = |node: &Metadata| operand(node, 1).filter(|parent| parent.is_node() && parent != node);
    let root = std::iter::successors(access.metadata("tbaa"), parent).take(MAX_LEVELS).last();
    let name = root.and_then(|root| operand(&root, 0)?.as_str());
    AliasTags { scopes: false, types: name.is_some_and(|name| name.starts_with("Flang ")) }
}
