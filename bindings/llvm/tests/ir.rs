//! The parts of the bindings that do more than forward a call.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use polly_llvm::*;

const SUM: &str = r#"
@g = global [4 x [8 x i32]] zeroinitializer

define i32 @sum(ptr noalias %a, i64 range(i64 1, 100) %n) nofree memory(read) !dbg !3 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr inbounds [8 x i32], ptr @g, i64 %i, i64 3
  %x = load i32, ptr %p, !dbg !6
    #dbg_value(i32 %x, !5, !DIExpression(), !6)
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !7
exit:
    #dbg_value(i32 %x, !5, !DIExpression(), !6)
  ret i32 %x
}

define void @choose(i32 %k) {
entry:
  switch i32 %k, label %end [ i32 -1, label %end  i32 2, label %other ]
other:
  br label %end
end:
  %v = phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %other ]
  call void @helper()
  ret void
}

declare void @helper()

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "sum.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "sum", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "item", scope: !3)
!6 = !DILocation(line: 3, column: 7, scope: !3)
!7 = distinct !{!7, !6, !{!"llvm.loop.vectorize.enable", i1 true}}
"#;

fn parse(name: &str) -> (OwnedModule, Function) {
    let owned = OwnedModule::parse(SUM).unwrap();
    let function = owned.module().function(name).unwrap();
    (owned, function)
}

fn named(function: Function, name: &str) -> Inst {
    function.blocks().into_iter().flat_map(Block::instructions).find(|inst| inst.value().name() == name).unwrap()
}

#[test]
fn queries() {
    let (owned, sum) = parse("sum");
    let (module, analyses, x) = (owned.module(), owned.analyses(), named(sum, "x"));
    let gep = named(sum, "p").value().gep_parts(module).unwrap();
    assert_eq!((gep.base.operand_text().as_str(), gep.constant), ("@g", 12));
    assert_eq!(gep.terms, [(named(sum, "i").value(), 32)]);
    assert_eq!(sum.params()[1].known_signed_range(module), (1, 99));
    assert_eq!(x.value().source_name().as_deref(), Some("item"));
    assert!(named(sum, "next").has_nsw() && !x.has_nsw() && x.is_simple() && x.int_predicate().is_none());
    assert_eq!(module.context().int(128).const_int(-5).as_const_int(), Some(-5));
    assert_eq!(module.context().int(8).const_int(-5).as_const_int(), Some(-5));

    let nest = analyses.loops(sum).top_level()[0];
    assert_eq!(nest.location().map(|at| (at.file(), at.line())), Some(("sum.c".to_owned(), 3)));
    assert_eq!(nest.id().unwrap().operands()[2].unwrap().operands()[1].unwrap().as_int(), Some(1));
    assert!(!analyses.may_alias(
        sum,
        (gep.base, x),
        (sum.params()[0], x),
        polly_llvm::AliasTags { scopes: true, types: true }
    ));
    assert!(analyses.is_dereferenceable(sum, gep.base, 124, 4, x));
    assert!(!analyses.is_dereferenceable(sum, gep.base, 125, 4, x));
    assert!(!analyses.is_dereferenceable(sum, gep.base, -1, 1, x));
    assert!(analyses.has_library_function(sum, "malloc"));
    assert!(analyses.target(sum).vector_bits < 64);
}

#[test]
fn a_dropped_scratch_leaves_no_trace() {
    let (owned, sum) = parse("sum");
    let (module, before) = (owned.module(), owned.module().to_string());
    let scratch = Scratch::new(sum, owned.analyses()).unwrap();
    module.link_ir("@t = internal global i32 0\ndefine internal ptr @get() { ret ptr @t }").unwrap();
    let builder = Builder::new(module.context());
    builder.before(scratch.copy_of(named(sum, "x")));
    builder.call(module.function("get").unwrap(), &[]);
    builder.call(module.intrinsic("llvm.fabs", &[module.context().f32()]), &[module.context().f32().zero()]);
    scratch.function().verify().unwrap();
    owned.analyses().run_passes(scratch.function(), "instcombine,simplifycfg,loop(indvars)").unwrap();
    assert!(owned.analyses().run_passes(scratch.function(), "nonsense").is_err());
    drop(scratch);
    assert_eq!(module.to_string(), before);
}

