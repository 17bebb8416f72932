// The value analysis of polly-rs, for other pass plugins in the same process. See docs/values.md.
//
//   llvm::Expected<polly_rs::ValueAnalysis> Values = polly_rs::ValueAnalysis::get(F, FAM);
//   if (Values && !Values->mayBeInfinite(polly_rs::WholeFunction, L)) ...
//
// There is nothing to link: polly-rs is looked up when a pass runs, so the plugins may load in either order.
#ifndef POLLY_RS_VALUEANALYSIS_H
#define POLLY_RS_VALUEANALYSIS_H

#include "llvm/ADT/APInt.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/PassManager.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

#include <array>
#include <cstdint>
#include <dlfcn.h>
#include <optional>
#include <utility>
#include <vector>

namespace polly_rs {

/// The loop whose one run a question is about, or WholeFunction. What is not affine in it becomes a parameter.
using Scope = const llvm::Loop *;
inline constexpr Scope WholeFunction = nullptr;

/// How the bits of an integer are read.
enum class Sign { Signed, Unsigned };

/// A formula over unbounded integers. A condition is 1 or 0. Every APInt in this header is signed and 128 bits wide.
struct Expression {
  enum Kind : uint32_t {
    Constant,
    SignedValue,   ///< A parameter: the latest result of Leaf.
    UnsignedValue, ///< The same, read as unsigned.
    Iteration,     ///< The finished iterations of the loop whose header is Leaf.
    Add, Sub, Mul, FloorDiv, FloorMod, Min, Max, Eq, Le, Lt, And, Or, Select,
  };

  Kind Is;
  llvm::APInt Number;
  llvm::Value *Leaf;
  std::vector<Expression> Operands;
};

/// Prints in prefix form, such as `max(%n, 1)`.
inline llvm::raw_ostream &operator<<(llvm::raw_ostream &OS, const Expression &E) {
  static const char *const Names[] = {"",    "",    "unsigned", "iteration", "add", "sub", "mul", "floordiv", "floormod",
                                      "min", "max", "eq",       "le",        "lt",  "and", "or",  "select"};
  if (E.Is == Expression::Constant)
    return OS << E.Number;
  bool IsBare = E.Is == Expression::SignedValue;
  OS << Names[E.Is] << (IsBare ? "" : "(");
  if (E.Leaf)
    E.Leaf->printAsOperand(OS, /*PrintType=*/false);
  llvm::interleaveComma(E.Operands, OS, [&](const Expression &Operand) { OS << Operand; });
  return OS << (IsBare ? "" : ")");
}

/// Both ends are included.
struct Range {
  llvm::APInt Least, Greatest;
};

struct Access {
  llvm::Instruction *Inst;
  bool IsWrite;
  llvm::Value *Base;
  /// The first offset from Base and the one past the last, over one run of the scope.
  std::optional<std::pair<Expression, Expression>> Bytes;
};

struct Footprint {
  std::vector<Access> Accesses;
  /// Calls and the like, which may touch any memory.
  std::vector<llvm::Instruction *> Opaque;
};

/// Bounds of the sink's iteration minus the source's, over all pairs that touch one byte, in either order of time.
struct Distance {
  std::optional<llvm::APInt> Least, Greatest;
};

struct Dependence {
  enum Kind { None, Unknown, Known };

  Kind Is;
  /// If Known, one for each loop in the scope around both accesses, outermost first.
  std::vector<Distance> Distances;
};

/// Mirrors plugin/src/entry/value_queries.rs, which lists the items of each answer.
namespace abi {

inline constexpr uint32_t Version = 1;

enum class Topic : uint32_t { Value, Range, Holds, Domain, TripCount, MaxTripCount, MayBeInfinite, Footprint, Dependence };

/// The tags that follow those of Expression::Kind.
enum Tag : uint32_t { Unknown = Expression::Select + 1, Read, Write, Base, Opaque };

struct Question {
  Topic About;
  bool IsUnsigned;
  llvm::Function *Function;
  llvm::FunctionAnalysisManager *Analyses;
  const llvm::BasicBlock *ScopeHeader, *Block;
  const llvm::Value *Values[2];
};

struct Item {
  uint32_t Tag;
  uint64_t Number[2];
  llvm::Value *Value;
};

extern "C" {
using Receive = void(void *Receiver, const Item *Items, size_t Count);
using Ask = void(const Question *, Receive *, void *Receiver);
using Entry = Ask *(uint32_t Version);
}

/// Reads the items of an answer in order.
struct Answer {
  std::vector<Item> Items;
  size_t Position = 0;

  bool atEnd() const { return Position == Items.size(); }
  const Item &next() { return Items[Position++]; }
  llvm::APInt number() { return llvm::APInt(128, next().Number); }
  bool truth() { return next().Number[0] != 0; }

  bool skipUnknown() {
    bool IsUnknown = Items[Position].Tag == Unknown;
    Position += IsUnknown;
    return IsUnknown;
  }

  std::optional<llvm::APInt> bound() { return skipUnknown() ? std::nullopt : std::optional(number()); }
  Range range() { return {number(), number()}; }

