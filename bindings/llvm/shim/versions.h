// What differs between the supported versions of LLVM, 19 and 22, behind one spelling.
#pragma once

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace portable {
using namespace llvm;

#if LLVM_VERSION_MAJOR >= 22

using GepScales = SmallMapVector<Value *, APInt, 4>;

inline int64_t costOr(InstructionCost Cost, int64_t Invalid) { return Cost.isValid() ? Cost.getValue() : Invalid; }
inline bool hasMaskedStore(TargetTransformInfo &Target, Type *Ty, Align A) { return Target.isLegalMaskedStore(Ty, A, 0); }
inline bool hasUseList(Value *V) { return V->hasUseList(); }
inline bool hasSameSign(ICmpInst *Compare) { return Compare->hasSameSign(); }
inline void findDebugRecords(Value *V, SmallVectorImpl<DbgVariableRecord *> &Records) { findDbgUsers(V, Records); }

inline BasicBlock *cloneBlock(BasicBlock *BB, ValueToValueMapTy &Map, Function *Into) {
  return CloneBasicBlock(BB, Map, "", Into, nullptr, /*MapAtoms=*/false);
}

inline bool touchesAtMostErrno(CallBase *Call) {
  return Call->getMemoryEffects().getWithoutLoc(IRMemLocation::ErrnoMem).doesNotAccessMemory();
}

#else

using GepScales = MapVector<Value *, APInt>;

inline int64_t costOr(InstructionCost Cost, int64_t Invalid) { return Cost.getValue().value_or(Invalid); }
inline bool hasMaskedStore(TargetTransformInfo &Target, Type *Ty, Align A) { return Target.isLegalMaskedStore(Ty, A); }
inline bool hasUseList(Value *) { return true; }
inline bool hasSameSign(ICmpInst *) { return false; }

inline void findDebugRecords(Value *V, SmallVectorImpl<DbgVariableRecord *> &Records) {
  SmallVector<DbgVariableIntrinsic *> Intrinsics;
  findDbgUsers(Intrinsics, V, &Records);
}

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

} // namespace portable
