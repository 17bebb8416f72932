// What functions are called in the source.
#include "shim.h"

#include "llvm/Demangle/Demangle.h"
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

bool prs_is_fortran(Function *F) {
  if (NamedMDNode *Producers = F->getParent()->getNamedMetadata("llvm.ident"))
    for (MDNode *Producer : Producers->operands())
      if (cast<MDString>(Producer->getOperand(0))->getString().contains("flang"))
        return true;
  return false;
}
}
