// Everything that differs between the supported versions of LLVM, behind one spelling. The sections are in the order
// of the version that made the change.
#pragma once

#include "llvm-c/Core.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Vectorize/LoopVectorize.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
// Instrumentation knows a function by this object's address, so we must use the host's and have no copy.
extern template struct llvm::Any::TypeId<const llvm::Function *>;
#endif

namespace portable {
using namespace llvm;

/// The pipeline that is being built. `Compile` is one of the first two, and only the module can tell which.
enum class Phase { Plain, BeforeLink, Compile, ThinLink };

#if LLVM_VERSION_MAJOR >= 19

using DebugRecord = DbgVariableRecord;

inline Instruction *skipDebugRecords(Instruction *I) { return I; }
inline bool tellsValue(DebugRecord *R) { return R->isDbgValue() || R->isDbgAssign(); }
inline auto debugRecordsAt(Instruction &I) { return I.getDbgRecordRange(); }
inline void dropPoisonFlags(Instruction *I) { I->dropPoisonGeneratingAnnotations(); }
inline void remapAssignment(DenseMap<DIAssignID *, DIAssignID *> &Map, Instruction &I) { at::remapAssignID(Map, I); }

inline void replaceLocation(DebugRecord *R, Value *Old, Value *New) {
  R->replaceVariableLocationOp(Old, New, /*AllowEmpty=*/true);
}

inline void remapDebugRecords(Instruction &I, ValueToValueMapTy &Map, RemapFlags Flags) {
  RemapDbgRecordRange(I.getModule(), I.getDbgRecordRange(), Map, Flags);
}

inline void insertDebugValue(DebugRecord *Like, Value *V, BasicBlock *BB, BasicBlock::iterator Before) {
  BB->insertDbgRecordBefore(
      DebugRecord::createDbgVariableRecord(V, Like->getVariable(), Like->getExpression(), Like->getDebugLoc()), Before);
}

#else

/// Debug records are calls. Rust never meets them as instructions, so that `-g` changes no decision.
using DebugRecord = DbgVariableIntrinsic;

inline Instruction *skipDebugRecords(Instruction *I) {
  return isa_and_nonnull<DbgInfoIntrinsic>(I) ? I->getNextNonDebugInstruction() : I;
}

inline bool tellsValue(DebugRecord *R) { return isa<DbgValueInst>(R); }

inline MutableArrayRef<DebugRecord> debugRecordsAt(Instruction &I) {
  return {dyn_cast<DebugRecord>(&I), size_t(isa<DebugRecord>(I))};
}

inline void dropPoisonFlags(Instruction *I) {
  I->dropPoisonGeneratingFlagsAndMetadata();
  if (auto *Call = dyn_cast<CallBase>(I))
    for (Attribute::AttrKind Kind : {Attribute::Alignment, Attribute::NonNull})
      Call->removeRetAttr(Kind);
}

inline void remapAssignment(DenseMap<DIAssignID *, DIAssignID *> &Map, Instruction &I) {
  auto Fresh = [&](Metadata *Old) {
    DIAssignID *&New = Map[cast<DIAssignID>(Old)];
    return New ? New : New = DIAssignID::getDistinct(I.getContext());
  };
  if (MDNode *Old = I.getMetadata(LLVMContext::MD_DIAssignID))
    I.setMetadata(LLVMContext::MD_DIAssignID, Fresh(Old));
  else if (auto *Assign = dyn_cast<DbgAssignIntrinsic>(&I))
    Assign->setAssignId(Fresh(Assign->getAssignID()));
}

inline void replaceLocation(DebugRecord *R, Value *Old, Value *New) { R->replaceVariableLocationOp(Old, New); }
inline void remapDebugRecords(Instruction &, ValueToValueMapTy &, RemapFlags) {}

inline void insertDebugValue(DebugRecord *Like, Value *V, BasicBlock *BB, BasicBlock::iterator Before) {
  DIBuilder(*BB->getModule())
      .insertDbgValueIntrinsic(V, Like->getVariable(), Like->getExpression(), Like->getDebugLoc(), BB)
      ->moveBefore(*BB, Before);
}

#endif

#if LLVM_VERSION_MAJOR >= 20

using GepScales = SmallMapVector<Value *, APInt, 4>;

inline bool hasSameSign(ICmpInst *Compare) { return Compare->hasSameSign(); }
inline LLVMTypeKind typeKind(Type *Ty) { return LLVMGetTypeKind(wrap(Ty)); }

template <typename Callback> void onOptimizerEarly(PassBuilder &PB, Callback Add) {
  using LTO = ThinOrFullLTOPhase;
  PB.registerOptimizerEarlyEPCallback([=](ModulePassManager &To, OptimizationLevel Given, LTO Now) {
    if (Now != LTO::FullLTOPostLink)
      Add(To, Given, Now == LTO::None ? Phase::Plain : Now == LTO::ThinLTOPostLink ? Phase::ThinLink : Phase::BeforeLink);
  });
}

#else

using GepScales = MapVector<Value *, APInt>;

inline bool hasSameSign(ICmpInst *) { return false; }

/// Rust has the newest enumeration, which lacks MMX. AMX is as opaque.
inline LLVMTypeKind typeKind(Type *Ty) { return Ty->isX86_MMXTy() ? LLVMX86_AMXTypeKind : LLVMGetTypeKind(wrap(Ty)); }

// Callbacks are not told the phase, but only a linker's pipeline gets this far without having had a start.
template <typename Callback> void onOptimizerEarly(PassBuilder &PB, Callback Add) {
  auto Started = std::make_shared<bool>(false);
  PB.registerPipelineStartEPCallback([=](ModulePassManager &, OptimizationLevel) { *Started = true; });
  PB.registerOptimizerEarlyEPCallback([=](ModulePassManager &To, OptimizationLevel Given) {
    Add(To, Given, std::exchange(*Started, false) ? Phase::Compile : Phase::ThinLink);
  });
}

#endif

#if LLVM_VERSION_MAJOR >= 21

inline int64_t costOr(InstructionCost Cost, int64_t Invalid) { return Cost.isValid() ? Cost.getValue() : Invalid; }
inline bool hasMaskedStore(TargetTransformInfo &Target, Type *Ty, Align A) { return Target.isLegalMaskedStore(Ty, A, 0); }
inline bool hasUseList(Value *V) { return V->hasUseList(); }

inline BasicBlock *cloneBlock(BasicBlock *BB, ValueToValueMapTy &Map, Function *Into) {
  return CloneBasicBlock(BB, Map, "", Into, nullptr, /*MapAtoms=*/false);
}

inline bool touchesAtMostErrno(CallBase *Call) {
  return Call->getMemoryEffects().getWithoutLoc(IRMemLocation::ErrnoMem).doesNotAccessMemory();
}

#else

inline int64_t costOr(InstructionCost Cost, int64_t Invalid) { return Cost.getValue().value_or(Invalid); }
inline bool hasMaskedStore(TargetTransformInfo &Target, Type *Ty, Align A) { return Target.isLegalMaskedStore(Ty, A); }
inline bool hasUseList(Value *) { return true; }

inline BasicBlock *cloneBlock(BasicBlock *BB, ValueToValueMapTy &Map, Function *Into) {
  return CloneBasicBlock(BB, Map, "", Into);
}

/// The IR has no word for `errno` yet. But a C library function that only writes, and gets no pointer, writes that.
inline bool touchesAtMostErrno(CallBase *Call) {
  static const auto *Library = new TargetLibraryInfoImpl();
  Function *Callee = Call->getCalledFunction();
  LibFunc Which;
  return Callee && Callee->isDeclaration() && !Call->isNoBuiltin() && Call->onlyWritesMemory() &&
         none_of(Call->args(), [](Value *Argument) { return Argument->getType()->isPointerTy(); }) &&
         Library->getLibFunc(*Callee, Which);
}

#endif

#if LLVM_VERSION_MAJOR >= 22

inline void findDebugRecords(Value *V, SmallVectorImpl<DebugRecord *> &Records) { findDbgUsers(V, Records); }

inline void markLifetime(IRBuilder<> &B, Value *Slot, bool Begins) {
  Begins ? B.CreateLifetimeStart(Slot) : B.CreateLifetimeEnd(Slot);
}

inline void setRemainingAnalyses(LoopVectorizePass &Pass, FunctionAnalysisManager &AM, Function &F) {
  Pass.GetBFI = [&]() -> BlockFrequencyInfo & { return AM.getResult<BlockFrequencyAnalysis>(F); };
  Pass.AA = &AM.getResult<AAManager>(F);
}

#else

inline void findDebugRecords(Value *V, SmallVectorImpl<DebugRecord *> &Records) {
#if LLVM_VERSION_MAJOR >= 19
  SmallVector<DbgVariableIntrinsic *> Intrinsics;
  findDbgUsers(Intrinsics, V, &Records);
#else
  findDbgUsers(Records, V);
#endif
}

/// A marker has a size. AddressSanitizer overlooks one that leaves it unknown, and would take the array for dead.
inline void markLifetime(IRBuilder<> &B, Value *Slot, bool Begins) {
  auto *Alloca = dyn_cast<AllocaInst>(Slot);
  auto Bytes = Alloca ? Alloca->getAllocationSize(Alloca->getModule()->getDataLayout()) : std::nullopt;
  ConstantInt *Size = Bytes && !Bytes->isScalable() ? B.getInt64(Bytes->getFixedValue()) : nullptr;
  Begins ? B.CreateLifetimeStart(Slot, Size) : B.CreateLifetimeEnd(Slot, Size);
}

inline void setRemainingAnalyses(LoopVectorizePass &Pass, FunctionAnalysisManager &AM, Function &F) {
  Pass.BFI = Pass.PSI->hasProfileSummary() ? &AM.getResult<BlockFrequencyAnalysis>(F) : nullptr;
}

#endif

} // namespace portable
