// How often blocks ran, according to a profile.
#include "shim.h"

#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;

extern "C" uint64_t prs_block_count(FunctionAnalysisManager *AM, BasicBlock *B) {
  return AM->getResult<BlockFrequencyAnalysis>(*B->getParent()).getBlockProfileCount(B).value_or(0);
}