#[test]
fn a_committed_scratch_keeps_debug_info_and_attribute_changes() {
    let (owned, sum) = parse("sum");
    let before = owned.module().to_string();
    Scratch::new(sum, owned.analyses()).unwrap().commit();
    assert_eq!(owned.module().to_string(), before);

    let scratch = Scratch::new(sum, owned.analyses()).unwrap();
    scratch.function().forget_effects();
    scratch.function().add_attribute("key=value");
    scratch.commit();
    assert!(!sum.has_attribute("nofree") && !sum.has_attribute("memory"));
    assert_eq!(sum.string_attribute("key").as_deref(), Some("value"));
    OwnedModule::parse(&owned.module().to_string()).unwrap();
}

#[test]
fn a_second_version_merges_with_the_first() {
    let (owned, sum) = parse("sum");
    let (context, x) = (sum.context(), named(sum, "x"));
    let (exit, fast) = (sum.blocks()[2], sum.append_block("fast"));
    let builder = Builder::new(context);
    sum.entry().terminator().unwrap().erase();
    builder.at_end(sum.entry());
    builder.cond_br(context.int(1).const_int(1), fast, x.block());
    builder.at_end(fast);
    builder.debug_value(x.debug_values()[0], context.int(32).zero());
    let counter = builder.phi(context.int(32));
    counter.add_incoming(context.int(32).zero(), sum.entry());
    let copy = builder.clone_with(x, &[sum.params()[0]]);
    builder.extract_element(builder.splat(copy.value(), 4), context.int(32).const_int(1));
    builder.entry_alloca(context.f64());
    builder.br(exit);
    sum.repair_ssa(x, copy.value(), fast);
    sum.verify().unwrap();
    assert_eq!(exit.phis()[0].debug_values().len(), 1);
    assert!(sum.has_promotable_allocas());
    sum.promote_allocas(&sum.entry().instructions());
    assert!(!sum.has_promotable_allocas());
    OwnedModule::parse(&owned.module().to_string()).unwrap();
}

#[test]
fn duplicate_edges_are_split_together() {
    let (_owned, choose) = parse("choose");
    let (entry, end) = (choose.entry(), choose.blocks()[2]);
    let middle = entry.split_edge(end);
    assert_eq!(middle.predecessors(), [entry, entry]);
    let (value, target) = entry.terminator().unwrap().switch_cases()[0];
    assert_eq!((value.as_const_int(), target), (Some(-1), middle));
    choose.verify().unwrap();
}

#[test]
fn linking_defines_a_declaration_in_place() {
    let (owned, helper) = parse("helper");
    for _ in 0..2 {
        owned.module().link_ir("define internal void @helper() { ret void }").unwrap();
    }
    assert!(owned.module().link_ir("define i32 @helper() { ret i32 0 }").is_err());
    assert!(owned.module().link_ir("nonsense").is_err());
    let call = helper.callers()[0];
    let caller = call.block().function();
    assert!(owned.analyses().can_inline(caller, call) && caller.inline_call(call));
    assert!(helper.callers().is_empty());
}

struct NestCount;

impl FunctionAnalysis for NestCount {
    const NAME: &'static str = "nest-count";
    type Output = usize;

    fn run(function: Function, analyses: Analyses) -> usize {
        let count = analyses.loops(function).top_level().len();
        assert!(count > 0, "no loops");
        count
    }
}

#[test]
fn rust_analyses_are_cached_and_their_panics_resumed() {
    let (owned, sum) = parse("sum");
    let analyses = owned.analyses();
    let first = analyses.get::<NestCount>(sum);
    assert!(Rc::ptr_eq(&first, &analyses.get::<NestCount>(sum)));
    analyses.invalidate(sum);
    assert_eq!(Rc::strong_count(&first), 1);

    let choose = owned.module().function("choose").unwrap();
    let panic = catch_unwind(AssertUnwindSafe(|| analyses.get::<NestCount>(choose))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&"no loops"));
}
