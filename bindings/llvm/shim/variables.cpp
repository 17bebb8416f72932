// The source's variables and their types, as debug info describes them.
#include "shim.h"
#include "versions.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/GlobalVariable.h"

using namespace llvm;

/// Mirrors `RawType` in src/variables.rs.
struct RawType {
  DIType *Base;
  uint64_t OffsetBits, SizeBits;
  uint32_t Tag;
  bool HasDataLocation, IsStatic;
};

extern "C" {

DIType *prs_record_type(portable::DebugRecord *R) { return R->getVariable()->getType(); }
bool prs_record_is_declaration(portable::DebugRecord *R) { return !portable::tellsValue(R); }

DIType *prs_global_type(GlobalVariable *G) {
  SmallVector<DIGlobalVariableExpression *> Entries;
  G->getDebugInfo(Entries);
  return Entries.empty() ? nullptr : Entries.front()->getVariable()->getType();
}

void prs_source_type(DIType *T, RawType *Out) {
  *Out = {nullptr, T->getOffsetInBits(), T->getSizeInBits(), T->getTag(), false, T->isStaticMember()};
  if (auto *Derived = dyn_cast<DIDerivedType>(T))
    Out->Base = Derived->getBaseType();
  if (auto *Composite = dyn_cast<DICompositeType>(T)) {
    Out->Base = Composite->getBaseType();
    Out->HasDataLocation = Composite->getRawDataLocation();
  }
}

void prs_source_type_name(DIType *T, Sink Out) { Out.text(T->getName()); }

void prs_source_type_parts(DIType *T, Sink Out) {
  if (auto *Composite = dyn_cast<DICompositeType>(T))
    for (DINode *Part : Composite->getElements())
      if (isa_and_nonnull<DIDerivedType>(Part))
        Out.item(Part);
}

bool prs_describes_variables(Function *F) {
  DISubprogram *Own = F->getSubprogram();
  return Own && Own->getUnit() && Own->getUnit()->getEmissionKind() == DICompileUnit::FullDebug;
}
}
