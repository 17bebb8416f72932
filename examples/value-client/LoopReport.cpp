// A pass plugin that asks polly-rs about each loop. docs/values.md shows how to build and run it.
// An unknown answer is an empty std::optional, which LLVM prints as "None".
#include "polly-rs/ValueAnalysis.h"

#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;
using polly_rs::Sign;
using polly_rs::WholeFunction;

namespace {

void reportValues(const polly_rs::ValueAnalysis &Values, BasicBlock *Block) {
  outs() << "  " << Block->getName() << " runs if " << Values.domain(WholeFunction, Block) << "\n";
  for (Instruction &I : *Block) {
    if (!I.getType()->isIntegerTy())
      continue;
    if (I.getType()->isIntegerTy(1)) {
      if (std::optional<bool> Holds = Values.holds(WholeFunction, &I, Block))
        outs() << "    " << I.getName() << (*Holds ? " always" : " never") << " holds\n";
    } else if (std::optional<polly_rs::Range> Range = Values.range(WholeFunction, &I, Block, Sign::Signed)) {
      outs() << "    " << I.getName() << " = " << Values.value(WholeFunction, &I, Block, Sign::Signed) << " in ["
             << Range->Least << ", " << Range->Greatest << "]\n";
    }
  }
}

void reportMemory(const polly_rs::ValueAnalysis &Values, Loop *L, const polly_rs::Footprint &Footprint) {
  for (const polly_rs::Access &Access : Footprint.Accesses) {
    outs() << (Access.IsWrite ? "  writes " : "  reads ") << Access.Base->getName();
    if (Access.Bytes)
      outs() << " from " << Access.Bytes->first << " to " << Access.Bytes->second;
    outs() << "\n";
    for (const polly_rs::Access &Source : Footprint.Accesses) {
      if (!Source.IsWrite || Access.IsWrite)
        continue;
      polly_rs::Dependence Found = Values.dependence(L, Source.Inst, Access.Inst);
      if (Found.Is == polly_rs::Dependence::None)
        continue;
      outs() << "    may depend on the write to " << Source.Base->getName();
      for (const polly_rs::Distance &Distance : Found.Distances)
        outs() << " [" << Distance.Least << ", " << Distance.Greatest << "]";
      outs() << "\n";
    }
  }
  for (Instruction *Opaque : Footprint.Opaque)
    outs() << "  has an opaque " << Opaque->getOpcodeName() << "\n";
}

struct LoopReport : PassInfoMixin<LoopReport> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    Expected<polly_rs::ValueAnalysis> Values = polly_rs::ValueAnalysis::get(F, FAM);
    if (!Values) {
      F.getContext().emitError(toString(Values.takeError()));
      return PreservedAnalyses::all();
    }
    for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
      outs() << F.getName() << ": loop " << L->getName()
             << (Values->mayBeInfinite(WholeFunction, L) ? " may be infinite\n" : " is finite\n");
      outs() << "  trip count " << Values->tripCount(WholeFunction, L) << ", at most "
             << Values->maxTripCount(WholeFunction, L) << "\n";
      for (BasicBlock *Block : L->blocks())
        reportValues(*Values, Block);
      if (std::optional<polly_rs::Footprint> Footprint = Values->footprint(L))
        reportMemory(*Values, L, *Footprint);
    }
    return PreservedAnalyses::all();
  }
};

bool addPass(StringRef Name, FunctionPassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
  if (Name != "loop-report")
    return false;
  Passes.addPass(LoopReport());
  return true;
}

} // namespace

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "loop-report", "1",
          [](PassBuilder &Builder) { Builder.registerPipelineParsingCallback(addPass); }};
}
