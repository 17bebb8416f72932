//! Schedule trees, and the loops and expressions that isl generates from them.

use crate::context::{Error, Result};
use crate::handles::{Dim, Id, PwAff, Set, Val};
use std::ffi::c_int;

objects! {
    /// A schedule tree, built from the leaves up.
    pub Schedule = "isl_schedule";
    /// Generates code under a context of parameter facts.
    pub AstBuild = "isl_ast_build";
    /// Generated loops and branches, read through [`AstNode::view`].
    pub AstNode = "isl_ast_node";
    /// A generated expression over unbounded integers, read through [`AstExpr::view`].
    pub AstExpr = "isl_ast_expr";
    ScheduleNode = "isl_schedule_node";
    UnionSet = "isl_union_set";
    UnionPwAff = "isl_union_pw_aff";
    MultiUnionPwAff = "isl_multi_union_pw_aff";
    AstNodeList = "isl_ast_node_list";
}

/// How one loop treats statements whose ranges differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopType {
    /// isl chooses.
    Default = 0,
    /// One loop, with conditions inside.
    Atomic = 1,
    /// One loop for each range, with no conditions inside.
    Separate = 3,
}

plain_argument! { LoopType => c_int, |value| *value as c_int; }

methods! { Set: to_union = isl_union_set_from_set(take) -> UnionSet; }
methods! { PwAff:
    to_union = isl_union_pw_aff_from_pw_aff(take) -> UnionPwAff;
    set_tuple_id = isl_pw_aff_set_tuple_id(take, keep dim: Dim, take id: &Id) -> PwAff;
}
methods! { UnionSet: to_schedule = isl_schedule_from_domain(take) -> Schedule; }
methods! { UnionPwAff:
    union_add = isl_union_pw_aff_union_add(take, take other: &UnionPwAff) -> UnionPwAff;
    to_multi = isl_multi_union_pw_aff_from_union_pw_aff(take) -> MultiUnionPwAff;
}
methods! { ScheduleNode:
    child = isl_schedule_node_child(take, keep position: usize) -> ScheduleNode;
    set_loop_type = isl_schedule_node_band_member_set_ast_loop_type(
        take, keep member: usize, keep kind: LoopType) -> ScheduleNode;
    insert_mark = isl_schedule_node_insert_mark(take, take mark: &Id) -> ScheduleNode;
    schedule = isl_schedule_node_get_schedule(keep) -> Schedule;
    parent = isl_schedule_node_parent(take) -> ScheduleNode;
    children = isl_schedule_node_n_children(keep) -> Result<usize>;
    kind = isl_schedule_node_get_type(keep) -> Result<usize>;
    mark = isl_schedule_node_mark_get_id(keep) -> Id;
    group = isl_schedule_node_group(take, take name: &Id) -> ScheduleNode;
}
methods! { Schedule:
    /// Runs all of this tree before `next`. The two must share no instance.
    pub sequence = isl_schedule_sequence(take, take next: &Schedule) -> Schedule;
    insert_band = isl_schedule_insert_partial_schedule(take, take band: &MultiUnionPwAff) -> Schedule;
    root = isl_schedule_get_root(keep) -> ScheduleNode;
}

impl Schedule {
    /// The instances of one statement.
    pub fn leaf(name: &str, domain: &Set) -> Schedule {
        domain.named(name).to_union().to_schedule()
    }

    /// Puts a loop around the whole tree, under a mark. `rows` gives each named statement's iteration.
    #[must_use]
    pub fn inside_loop(&self, rows: &[(String, PwAff)], kind: LoopType, mark: &str) -> Schedule {
        let rows = rows.iter().map(|(name, row)| row.set_tuple_id(Dim::In, &Id::new(name)).to_union());
        let Some(band) = rows.reduce(|all, row| all.union_add(&row)) else { return self.clone() };
        self.insert_band(&band.to_multi()).root().child(0).set_loop_type(0, kind).insert_mark(&Id::new(mark)).schedule()
    }

