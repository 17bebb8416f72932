// LLVM's loop transformations, each applied to the one loop that starts at a given header.
#include "shim.h"
#include "versions.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/DemandedBits.h"
#include "llvm/Analysis/DependenceAnalysis.h"
#include "llvm/Analysis/IVDescriptors.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopAccessAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Scalar/LoopDistribute.h"
#include "llvm/Transforms/Utils/LoopRotationUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"
#include "llvm/Transforms/Vectorize/LoopVectorize.h"

using namespace llvm;
using FAM = FunctionAnalysisManager;

/// Mirrors `LoopFacts` in src/loop_utilities.rs.
struct LoopFacts {
  uint32_t TripCount, MaxTripCount, TripMultiple;
  bool CanCopy, HasOrderedArithmetic;
};

namespace {

/// While it lives, optimization diagnostics go to a sink, as a name and then a message, and not to the user.
class Listener {
  struct Handler : DiagnosticHandler {
    DiagnosticHandler *Host;
    Sink Out;
    Handler(DiagnosticHandler *Host, Sink Out) : Host(Host), Out(Out) {}
    bool isAnyRemarkEnabled() const override { return true; }
    bool handleDiagnostics(const DiagnosticInfo &Info) override {
      if (auto *Remark = dyn_cast<DiagnosticInfoOptimizationBase>(&Info)) {
        Out.text((Remark->getRemarkName() + "\n" + Remark->getMsg() + Twine('\0')).str());
        return true;
      }
      Host->HasErrors |= Info.getSeverity() == DS_Error;
      return Info.getSeverity() != DS_Error || Host->handleDiagnostics(Info);
    }
  };
  LLVMContext &C;
  std::unique_ptr<DiagnosticHandler> Host;
  bool Streamed;

public:
  Listener(LLVMContext &C, Sink Out) : C(C), Host(C.getDiagnosticHandler()), Streamed(C.getLLVMRemarkStreamer()) {
    if (Streamed)
      C.setLLVMRemarkStreamer(nullptr);
    C.setDiagnosticHandler(std::make_unique<Handler>(Host.get(), Out));
  }
  ~Listener() {
    if (Streamed)
      C.setLLVMRemarkStreamer(std::make_unique<LLVMRemarkStreamer>(*C.getMainRemarkStreamer()));
    C.setDiagnosticHandler(std::move(Host), /*RespectFilters=*/true);
  }
};

/// A loop, with the analyses that every utility takes.
struct Subject {
  Function &F;
  LoopInfo &LI;
  DominatorTree &DT;
  ScalarEvolution &SE;
  AssumptionCache &AC;
  TargetTransformInfo &TTI;
  OptimizationRemarkEmitter ORE;
  Loop *L;
  Subject(FAM &AM, BasicBlock *Header)
      : F(*Header->getParent()), LI(AM.getResult<LoopAnalysis>(F)), DT(AM.getResult<DominatorTreeAnalysis>(F)),
        SE(AM.getResult<ScalarEvolutionAnalysis>(F)), AC(AM.getResult<AssumptionAnalysis>(F)),
        TTI(AM.getResult<TargetIRAnalysis>(F)), ORE(&F, nullptr), L(LI.getLoopFor(Header)) {}
};

} // namespace

