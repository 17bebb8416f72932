// Everything that needs the pass builder: our passes, nested pipelines, and managers for tests.
#include "shim.h"
#include "versions.h"

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/LLVMRemarkStreamer.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using FAM = FunctionAnalysisManager;

/// Mirrors `Level` in src/host/passes.rs.
enum class Level : uint32_t { Explicit, O1, O2, O3, Os, Oz };

/// Mirrors `Position` in src/host/passes.rs.
enum class Position : uint32_t { Start, EarlySimplification, OptimizerEarly, BeforeLink, AtLink, Last };

/// Mirrors `RawPass` in src/ffi.rs. What it points to lives forever.
struct RawPass {
  Str Name;
  const void *Body;
  bool (*Run)(const void *Body, Function *, FAM *, Level);
};

namespace {

std::string className(const RawPass &Raw) { return ("polly-rs:" + StringRef(Raw.Name)).str(); }

// Written against the type-erased interface, because the usual mix-in allows one name per C++ class.
template <typename Unit> struct NamedPass : detail::PassConcept<Unit, AnalysisManager<Unit>> {
  RawPass Raw;
  Level At;
  std::string Class;
  NamedPass(RawPass Raw, Level At, StringRef Suffix) : Raw(Raw), At(At), Class(className(Raw) + Suffix.str()) {}
  StringRef name() const override { return Class; }
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) override { OS << StringRef(Raw.Name); }
};

struct OnFunction final : NamedPass<Function> {
  OnFunction(RawPass Raw, Level At) : NamedPass(Raw, At, "") {}
  bool isRequired() const override { return false; }
  PreservedAnalyses run(Function &F, FAM &AM) override {
    return Raw.Run(Raw.Body, &F, &AM, At) ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

/// Unlike LLVM's adaptor, this one does not visit the functions that the pass adds.
struct OnModule : NamedPass<Module> {
  // Instrumentation looks through passes with this suffix.
  OnModule(RawPass Raw, Level At) : NamedPass(Raw, At, ":PassAdaptor") {}
  bool isRequired() const override { return true; }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) override {
    FAM &AM = MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    PassInstrumentation Instruments = MAM.getResult<PassInstrumentationAnalysis>(M);
    SmallVector<WeakVH> Defined;
    for (Function &F : M)
      if (!F.isDeclaration())
        Defined.emplace_back(&F);
    OnFunction Pass(Raw, At);
    bool Changed = false;
    for (WeakVH &Handle : Defined) {
      auto *F = cast_or_null<Function>(Handle);
      if (!F || !Instruments.runBeforePass<Function>(Pass, *F))
        continue;
      PreservedAnalyses PA = Pass.run(*F, AM);
      AM.invalidate(*F, PA);
      Instruments.runAfterPass<Function>(Pass, *F, PA);
      Changed |= !PA.areAllPreserved();
    }
    PreservedAnalyses PA = Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
    PA.preserveSet<AllAnalysesOn<Function>>();
    PA.preserve<FunctionAnalysisManagerModuleProxy>();
    return PA;
  }
};

template <typename Pass, typename Manager> void append(Manager &To, RawPass Raw, Level At) {
  struct Single : Manager {
    Single(Pass *Only) { this->Passes.emplace_back(Only); }
  };
  To.addPass(Manager(Single(new Pass(Raw, At))));
}

/// Appends nothing at -O0.
template <typename Pass, typename Manager> void appendAt(Manager &To, RawPass Raw, OptimizationLevel Given) {
  using O = OptimizationLevel;
  for (auto [Theirs, Ours] : {std::pair(O::O1, Level::O1), {O::O2, Level::O2}, {O::O3, Level::O3},
                              {O::Os, Level::Os}, {O::Oz, Level::Oz}})
    if (Given == Theirs)
      append<Pass>(To, Raw, Ours);
}

/// Runs only on a module that clang has flagged for link-time optimization.
struct OnLinkableModule final : OnModule {
  using OnModule::OnModule;
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) override {
    return M.getModuleFlag("EnableSplitLTOUnit") ? OnModule::run(M, MAM) : PreservedAnalyses::all();
  }
};

void addBeforeVectorizer(PassBuilder &PB, Position At, RawPass Raw) {
  using portable::Phase;
  portable::onOptimizerEarly(PB, [=](ModulePassManager &To, OptimizationLevel Given, Phase Now) {
    if ((At == Position::AtLink) != (Now == Phase::ThinLink))
      return;
    if (At != Position::BeforeLink || Now == Phase::BeforeLink)
      appendAt<OnModule>(To, Raw, Given);
    else if (Now == Phase::Compile)
      appendAt<OnLinkableModule>(To, Raw, Given);
  });
}