    /// Keeps each iteration of the loops under `marks` in one piece. isl is otherwise free to run the start of the
    /// first iteration before the loop, and the end of the last after it. No loop may be put around the result.
    pub fn with_whole_iterations(&self, marks: &[String]) -> Result<Schedule> {
        if marks.is_empty() {
            return Ok(self.clone());
        }
        Ok(self.root().with_whole_iterations(marks)?.schedule())
    }
}

impl ScheduleNode {
    /// As in `isl_schedule_node_type`.
    const MARK: usize = 8;

    fn with_whole_iterations(mut self, marks: &[String]) -> Result<ScheduleNode> {
        for position in 0..self.children()? {
            self = self.child(position).with_whole_iterations(marks)?.parent();
        }
        let mark = (self.kind()? == Self::MARK).then(|| self.mark().name()).transpose()?;
        let Some(mark) = mark.map(|name| name.0).filter(|mark| marks.contains(mark)) else { return Ok(self) };
        // The loop's body moves below a new node, so the way back is a step longer.
        Ok(self.child(0).child(0).group(&Id::new(&format!("G{mark}"))).parent().parent().parent())
    }
}

methods! { AstBuild:
    /// Loop counters are named `c0`, `c1`... by their depth in the tree.
    pub node_from_schedule = isl_ast_build_node_from_schedule(keep, take schedule: &Schedule) -> AstNode;
    /// A condition that holds for just the parameter values in `params`, given the context.
    pub expr_from_set = isl_ast_build_expr_from_set(keep, take params: &Set) -> AstExpr;
    /// The value of a function of parameters. It is arbitrary where that is undefined.
    pub expr_from_pw_aff = isl_ast_build_expr_from_pw_aff(keep, take function: &PwAff) -> AstExpr;
}

impl AstBuild {
    /// `context` is a parameter set that the generated code may take for granted.
    pub fn new(context: &Set) -> AstBuild {
        call!(isl_ast_build_from_context(take context: &Set) -> AstBuild)
    }
}

/// The top of an [`AstNode`].
pub enum NodeView {
    /// A loop that counts upwards.
    For {
        /// The counter's name.
        iterator: AstExpr,
        /// The counter's first value.
        init: AstExpr,
        /// Tested before each iteration.
        condition: AstExpr,
        /// A positive constant.
        step: AstExpr,
        /// Runs once for each value.
        body: AstNode,
    },
    /// A branch on counters and parameters.
    If {
        /// Holds if it is not zero.
        condition: AstExpr,
        /// Runs where the condition holds.
        then: AstNode,
        /// Runs elsewhere.
        otherwise: Option<AstNode>,
    },
    /// Nodes that run in this order.
    Block(Vec<AstNode>),
    /// The name given to [`Schedule::inside_loop`], and what lies under it.
    Mark(String, AstNode),
    /// An instance, as an [`AstOp::Call`].
    User(AstExpr),
}

methods! { AstNodeList:
    size = isl_ast_node_list_size(keep) -> Result<usize>;
    at = isl_ast_node_list_get_at(keep, keep index: usize) -> AstNode;
}

impl AstNode {
    /// Takes the node apart by one level.
    pub fn view(&self) -> Result<NodeView> {
        macro_rules! get {
            ($function:ident -> $result:ty) => {
                call!($function(keep self: &AstNode) -> $result)
            };
        }
        Ok(match get!(isl_ast_node_get_type -> Result<usize>)? {
            1 => NodeView::For {
                iterator: get!(isl_ast_node_for_get_iterator -> AstExpr),
                init: get!(isl_ast_node_for_get_init -> AstExpr),
                condition: get!(isl_ast_node_for_get_cond -> AstExpr),
                step: get!(isl_ast_node_for_get_inc -> AstExpr),
                body: get!(isl_ast_node_for_get_body -> AstNode),
            },
            2 => NodeView::If {
                condition: get!(isl_ast_node_if_get_cond -> AstExpr),
                then: get!(isl_ast_node_if_get_then_node -> AstNode),
                otherwise: get!(isl_ast_node_if_has_else_node -> Result<bool>)?
                    .then(|| get!(isl_ast_node_if_get_else_node -> AstNode)),
            },
            3 => {
                let children = get!(isl_ast_node_block_get_children -> AstNodeList);
                NodeView::Block((0..children.size()?).map(|index| children.at(index)).collect())
            }
            4 => NodeView::Mark(
                get!(isl_ast_node_mark_get_id -> Id).name()?.0,
                get!(isl_ast_node_mark_get_node -> AstNode),
            ),
            _ => NodeView::User(get!(isl_ast_node_user_get_expr -> AstExpr)),
        })
    }
}