extern "C" {

BasicBlock *prs_rotate_loop(FAM *AM, BasicBlock *Header, uint32_t MaxHeaderSize) {
  Subject S(*AM, Header);
  LoopRotation(S.L, &S.LI, &S.TTI, &S.AC, &S.DT, &S.SE, nullptr, SimplifyQuery(S.F.getParent()->getDataLayout()),
               /*RotationOnly=*/false, MaxHeaderSize, /*IsUtilMode=*/false);
  return S.L->getHeader();
}

void prs_loop_facts(FAM *AM, BasicBlock *Header, LoopFacts *Out) {
  Subject S(*AM, Header);
  *Out = {S.SE.getSmallConstantTripCount(S.L), S.SE.getSmallConstantMaxTripCount(S.L),
          S.SE.getSmallConstantTripMultiple(S.L), S.L->isLoopSimplifyForm() && S.L->isSafeToClone(), false};
  for (BasicBlock *BB : S.L->blocks())
    for (Instruction &I : *BB) {
      auto *Call = dyn_cast<CallBase>(&I);
      if ((Call && Call->isConvergent()) || (I.getType()->isTokenTy() && I.isUsedOutsideOfBlock(BB)))
        Out->CanCopy = false;
    }
  if (!S.L->isLoopSimplifyForm())
    return;
  for (PHINode &Phi : Header->phis()) {
    RecurrenceDescriptor Reduction;
    InductionDescriptor Induction;
    if (!Phi.getType()->isFloatingPointTy())
      continue;
    if (RecurrenceDescriptor::isReductionPHI(&Phi, S.L, Reduction, nullptr, &S.AC, &S.DT, &S.SE))
      Out->HasOrderedArithmetic |= Reduction.hasExactFPMath();
    else if (InductionDescriptor::isFPInductionPHI(&Phi, S.L, &S.SE, Induction))
      Out->HasOrderedArithmetic |= Induction.getExactFPMathInst() != nullptr;
  }
}

LoopUnrollResult prs_unroll_loop(FAM *AM, BasicBlock *Header, uint32_t Count, bool Runtime, BasicBlock **Remainder,
                                 Sink Notes) {
  Listener Listening(Header->getContext(), Notes);
  Subject S(*AM, Header);
  UnrollLoopOptions Options{};
  Options.Count = Count;
  Options.Force = Options.AllowExpensiveTripCount = true;
  Options.Runtime = Runtime;
  Loop *Rest = nullptr;
  LoopUnrollResult Result =
      UnrollLoop(S.L, Options, &S.LI, &S.SE, &S.DT, &S.AC, &S.TTI, &S.ORE, /*PreserveLCSSA=*/true, &Rest);
  *Remainder = Rest ? Rest->getHeader() : nullptr;
  return Result;
}

LoopUnrollResult prs_unroll_and_jam_loop(FAM *AM, BasicBlock *Header, uint32_t Count, Sink Notes) {
  Listener Listening(Header->getContext(), Notes);
  Subject S(*AM, Header);
  if (!isSafeToUnrollAndJam(S.L, S.SE, S.DT, AM->getResult<DependenceAnalysis>(S.F), S.LI))
    return LoopUnrollResult::Unmodified;
  BasicBlock *Latch = S.L->getLoopLatch();
  return UnrollAndJamLoop(S.L, Count, S.SE.getSmallConstantTripCount(S.L, Latch),
                          S.SE.getSmallConstantTripMultiple(S.L, Latch), /*UnrollRemainder=*/false, &S.LI, &S.SE,
                          &S.DT, &S.AC, &S.TTI, &S.ORE);
}

bool prs_vectorize_loop(FAM *AM, BasicBlock *Header, Sink Notes) {
  Listener Listening(Header->getContext(), Notes);
  Subject S(*AM, Header);
  ProfileSummaryInfo Profile(*S.F.getParent());
  LoopVectorizePass Pass;
  Pass.SE = &S.SE;
  Pass.LI = &S.LI;
  Pass.TTI = &S.TTI;
  Pass.DT = &S.DT;
  Pass.AC = &S.AC;
  Pass.ORE = &S.ORE;
  Pass.PSI = &Profile;
  Pass.TLI = &AM->getResult<TargetLibraryAnalysis>(S.F);
  Pass.DB = &AM->getResult<DemandedBitsAnalysis>(S.F);
  Pass.LAIs = &AM->getResult<LoopAccessAnalysis>(S.F);
  portable::setRemainingAnalyses(Pass, *AM, S.F);
  return Pass.processLoop(S.L);
}

bool prs_distribute_loops(FAM *AM, Function *F, Sink Notes) {
  Listener Listening(F->getContext(), Notes);
  return !LoopDistributePass().run(*F, *AM).areAllPreserved();
}
}
