// What the target says about addresses. src/addressing.rs declares these functions.
#include "versions.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

extern "C" {

TargetTransformInfo *prs_addressing(FunctionAnalysisManager *AM, Function *F) {
  return &AM->getResult<TargetIRAnalysis>(*F);
}

bool prs_is_legal_address(TargetTransformInfo *Target, Instruction *Access, int64_t Offset, int64_t Scale) {
  return Target->isLegalAddressingMode(getLoadStoreType(Access), nullptr, Offset, /*HasBaseReg=*/true, Scale,
                                       getLoadStoreAddressSpace(Access));
}

bool prs_is_legal_add_immediate(TargetTransformInfo *Target, int64_t Value) {
  return Target->isLegalAddImmediate(Value);
}

int64_t prs_multiply_size(TargetTransformInfo *Target, Type *Ty) {
  return portable::costOr(Target->getArithmeticInstrCost(Instruction::Mul, Ty, TTI::TCK_CodeSize), -1);
}

unsigned prs_scalar_registers(TargetTransformInfo *Target) {
  return Target->getNumberOfRegisters(Target->getRegisterClassForType(/*Vector=*/false));
}

Type *prs_index_type(Module *M, Type *Pointer) { return M->getDataLayout().getIndexType(Pointer); }

void prs_erase_if_dead(Instruction *I) {
  if (!isInstructionTriviallyDead(I))
    return;
  salvageDebugInfo(*I);
  I->eraseFromParent();
}
}
