// What functions are called in the source.
#include "shim.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

#include <cstdlib>

using namespace llvm;

extern "C" {

bool prs_demangled_name(Function *F, Sink Out) {
  std::string Symbol = F->getName().str();
  ItaniumPartialDemangler Demangler;
  if (!F->getName().starts_with("_Z") || Demangler.partialDemangle(Symbol.c_str()))
    return false;
  char *Name = Demangler.getFunctionName(nullptr, nullptr);
  if (!Name)
    return false;
  Out.text(Name);
  std::free(Name);
  return true;
}

/// The texts of the function's `annotate` attributes, each ended by a zero byte.
void prs_annotations(Function *F, Sink Out) {
  if (!F->getParent()->getNamedGlobal("llvm.global.annotations"))
    return;
  for (User *U : F->users())
    if (auto *Entry = dyn_cast<ConstantStruct>(U); Entry && Entry->getNumOperands() > 1 && Entry->getOperand(0) == F)
      if (auto *Text = dyn_cast<GlobalVariable>(Entry->getOperand(1)); Text && Text->getSection() == "llvm.metadata")
        if (auto *Bytes = Text->hasInitializer() ? dyn_cast<ConstantDataArray>(Text->getInitializer()) : nullptr)
          Out.text(Bytes->getRawDataValues());
}

bool prs_has_profile(Function *F) { return F->hasProfileData(); }

bool prs_is_fortran(Function *F) {
  if (NamedMDNode *Producers = F->getParent()->getNamedMetadata("llvm.ident"))
    for (MDNode *Producer : Producers->operands())
      if (cast<MDString>(Producer->getOperand(0))->getString().contains("flang"))
        return true;
  return false;
}
}
