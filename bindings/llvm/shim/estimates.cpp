// What LLVM knows about the cost of blocks and calls.
#include "shim.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

extern "C" {

uint64_t prs_block_count(FunctionAnalysisManager *AM, BasicBlock *B) {
  return AM->getResult<BlockFrequencyAnalysis>(*B->getParent()).getBlockProfileCount(B).value_or(0);
}

bool prs_has_vector_routine(FunctionAnalysisManager *AM, CallBase *Call) {
  auto &Library = AM->getResult<TargetLibraryAnalysis>(*Call->getFunction());
  return Library.isFunctionVectorizable(Call->getCalledFunction()->getName());
}
}
