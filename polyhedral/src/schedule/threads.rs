//! Decides which loops run on threads.

use crate::cost::Target;
use crate::model::{Node, Scop, StmtId};

/// Parts of the names of calls that touch no memory, and yet give each thread another result.
const PER_THREAD: [&str; 6] =
    ["threadlocal.address", "thread.pointer", "pthread_self", "thrd_current", "__errno", "__ctype_"];

/// Why `statements` must stay on the calling thread, whatever their dependences.
pub fn can_thread(scop: &Scop, statements: &[StmtId], target: Target) -> Result<(), &'static str> {
    if !target.is_hosted {
        return Err("the function may not call a threading runtime");
    }
    statements.iter().flat_map(|&id| scop.statement(id).body.nodes()).try_for_each(|(_, node)| match node {
        _ if node.sets_errno() => Err("a call in the loop may set errno, and each thread has its own"),
        Node::Op(operation, _) if PER_THREAD.iter().any(|name| operation.name.contains(name)) => {
            Err("the loop takes the address of thread-local data")
        }
        _ => Ok(()),
    })
}
