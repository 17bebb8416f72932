//! What the cost models know of a processor's speed. `bench/sizes/machine.c` measures a row.

/// In cycles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timings {
    /// From the operands of a floating-point addition to its result.
    pub add: f64,
    /// The same for a multiplication, or a multiply-add.
    pub multiply: f64,
    /// The same for a division of doubles.
    pub divide: f64,
    /// From a store to a load of the same cell.
    pub forwarding: f64,
    /// A branch that goes the other way than foreseen.
    pub surprise: f64,
}

/// By the names that LLVM has for processors with one kind of core.
const MEASURED: [(&[&str], Timings); 1] = [(
    &["sapphirerapids", "emeraldrapids", "alderlake", "raptorlake"],
    Timings { add: 2.0, multiply: 4.0, divide: 14.0, forwarding: 6.5, surprise: 27.0 },
)];

impl Timings {
    /// For a processor that has not been measured. A source that is priced too low only stays as it is.
    pub const USUAL: Timings = Timings { add: 2.5, multiply: 4.0, divide: 14.0, forwarding: 5.0, surprise: 15.0 };

    /// By LLVM's name for the processor.
    pub fn of(processor: &str) -> Timings {
        MEASURED.iter().find(|(names, _)| names.contains(&processor)).map_or(Timings::USUAL, |(_, timings)| *timings)
    }
}
