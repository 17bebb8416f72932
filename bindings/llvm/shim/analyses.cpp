// LLVM's function analyses, and a pool of keys for analyses written in Rust.
#include "shim.h"
#include "versions.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"

#include <mutex>

using namespace llvm;
using FAM = FunctionAnalysisManager;

/// Mirrors `AnalysisVTable` in src/ffi.rs.
struct AnalysisVTable {
  Str Name;
  void *(*Run)(Function *, FAM *);
  void (*Drop)(void *);
};

/// Mirrors `RawTarget` in src/ffi.rs. Zero stands for unknown.
struct RawTarget {
  uint32_t VectorBits, VectorRegisters, CacheLine, L1Bytes, L2Bytes;
  bool MaskedStore;
};

/// Mirrors `AliasTags` in src/analyses.rs.
struct AliasTags {
  bool Scopes, Types;
};

namespace {

struct RustResult {
  std::unique_ptr<void, void (*)(void *)> Output;
  // Outputs hold instructions and loops, so they survive no change at all.
  bool invalidate(Function &, const PreservedAnalyses &PA, FAM::Invalidator &) { return !PA.areAllPreserved(); }
};

template <size_t Slot> struct RustAnalysis {
  using Result = RustResult;
  static inline AnalysisKey Key;
  // Not thread-local: beyond 512 bytes of that, glibc gives the whole plugin its slower way to reach them.
  static inline AnalysisVTable Table;
  static inline std::once_flag HasTable;
  static AnalysisKey *ID() { return &Key; }
  static StringRef name() { return Table.Name; }
  Result run(Function &F, FAM &AM) { return {{Table.Run(&F, &AM), Table.Drop}}; }

  static void *get(FAM &AM, Function &F, const AnalysisVTable &Given) {
    std::call_once(HasTable, [&] { Table = Given; });
    AM.registerPass([] { return RustAnalysis(); });
    return AM.getResult<RustAnalysis>(F).Output.get();
  }
};

template <size_t... Slots>
void *getFromPool(std::index_sequence<Slots...>, size_t Slot, FAM &AM, Function &F, const AnalysisVTable &Table) {
  static constexpr decltype(&RustAnalysis<0>::get) Pool[] = {&RustAnalysis<Slots>::get...};
  return Slot < sizeof...(Slots) ? Pool[Slot](AM, F, Table) : nullptr;
}

MemoryLocation anywhereAround(Value *Pointer, Instruction *Access, AliasTags Used) {
  AAMDNodes Tags = Access->getAAMetadata();
  if (!Used.Scopes)
    Tags.Scope = Tags.NoAlias = nullptr;
  if (!Used.Types)
    Tags.TBAA = Tags.TBAAStruct = nullptr;
  return MemoryLocation::getBeforeOrAfter(Pointer, Tags);
}

} // namespace

