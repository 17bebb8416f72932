//! Asks the value analysis about a triangular nest: `cargo run --release -p polly-analysis --example values`.

use polly_analysis::exact::{Expression, Scope, Sign};
use polly_analysis::registered::ValueAnalysis;
use polly_llvm::OwnedModule;

/// `for (i = 0; i < 100; i++) for (j = 0; j <= i; j++) a[j] = j < 100;`
const NEST: &str = "
define void @triangle(ptr %a) {
entry:
  br label %rows
rows:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  br label %columns
columns:
  %j = phi i32 [ 0, %rows ], [ %j.next, %columns ]
  %inside = icmp ult i32 %j, 100
  %cell = getelementptr inbounds i8, ptr %a, i32 %j
  store i1 %inside, ptr %cell
  %j.next = add i32 %j, 1
  %more.columns = icmp slt i32 %j, %i
  br i1 %more.columns, label %columns, label %latch
latch:
  %i.next = add i32 %i, 1
  %more.rows = icmp slt i32 %i.next, 100
  br i1 %more.rows, label %rows, label %exit
exit:
  ret void
}";

fn main() {
    let module = OwnedModule::parse(NEST).expect("the IR is valid");
    let function = module.module().function("triangle").expect("the IR defines it");
    let columns = module.analyses().loops(function).all()[1].header();
    let [j, inside] = [0, 1].map(|index| columns.instructions()[index].value());

    // A pass gets the function and the analyses as its arguments, and starts here.
    let queries = module.analyses().get::<ValueAnalysis>(function);
    assert_eq!(queries.range(Scope::Function, j, columns, Sign::Signed), Some((0, 99)));
    assert_eq!(queries.holds(Scope::Function, inside, columns), Some(true));
    assert!(!queries.may_be_infinite(Scope::Function, columns));

    let count = queries.trip_count(Scope::Function, columns).expect("the bounds are affine");
    assert_eq!(count.evaluate(&|_row| Some(41)), Some(42));
    let name = |leaf: &Expression| match leaf {
        Expression::Iteration(header) => format!("#{}", header.name()),
        Expression::Value(value, _) => value.name(),
        _ => unreachable!("only parameters and iterations have names"),
    };
    println!("the inner loop runs {} times", count.display(&name));
}

#[test]
fn the_answers_are_as_shown() {
    main();
}
