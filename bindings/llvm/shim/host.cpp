// The host's command line, streams and diagnostics.
//
// Options are registered from a static initializer, so no global here may need a constructor.
#include "shim.h"

#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/Remarks/RemarkStreamer.h"
#include "llvm/Support/CommandLine.h"

using namespace llvm;

/// Mirrors `RemarkKind` in src/remark.rs.
enum class RemarkKind : uint32_t { Passed, Missed, Analysis, Failure };

/// Mirrors `HostStorage` in src/host/options.rs.
enum class HostStorage : uint32_t { Unread, Bool, ExternalBool, Int, IntList };

/// Mirrors `RawOption` in src/ffi.rs. What it points to lives forever.
struct RawOption {
  Str Name, Help, ValueName;
  const void *Handler;
  bool (*Handle)(const void *Handler, Str Value, const Sink *Error);
};

namespace {

class RustOption final : public cl::Option {
  RawOption Raw;
  cl::parser<std::string> Valued{*this};
  cl::parser<bool> Flag{*this};

  bool handleOccurrence(unsigned, StringRef, StringRef Value) override {
    std::string Message;
    Sink Error{&Message, [](void *To, const void *Data, size_t Size) {
                 static_cast<std::string *>(To)->append(static_cast<const char *>(Data), Size);
               }};
    return !Raw.Handle(Raw.Handler, {Value.data(), Value.size()}, &Error) && error(Message);
  }
  size_t getOptionWidth() const override {
    return ValueStr.empty() ? Flag.getOptionWidth(*this) : Valued.getOptionWidth(*this);
  }
  void printOptionInfo(size_t Width) const override {
    ValueStr.empty() ? Flag.printOptionInfo(*this, Width) : Valued.printOptionInfo(*this, Width);
  }
  void printOptionValue(size_t, bool) const override {}
  void setDefault() override {}

public:
  RustOption(RawOption Raw) : Option(cl::ZeroOrMore, cl::NotHidden), Raw(Raw) {
    static auto *Category = new cl::OptionCategory("polly-rs options");
    setArgStr(Raw.Name);
    setDescription(Raw.Help);
    setValueStr(Raw.ValueName);
    setValueExpectedFlag(ValueStr.empty() ? cl::ValueOptional : cl::ValueRequired);
    addCategory(*Category);
    addArgument();
  }
};

template <typename Kind>
void emitAs(Function *F, const char *Pass, StringRef Name, DILocation *Location, StringRef Message) {
  DiagnosticLocation Where = Location ? DiagnosticLocation(DebugLoc(Location)) : DiagnosticLocation(F->getSubprogram());
  Kind Remark(Pass, Name, Where, &F->getEntryBlock());
  Remark << Message;
  OptimizationRemarkEmitter(F).emit(Remark);
}

} // namespace

extern "C" {

// Not `LLVMGetVersion`, which LLVM 14 lacks; src/version.rs tells why that matters.
uint32_t prs_llvm_major() { return LLVM_VERSION_MAJOR; }

/// Unregisters and resets the host's option, and reports the integers that it was given.
bool prs_evict_option(Str Name, HostStorage Storage, Sink Values) {
  cl::Option *Old = cl::getRegisteredOptions().lookup(Name);
  if (!Old)
    return false;
  bool Given = Old->getNumOccurrences() > 0;
  auto Report = [&](int Value) { Values.Push(Values.State, nullptr, Value); };
  if (Given && Storage == HostStorage::Bool)
    Report(static_cast<cl::opt<bool> *>(Old)->getValue());
  if (Given && Storage == HostStorage::ExternalBool)
    Report(static_cast<cl::opt<bool, true> *>(Old)->getValue());
  if (Given && Storage == HostStorage::Int)
    Report(static_cast<cl::opt<int> *>(Old)->getValue());
  if (Given && Storage == HostStorage::IntList)
    for_each(*static_cast<cl::list<int> *>(Old), Report);
  if (Given)
    Old->reset();
  Old->removeArgument();
  return Given;
}

void prs_register_option(RawOption Raw) { new RustOption(Raw); }

/// Reports the values of a `cl::list<std::string>`: those that it has, and each one that it gets.
void prs_watch_list_option(Str Name, void *Handler, void (*Report)(void *Handler, Str)) {
  auto *List = static_cast<cl::list<std::string> *>(cl::getRegisteredOptions().lookup(Name));
  if (!List)
    return;
  auto Each = [=](const std::string &Value) { Report(Handler, {Value.data(), Value.size()}); };
  for_each(*List, Each);
  List->setCallback(Each);
}

void prs_emit_remark(Function *F, RemarkKind Kind, const char *Pass, Str Name, DILocation *Location, Str Message) {
  switch (Kind) {
  case RemarkKind::Passed: return emitAs<OptimizationRemark>(F, Pass, Name, Location, Message);
  case RemarkKind::Missed: return emitAs<OptimizationRemarkMissed>(F, Pass, Name, Location, Message);
  case RemarkKind::Analysis: return emitAs<OptimizationRemarkAnalysis>(F, Pass, Name, Location, Message);
  case RemarkKind::Failure: return emitAs<DiagnosticInfoOptimizationFailure>(F, Pass, Name, Location, Message);
  }
}

bool prs_remarks_enabled(LLVMContext *C, RemarkKind Kind, Str Pass) {
  if (C->getLLVMRemarkStreamer() && C->getMainRemarkStreamer()->matchesFilter(Pass))
    return true;
  switch (Kind) {
  case RemarkKind::Passed: return C->getDiagHandlerPtr()->isPassedOptRemarkEnabled(Pass);
  case RemarkKind::Missed: return C->getDiagHandlerPtr()->isMissedOptRemarkEnabled(Pass);
  case RemarkKind::Analysis: return C->getDiagHandlerPtr()->isAnalysisRemarkEnabled(Pass);
  case RemarkKind::Failure: break;
  }
  return true;
}

void prs_emit_error(LLVMContext *C, Str Message) { C->emitError(StringRef(Message)); }

void prs_print(bool ToErrors, Str Text) {
  raw_ostream &OS = ToErrors ? errs() : outs();
  OS << StringRef(Text);
  OS.flush();
}
}
