//! What the analysis must know, and what it may spend.

use std::collections::HashSet;

use itertools::Itertools;
use polly_analysis::exact::{Dependence, Expression, Queries, Scope, Sign};
use polly_analysis::registered::ValueAnalysis;
use polly_llvm::OwnedModule;
use proptest::prelude::*;

use crate::generate::{Family, sources};
use crate::interpret::{End, Event, Interpreter, headers_around, inputs, parse};
use crate::seeded;

proptest! {
    #![proptest_config(seeded(25))]

    #[test]
    fn domains_of_affine_functions_are_exact(source in sources(Family::Affine)) {
        let (module, function) = parse(&source);
        let (queries, loops) = (module.analyses().get::<ValueAnalysis>(function), module.analyses().loops(function));
        let interpreter = Interpreter::new(function, loops);
        let domain = |block| (block, headers_around(loops, block), queries.domain(Scope::Function, block));
        let domains: Vec<_> = function.blocks().into_iter().map(domain).collect();
        for input in inputs(&source, &[-2, 0, 1, 5]) {
            let mut ran = HashSet::new();
            let (end, mut state) = interpreter.run(input, |state, event| {
                if let Event::Ran(block) = event {
                    ran.insert((block, headers_around(loops, block).iter().map(|at| state.iterations[at]).collect()));
                }
            });
            if !matches!(end, End::Returned(_)) {
                continue;
            }
            let beyond = ran.iter().flat_map(|(_, point): &(_, Vec<i128>)| point).max().unwrap_or(&0) + 3;
            for (block, headers, domain) in &domains {
                let domain = domain.as_ref().unwrap_or_else(|| panic!("{} has no domain", block.name()));
                for point in headers.iter().map(|_| 0..beyond).multi_cartesian_product() {
                    state.iterations = headers.iter().copied().zip(point.iter().copied()).collect();
                    let runs = ran.contains(&(*block, point.clone()));
                    prop_assert_eq!(state.evaluate(domain), Some(runs.into()), "{} at {:?} with {:?}", block.name(), point, input);
                }
            }
        }
    }
}

/// `count` loops in a row, each with a bound of its own.
fn loops_in_a_row(count: usize) -> OwnedModule {
    let one = |k: usize| {
        let after = k + 1;
        format!(
            "before{k}:\n %n{k} = load i32, ptr %p\n br label %loop{k}
             loop{k}:\n %i{k} = phi i32 [0, %before{k}], [%next{k}, %loop{k}]
             %cell{k} = getelementptr inbounds i32, ptr %p, i32 %i{k}\n store i32 0, ptr %cell{k}
             %next{k} = add nsw i32 %i{k}, 3\n %more{k} = icmp slt i32 %next{k}, %n{k}
             br i1 %more{k}, label %loop{k}, label %before{after}\n"
        )
    };
    let body: String = (0..count).map(one).collect();
    OwnedModule::parse(&format!("define void @f(ptr %p) {{\n{body}before{count}:\n ret void\n}}")).unwrap()
}

#[test]
fn running_out_of_budget_answers_unknown() {
    let module = loops_in_a_row(1);
    let function = module.module().function("f").unwrap();
    let (scope, header) = (Scope::Function, function.blocks()[1]);
    let (counter, store) = (header.instructions()[0].value(), header.instructions()[2]);
    for (budget, is_known) in [(1, false), (1_000_000, true)] {
        let queries = Queries::new(function, module.analyses(), budget);
        let formula = queries.value(scope, counter, header, Sign::Signed);
        assert_eq!(!matches!(formula, None | Some(Expression::Value(..))), is_known);
        assert_eq!(queries.range(scope, counter, header, Sign::Signed).is_some(), is_known);
        assert_eq!(queries.domain(scope, header).is_some(), is_known);
        assert_eq!(queries.trip_count(scope, header).is_some(), is_known);
        assert_eq!(queries.max_trip_count(scope, header).is_some(), is_known);
        assert_eq!(!queries.may_be_infinite(scope, header), is_known);
        assert_eq!(queries.footprint(Scope::Loop(header)).accesses[0].bytes.is_some(), is_known);
        assert_eq!(!matches!(queries.dependence(scope, store, store), Dependence::Unknown), is_known);
    }
}

#[test]
fn the_domain_of_a_loop_costs_the_same_among_many() {
    let least_budget = |count: usize, index: usize, scope: fn(_) -> Scope| {
        let module = loops_in_a_row(count);
        let function = module.module().function("f").unwrap();
        let header = function.blocks()[2 * index + 1];
        let fails =
            |&budget: &u64| Queries::new(function, module.analyses(), budget).domain(scope(header), header).is_none();
        Vec::from_iter(1..1 << 16).partition_point(fails)
    };
    for (index, scope) in [(20, Scope::Loop as fn(_) -> Scope), (0, |_| Scope::Function)] {
        let alone = least_budget(1, 0, scope);
        assert!((1..60_000).contains(&alone), "{alone}");
        assert_eq!(least_budget(40, index, scope), alone);
    }
}