/// The operators of an [`AstExpr`], in the order of isl's enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AstOp {
    /// Both operands may be evaluated.
    And,
    /// The second operand may be evaluated only if the first holds.
    AndThen,
    /// Both operands may be evaluated.
    Or,
    /// The second operand may be evaluated only if the first fails.
    OrElse,
    /// Of two or more operands.
    Max,
    /// Of two or more operands.
    Min,
    /// The negation of one operand.
    Minus,
    /// `a + b`, without wrapping.
    Add,
    /// `a - b`, without wrapping.
    Sub,
    /// `a * b`, where one is a constant.
    Mul,
    /// A division known to be exact.
    Div,
    /// A division by a positive constant that rounds down.
    FloorDiv,
    /// Quotient and remainder of a dividend known not to be negative.
    PositiveDiv,
    /// The remainder that goes with [`AstOp::PositiveDiv`].
    PositiveRem,
    /// A remainder that is only compared with zero.
    ZeroRem,
    /// `a ? b : c`, where only the chosen operand may be evaluated.
    Cond,
    /// `a ? b : c`, where both may be evaluated.
    Select,
    /// `a == b`
    Eq,
    /// `a <= b`
    Le,
    /// `a < b`
    Lt,
    /// `a >= b`
    Ge,
    /// `a > b`
    Gt,
    /// A statement's name, and then the values of its counters.
    Call,
}

/// The top of an [`AstExpr`].
pub enum ExprView {
    /// An operator with its operands, in order.
    Op(AstOp, Vec<AstExpr>),
    /// A counter, a parameter or a statement.
    Name(String),
    /// A literal. See [`AstExpr::as_constant`] for those beyond 64 bits.
    Int(i64),
}

methods! { AstExpr:
    kind = isl_ast_expr_get_type(keep) -> Result<usize>;
    op = isl_ast_expr_op_get_type(keep) -> Result<usize>;
    argument_count = isl_ast_expr_op_get_n_arg(keep) -> Result<usize>;
    argument = isl_ast_expr_op_get_arg(keep, keep index: usize) -> AstExpr;
    id = isl_ast_expr_id_get_id(keep) -> Id;
    value = isl_ast_expr_int_get_val(keep) -> Val;
}

impl AstExpr {
    /// The number, of any size, if this is one.
    pub fn as_constant(&self) -> Result<Option<Val>> {
        Ok((self.kind()? == 2).then(|| self.value()))
    }

    /// Takes the expression apart by one level. Fails with [`Error::TooLarge`] for a literal beyond 64 bits.
    pub fn view(&self) -> Result<ExprView> {
        use AstOp::*;
        #[rustfmt::skip]
        const OPS: [AstOp; 23] = [
            And, AndThen, Or, OrElse, Max, Min, Minus, Add, Sub, Mul, Div, FloorDiv, PositiveDiv, PositiveRem, ZeroRem,
            Cond, Select, Eq, Le, Lt, Ge, Gt, Call,
        ];
        Ok(match self.kind()? {
            0 => {
                let op = *OPS.get(self.op()?).ok_or_else(|| Error::Failed("an unknown AST operator".into()))?;
                ExprView::Op(op, (0..self.argument_count()?).map(|index| self.argument(index)).collect())
            }
            1 => ExprView::Name(self.id().name()?.0),
            _ => ExprView::Int(self.value().to_i64()?),
        })
    }
}