extern "C" {

/// Returns null when the pool has no such slot.
void *prs_rust_analysis(FAM *AM, Function *F, size_t Slot, const AnalysisVTable *Table) {
  return getFromPool(std::make_index_sequence<16>(), Slot, *AM, *F, *Table);
}

void prs_invalidate(FAM *AM, Function *F) {
  AM->invalidate(*F, PreservedAnalyses::none());
  // This cache survives invalidation, and expects to be told of every new assumption.
  if (AssumptionCache *Assumptions = AM->getCachedResult<AssumptionAnalysis>(*F))
    Assumptions->clear();
}

void prs_clear_analyses(FAM *AM, Function *F) { AM->clear(*F, F->getName()); }

LoopInfo *prs_loops(FAM *AM, Function *F) { return &AM->getResult<LoopAnalysis>(*F); }
void prs_top_level_loops(LoopInfo *LI, Sink Out) { Out.items(reverse(*LI)); }
Loop *prs_loop_of(LoopInfo *LI, BasicBlock *BB) { return LI->getLoopFor(BB); }
BasicBlock *prs_loop_header(Loop *L) { return L->getHeader(); }
void prs_loop_blocks(Loop *L, Sink Out) { Out.items(L->blocks()); }
void prs_sub_loops(Loop *L, Sink Out) { Out.items(L->getSubLoops()); }
Loop *prs_loop_parent(Loop *L) { return L->getParentLoop(); }
bool prs_loop_contains(Loop *L, BasicBlock *BB) { return L->contains(BB); }
Metadata *prs_loop_id(Loop *L) { return L->getLoopID(); }
Metadata *prs_loop_location(Loop *L) { return L->getStartLoc().get(); }

DominatorTree *prs_dominators(FAM *AM, Function *F) { return &AM->getResult<DominatorTreeAnalysis>(*F); }
bool prs_dominates(DominatorTree *DT, BasicBlock *A, BasicBlock *B) { return DT->dominates(A, B); }
bool prs_is_reachable(DominatorTree *DT, BasicBlock *BB) { return DT->isReachableFromEntry(BB); }

BasicBlock *prs_idom(DominatorTree *DT, BasicBlock *BB) {
  DomTreeNode *Node = DT->getNode(BB);
  return Node && Node->getIDom() ? Node->getIDom()->getBlock() : nullptr;
}

bool prs_may_alias(FAM *AM, Function *F, Value *A, Instruction *AccessA, Value *B, Instruction *AccessB, AliasTags Tags) {
  return !AM->getResult<AAManager>(*F).isNoAlias(anywhereAround(A, AccessA, Tags), anywhereAround(B, AccessB, Tags));
}

bool prs_call_may_touch(FAM *AM, Function *F, Instruction *Call, Value *Pointer, Instruction *Access) {
  return isModOrRefSet(AM->getResult<AAManager>(*F).getModRefInfo(Call, anywhereAround(Pointer, Access, {false, true})));
}

bool prs_is_dereferenceable(FAM *AM, Function *F, Value *Pointer, int64_t Offset, uint64_t Bytes, Instruction *At) {
  const DataLayout &DL = F->getParent()->getDataLayout();
  unsigned Bits = DL.getIndexTypeSizeInBits(Pointer->getType());
  APInt Stripped(Bits, 0);
  Value *Base = Pointer->stripAndAccumulateConstantOffsets(DL, Stripped, /*AllowNonInbounds=*/true);
  if (Base->getType() != Pointer->getType() || Bits > 64)
    return false;
  APInt Start = Stripped.sext(128) + APInt(128, Offset, /*isSigned=*/true);
  APInt End = Start + Bytes;
  return !Start.isNegative() && End.isSignedIntN(Bits) &&
         isDereferenceableAndAlignedPointer(Base, Align(1), End.trunc(Bits), DL, At,
                                            &AM->getResult<AssumptionAnalysis>(*F),
                                            &AM->getResult<DominatorTreeAnalysis>(*F),
                                            &AM->getResult<TargetLibraryAnalysis>(*F));
}

bool prs_is_never_poison(FAM *AM, Function *F, Value *V, Instruction *At) {
  return isGuaranteedNotToBeUndefOrPoison(V, nullptr, At, &AM->getResult<DominatorTreeAnalysis>(*F));
}

bool prs_is_library_call(FAM *AM, Function *F, CallBase *Call) {
  auto &Library = AM->getResult<TargetLibraryAnalysis>(*F);
  LibFunc Which;
  return Library.getLibFunc(*Call, Which) && Library.has(Which) && !Call->getCalledFunction()->hasLocalLinkage();
}

bool prs_has_library_function(FAM *AM, Function *F, Str Name) {
  auto &Library = AM->getResult<TargetLibraryAnalysis>(*F);
  LibFunc Which;
  if (!Library.getLibFunc(Name, Which) || !Library.has(Which))
    return false;
  // The module may use the name for something of its own.
  GlobalValue *Old = F->getParent()->getNamedValue(Name);
  return !Old || (isa<Function>(Old) && Old->isDeclaration() && Library.getLibFunc(*cast<Function>(Old), Which));
}

bool prs_inline_compatible(FAM *AM, Function *Caller, Function *Callee) {
  return AM->getResult<TargetIRAnalysis>(*Caller).areInlineCompatible(Caller, Callee) &&
         AM->getResult<TargetLibraryAnalysis>(*Caller).areInlineCompatible(
             AM->getResult<TargetLibraryAnalysis>(*Callee), /*AllowCallerSuperset=*/true) &&
         AttributeFuncs::areInlineCompatible(*Caller, *Callee);
}

/// The throughput cost of a fused multiply-add, or 0 if the type's arithmetic is done in software.
int64_t prs_fma_cost(FAM *AM, Function *F, Type *Ty) {
  using TTI = TargetTransformInfo;
  TTI &Target = AM->getResult<TargetIRAnalysis>(*F);
  Type *Operands[] = {Ty, Ty, Ty};
  InstructionCost Cost = Target.getIntrinsicInstrCost({Intrinsic::fma, Ty, Operands}, TTI::TCK_RecipThroughput);
  return Target.getFPOpCost(Ty) == TTI::TCC_Basic ? portable::costOr(Cost, 0) : 0;
}

void prs_target(FAM *AM, Function *F, RawTarget *Out) {
  using TTI = TargetTransformInfo;
  TTI &Target = AM->getResult<TargetIRAnalysis>(*F);
  Type *Float = Type::getFloatTy(F->getContext());
  Out->VectorBits = Target.getRegisterBitWidth(TTI::RGK_FixedWidthVector).getFixedValue();
  Out->VectorRegisters = Target.getNumberOfRegisters(Target.getRegisterClassForType(/*Vector=*/true));
  Out->CacheLine = Target.getCacheLineSize();
  Out->L1Bytes = Target.getCacheSize(TTI::CacheLevel::L1D).value_or(0);
  Out->L2Bytes = Target.getCacheSize(TTI::CacheLevel::L2D).value_or(0);
  Out->MaskedStore = Out->VectorBits >= 64 &&
                     portable::hasMaskedStore(Target, FixedVectorType::get(Float, Out->VectorBits / 32), Align(4));
}
}