template <typename Pass, typename Manager> void parseAs(PassBuilder &PB, RawPass Raw) {
  PB.registerPipelineParsingCallback([Raw](StringRef Name, Manager &To, ArrayRef<PassBuilder::PipelineElement> Inner) {
    if (Name != StringRef(Raw.Name) || !Inner.empty())
      return false;
    append<Pass>(To, Raw, Level::Explicit);
    return true;
  });
}

/// Drops remarks while it lives, and lets other diagnostics through.
class Quiet {
  struct Filter : DiagnosticHandler {
    DiagnosticHandler *Host;
    Filter(DiagnosticHandler *Host) : Host(Host) {}
    bool handleDiagnostics(const DiagnosticInfo &Info) override {
      if (Info.getSeverity() == DS_Error)
        Host->HasErrors = true;
      return Info.getSeverity() == DS_Remark || Host->handleDiagnostics(Info);
    }
  };
  LLVMContext &C;
  std::unique_ptr<DiagnosticHandler> Host;
  bool Streamed;

public:
  Quiet(LLVMContext &C) : C(C), Streamed(C.getLLVMRemarkStreamer()) {
    if (Streamed)
      C.setLLVMRemarkStreamer(nullptr);
    if (C.getDiagHandlerPtr()->isAnyRemarkEnabled()) {
      Host = C.getDiagnosticHandler();
      C.setDiagnosticHandler(std::make_unique<Filter>(Host.get()));
    }
  }
  ~Quiet() {
    if (Streamed)
      C.setLLVMRemarkStreamer(std::make_unique<LLVMRemarkStreamer>(*C.getMainRemarkStreamer()));
    // The old setting cannot be read. Linkers need filtering, and the other hosts filter again themselves.
    if (Host)
      C.setDiagnosticHandler(std::move(Host), /*RespectFilters=*/true);
  }
};

struct Managers {
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FAM Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
};

} // namespace

extern "C" {

uint32_t prs_plugin_api_version() { return LLVM_PLUGIN_API_VERSION; }

void prs_register_pass(PassBuilder *PB, RawPass Raw) {
  parseAs<OnModule, ModulePassManager>(*PB, Raw);
  parseAs<OnFunction, FunctionPassManager>(*PB, Raw);
  if (PassInstrumentationCallbacks *Callbacks = PB->getPassInstrumentationCallbacks()) {
    // The table keeps a reference to the class name.
    auto *Class = new std::string(className(Raw));
    Callbacks->addClassToPassName(*Class, Raw.Name);
  }
}

void prs_add_pass(PassBuilder *PB, Position At, RawPass Raw) {
  auto Add = [Raw](ModulePassManager &To, OptimizationLevel Given, auto...) { appendAt<OnModule>(To, Raw, Given); };
  switch (At) {
  case Position::Start: return PB->registerPipelineStartEPCallback(Add);
  case Position::EarlySimplification: return PB->registerPipelineEarlySimplificationEPCallback(Add);
  case Position::Last: return PB->registerOptimizerLastEPCallback(Add);
  case Position::OptimizerEarly:
  case Position::BeforeLink: return addBeforeVectorizer(*PB, At, Raw);
  case Position::AtLink: addBeforeVectorizer(*PB, At, Raw);
  }
  // Between its inliner and its vectorizer, full LTO has only an extension point that every pipeline has.
  // Older versions lack that one too.
  auto IsFullLTO = std::make_shared<bool>(false);
  PB->registerFullLinkTimeOptimizationEarlyEPCallback([=](ModulePassManager &, OptimizationLevel) { *IsFullLTO = true; });
  PB->registerVectorizerStartEPCallback([=](FunctionPassManager &To, OptimizationLevel Given) {
    if (std::exchange(*IsFullLTO, false))
      appendAt<OnFunction>(To, Raw, Given);
  });
}

// A builder of our own cannot dangle. Passes learn of the target from the host's analysis manager.
bool prs_run_passes(FAM *AM, Function *F, Str Pipeline, Sink Message) {
  PassBuilder Builder;
  FunctionPassManager Passes;
  if (Error Failure = Builder.parsePassPipeline(Passes, Pipeline)) {
    Message.text(toString(std::move(Failure)));
    return false;
  }
  Quiet NoRemarks(F->getContext());
  Passes.run(*F, *AM);
  return true;
}

void *prs_managers_new(FAM **Functions) {
  auto *All = new Managers;
  All->Builder.registerModuleAnalyses(All->Modules);
  All->Builder.registerCGSCCAnalyses(All->Components);
  All->Builder.registerFunctionAnalyses(All->Functions);
  All->Builder.registerLoopAnalyses(All->Loops);
  All->Builder.crossRegisterProxies(All->Loops, All->Functions, All->Components, All->Modules);
  *Functions = &All->Functions;
  return All;
}

void prs_managers_delete(void *All) { delete static_cast<Managers *>(All); }
}