  Expression expression() {
    const Item &Root = next();
    Expression E{Expression::Kind(Root.Tag), llvm::APInt(128, 0), Root.Value, {}};
    if (E.Is == Expression::Constant)
      E.Number = llvm::APInt(128, Root.Number);
    else
      while (E.Operands.size() < Root.Number[0])
        E.Operands.push_back(expression());
    return E;
  }

  Footprint footprint() {
    Footprint Found;
    while (!atEnd()) {
      const Item &First = next();
      auto *Inst = llvm::cast<llvm::Instruction>(First.Value);
      if (First.Tag == Opaque) {
        Found.Opaque.push_back(Inst);
        continue;
      }
      Found.Accesses.push_back({Inst, First.Tag == Write, next().Value, std::nullopt});
      if (!skipUnknown())
        Found.Accesses.back().Bytes = std::pair<Expression, Expression>{expression(), expression()};
    }
    return Found;
  }

  Dependence dependence() {
    Dependence Found{truth() ? Dependence::Known : Dependence::None, {}};
    while (!atEnd())
      Found.Distances.push_back({bound(), bound()});
    return Found;
  }
};

} // namespace abi

/// Questions about one function. An empty answer means "unknown". Answers about a value hold unless it is poison.
///
/// What has been computed is cached in the analysis manager. A pass that edits the function must invalidate it there
/// before it asks again.
class ValueAnalysis {
public:
  /// Fails if polly-rs is not loaded, or does not speak this header's version.
  static llvm::Expected<ValueAnalysis> get(llvm::Function &F, llvm::FunctionAnalysisManager &FAM) {
    auto *Entry = reinterpret_cast<abi::Entry *>(dlsym(RTLD_DEFAULT, "polly_rs_value_analysis"));
    if (!Entry)
      return llvm::createStringError("polly-rs is not loaded: add -load-pass-plugin=libpolly_rs.so");
    if (abi::Ask *Ask = Entry(abi::Version))
      return ValueAnalysis(F, FAM, Ask);
    return llvm::createStringError("the loaded polly-rs does not offer version %u of ValueAnalysis.h", abi::Version);
  }

  /// The integer V whenever At runs.
  std::optional<Expression> value(Scope S, const llvm::Value *V, const llvm::BasicBlock *At, Sign Read) const {
    return ask(abi::Topic::Value, &abi::Answer::expression, S, At, {V}, Read);
  }

  std::optional<Range> range(Scope S, const llvm::Value *V, const llvm::BasicBlock *At, Sign Read) const {
    return ask(abi::Topic::Range, &abi::Answer::range, S, At, {V}, Read);
  }

  /// True if Condition holds whenever At runs, and false if it never does.
  std::optional<bool> holds(Scope S, const llvm::Value *Condition, const llvm::BasicBlock *At) const {
    return ask(abi::Topic::Holds, &abi::Answer::truth, S, At, {Condition});
  }

  /// 1 wherever Block runs. It may be 1 elsewhere if data decides.
  std::optional<Expression> domain(Scope S, const llvm::BasicBlock *Block) const {
    return ask(abi::Topic::Domain, &abi::Answer::expression, S, Block);
  }

  /// The runs of the header, if the loop is entered and ends.
  std::optional<Expression> tripCount(Scope S, const llvm::Loop *L) const {
    return ask(abi::Topic::TripCount, &abi::Answer::expression, S, L->getHeader());
  }

  std::optional<llvm::APInt> maxTripCount(Scope S, const llvm::Loop *L) const {
    return ask(abi::Topic::MaxTripCount, &abi::Answer::number, S, L->getHeader());
  }

  /// False only if the loop is known to end.
  bool mayBeInfinite(Scope S, const llvm::Loop *L) const {
    return ask(abi::Topic::MayBeInfinite, &abi::Answer::truth, S, L->getHeader()).value_or(true);
  }

  std::optional<Footprint> footprint(Scope S) const {
    return ask(abi::Topic::Footprint, &abi::Answer::footprint, S, nullptr);
  }

  Dependence dependence(Scope S, const llvm::Instruction *Source, const llvm::Instruction *Sink) const {
    return ask(abi::Topic::Dependence, &abi::Answer::dependence, S, nullptr, {Source, Sink})
        .value_or(Dependence{Dependence::Unknown, {}});
  }

private:
  ValueAnalysis(llvm::Function &F, llvm::FunctionAnalysisManager &FAM, abi::Ask *Ask) : F(&F), FAM(&FAM), Ask(Ask) {}

  template <typename T>
  std::optional<T> ask(abi::Topic About, T (abi::Answer::*Decode)(), Scope S, const llvm::BasicBlock *Block,
                       std::array<const llvm::Value *, 2> Values = {}, Sign Read = Sign::Signed) const {
    abi::Question Q{About, Read == Sign::Unsigned, F, FAM, S ? S->getHeader() : nullptr, Block, {Values[0], Values[1]}};
    std::optional<abi::Answer> Answer;
    auto Receive = [](void *Receiver, const abi::Item *Items, size_t Count) {
      *static_cast<std::optional<abi::Answer> *>(Receiver) = abi::Answer{{Items, Items + Count}};
    };
    Ask(&Q, Receive, &Answer);
    return Answer ? std::optional<T>(((*Answer).*Decode)()) : std::nullopt;
  }

  llvm::Function *F;
  llvm::FunctionAnalysisManager *FAM;
  abi::Ask *Ask;
};

} // namespace polly_rs

#endif
