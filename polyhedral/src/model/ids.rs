//! Indices into the model's tables.

/// Declares keys for `cranelift_entity`'s tables, which print as a prefix and a number.
macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident = $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        const _: () = {
            use cranelift_entity::entity_impl;
            entity_impl!($name, $prefix);
        };

        impl $name {
            /// The key of the entry at `index`.
            pub fn new(index: usize) -> Self {
                cranelift_entity::EntityRef::new(index)
            }

            /// The entry's place in its table.
            pub fn index(self) -> usize {
                cranelift_entity::EntityRef::index(self)
            }
        }
    )*};
}
pub(crate) use ids;

ids! {
    /// An integer or address that does not change in the region.
    ParamId = "p";
    /// A loop of the source, or one that a rewrite added.
    LoopId = "loop";
    /// An array of the program, or a temporary.
    ArrayId = "array";
    /// Stays with a statement through every rewrite.
    StmtId = "S";
    /// A node of one statement's body.
    NodeId = "node";
    /// A value from outside the region. Only the model's builder knows which.
    InputId = "input";
    /// An operation's entry in the builder's table.
    OpId = "op";
    /// A type's entry in the builder's table.
    TypeId = "type";
}
