// Edits to whole functions and modules.
#include "shim.h"
#include "versions.h"

#include "llvm/Analysis/InlineCost.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/FunctionComparator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/CodeExtractor.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

/// Replaces the body of `To` by that of `From`, which has the same type.
static void moveBody(Function &From, Function &To) {
  for (BasicBlock &BB : To)
    BB.dropAllReferences();
  while (!To.empty())
    To.begin()->eraseFromParent();
  To.splice(To.end(), &From);
  for (auto [Old, New] : zip(From.args(), To.args()))
    Old.replaceAllUsesWith(&New);
}

/// The one value that reaches the start of `BB` without a new phi: debug records must not add code.
static Value *reachingValue(SSAUpdater &Updater, BasicBlock *BB) {
  SmallVector<BasicBlock *> Work(predecessors(BB));
  SmallPtrSet<BasicBlock *, 16> Seen;
  Value *Found = nullptr;
  while (!Work.empty()) {
    BasicBlock *Next = Work.pop_back_val();
    if (!Seen.insert(Next).second)
      continue;
    if (Value *V = Updater.FindValueForBlock(Next)) {
      if (Found && Found != V)
        return nullptr;
      Found = V;
    } else if (Next->isEntryBlock()) {
      return nullptr;
    } else {
      append_range(Work, predecessors(Next));
    }
  }
  return Found;
}

extern "C" {

/// Parses into an empty module, keeping a layout and triple that are already set.
bool prs_parse_into(Module *M, Str Text, Sink Error) {
  LLVMContext &C = M->getContext();
  std::string Terminated = StringRef(Text).str();
  SMDiagnostic Diagnostic;
  bool Discards = C.shouldDiscardValueNames();
  C.setDiscardValueNames(false);
  bool Failed = parseAssemblyInto(MemoryBufferRef(Terminated, "ir"), M, nullptr, Diagnostic);
  C.setDiscardValueNames(Discards);
  if (Failed)
    Error.text((Twine("line ") + Twine(Diagnostic.getLineNo()) + ": " + Diagnostic.getMessage()).str());
  return !Failed;
}

// LLVM's linker would replace declarations by new objects, and so break the handles that Rust holds.
bool prs_link_ir(Module *M, Str Text, Sink Error) {
  Module Source("helpers", M->getContext());
  Source.setDataLayout(M->getDataLayout());
  Source.setTargetTriple(M->getTargetTriple());
  if (!prs_parse_into(&Source, Text, Error))
    return false;
  if (!Source.alias_empty() || !Source.ifunc_empty() || !Source.getComdatSymbolTable().empty()) {
    Error.text("aliases and comdats cannot be linked");
    return false;
  }
  for (GlobalObject &G : Source.global_objects()) {
    GlobalValue *Old = M->getNamedValue(G.getName());
    // A declaration means the library's symbol, and a program may use that name for something of its own.
    if (Old && Old->hasLocalLinkage() && G.isDeclaration()) {
      Old->setName(G.getName() + ".local");
      continue;
    }
    if (Old && (Old->getType() != G.getType() || (!G.isDeclaration() && Old->getValueType() != G.getValueType()))) {
      Error.text(("@" + G.getName() + " already exists with another type").str());
      return false;
    }
  }
  for (GlobalVariable &G : make_early_inc_range(Source.globals())) {
    if (GlobalValue *Old = M->getNamedValue(G.getName())) {
      G.replaceAllUsesWith(Old);
    } else {
      G.removeFromParent();
      M->insertGlobalVariable(&G);
    }
  }
  for (Function &F : make_early_inc_range(Source)) {
    GlobalValue *Old = M->getNamedValue(F.getName());
    if (!Old) {
      F.removeFromParent();
      M->getFunctionList().push_back(&F);
      continue;
    }
    F.replaceAllUsesWith(Old);
    if (Old->hasExternalWeakLinkage() && F.hasExternalLinkage())
      Old->setLinkage(F.getLinkage());
    if (auto *Declared = dyn_cast<Function>(Old); Declared && Declared->isDeclaration() && !F.isDeclaration()) {
      Declared->setLinkage(F.getLinkage());
      Declared->copyAttributesFrom(&F);
      moveBody(F, *Declared);
    }
  }
  return true;
}

bool prs_verify_function(Function *F, Sink Error) {
  std::string Text;
  raw_string_ostream OS(Text);
  bool Broken = !F->isDeclaration() && verifyFunction(*F, &OS);
  Error.text(Text);
  return !Broken;
}

bool prs_has_attribute(Function *F, Str Name) {
  Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Name);
  return Kind == Attribute::None ? F->hasFnAttribute(Name) : F->hasFnAttribute(Kind);
}

bool prs_string_attribute(Function *F, Str Name, Sink Out) {
  if (!F->hasFnAttribute(Name))
    return false;
  Out.text(F->getFnAttribute(Name).getValueAsString());
  return true;
}

void prs_add_attribute(Function *F, Str Name, Str Value) {
  Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Name);
  if (Attribute::isEnumAttrKind(Kind))
    F->addFnAttr(Kind);
  else
    F->addFnAttr(Name, Value);
}

void prs_copy_attribute(Function *To, Function *From, Str Name) {
  Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Name);
  Attribute Found = Kind == Attribute::None ? From->getFnAttribute(Name) : From->getFnAttribute(Kind);
  if (Found.isValid())
    To->addFnAttr(Found);
}

/// Removes an enum attribute from a function or a call.
void prs_remove_attribute(Value *V, Str Name) {
  Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Name);
  if (auto *F = dyn_cast<Function>(V))
    F->removeFnAttr(Kind);
  else
    cast<CallBase>(V)->removeFnAttr(Kind);
}

const void *prs_attributes_identity(Function *F) { return F->getAttributes().getRawPointer(); }
bool prs_is_interposable(Function *F) { return F->isInterposable(); }
size_t prs_instruction_count(Function *F) { return F->getInstructionCount(); }

void prs_erase_function(Function *F) {
  F->dropAllReferences();
  if (!F->use_empty())
    F->replaceAllUsesWith(PoisonValue::get(F->getType()));
  F->eraseFromParent();
}

bool prs_is_promotable(Instruction *I) {
  auto *Alloca = dyn_cast<AllocaInst>(I);
  return Alloca && !Alloca->isArrayAllocation() && isAllocaPromotable(Alloca);
}

void prs_promote_allocas(Function *F, AllocaInst **Allocas, size_t Count) {
  DominatorTree Tree(*F);
  PromoteMemToReg(ArrayRef(Allocas, Count), Tree);
}

void prs_remove_unreachable_blocks(Function *F) { EliminateUnreachableBlocks(*F, nullptr, /*KeepOneInputPHIs=*/true); }

bool prs_has_address_taken(BasicBlock *BB) { return BB->hasAddressTaken(); }

/// The block's first instruction, or the one after `Previous`. Null at the end.
Instruction *prs_next_instruction(BasicBlock *BB, Instruction *Previous) {
  return portable::skipDebugRecords(Previous ? Previous->getNextNode() : BB->empty() ? nullptr : &BB->front());
}

void prs_predecessors(BasicBlock *BB, Sink Out) { Out.items(predecessors(BB)); }

BasicBlock *prs_split_block(Instruction *At) { return At->getParent()->splitBasicBlock(At); }

BasicBlock *prs_split_edge(BasicBlock *From, BasicBlock *To) {
  Instruction *Terminator = From->getTerminator();
  BasicBlock *Middle = BasicBlock::Create(From->getContext(), "", From->getParent(), To);
  BranchInst::Create(To, Middle)->setDebugLoc(Terminator->getDebugLoc());
  Terminator->replaceSuccessorWith(To, Middle);
  for (PHINode &Phi : To->phis()) {
    Phi.setIncomingBlock(Phi.getBasicBlockIndex(From), Middle);
    while (Phi.getBasicBlockIndex(From) >= 0)
      Phi.removeIncomingValue(From, /*DeletePHIIfEmpty=*/false);
  }
  return Middle;
}

void prs_repair_ssa(Instruction *Original, Value *Copy, BasicBlock *CopyBlock) {
  BasicBlock *Home = Original->getParent();
  SSAUpdater Updater;
  Updater.Initialize(Original->getType(), Original->getName());
  Updater.AddAvailableValue(Home, Original);
  Updater.AddAvailableValue(CopyBlock, Copy);
  SmallVector<Use *> Uses;
  for (Use &U : Original->uses()) {
    auto *User = cast<Instruction>(U.getUser());
    auto *Phi = dyn_cast<PHINode>(User);
    if ((Phi ? Phi->getIncomingBlock(U) : User->getParent()) != Home)
      Uses.push_back(&U);
  }
  for (Use *U : Uses)
    Updater.RewriteUse(*U);

  SmallVector<portable::DebugRecord *> Records;
  portable::findDebugRecords(Original, Records);
  for (portable::DebugRecord *R : Records) {
    BasicBlock *BB = R->getParent();
    if (BB == Home)
      continue;
    Value *V = BB == CopyBlock ? nullptr : Updater.FindValueForBlock(BB);
    if (!V)
      V = reachingValue(Updater, BB);
    portable::replaceLocation(R, Original, V ? V : PoisonValue::get(Original->getType()));
  }
}

Function *prs_outline(BasicBlock *const *Blocks, size_t Count) {
  CodeExtractor Extractor(ArrayRef(Blocks, Count), nullptr, false, nullptr, nullptr, nullptr, false, true, nullptr,
                          "polly");
  Function *Outlined = Extractor.extractCodeRegion(CodeExtractorAnalysisCache(*Blocks[0]->getParent()));
  // It inherits this from such as the body of an OpenMP region, and could then not be marked `noinline`.
  if (Outlined)
    Outlined->removeFnAttr(Attribute::AlwaysInline);
  return Outlined;
}

bool prs_inline_call(CallBase *Call) {
  Function *Callee = Call->getCalledFunction();
  if (Callee->isDeclaration() || !isInlineViable(*Callee).isSuccess())
    return false;
  InlineFunctionInfo Info;
  Info.UpdateProfile = false; // The caller may be a scratch copy, which must leave no trace.
  return InlineFunction(*Call, Info, /*MergeAttributes=*/true).isSuccess();
}

/// Copies a function to the end of its module, and reports pairs of original and copy.
Function *prs_copy_function(Function *F, Sink Pairs) {
  Function *Copy = Function::Create(F->getFunctionType(), GlobalValue::ExternalLinkage, F->getAddressSpace(),
                                    F->getName() + ".polly.scratch", F->getParent());
  Copy->copyAttributesFrom(F);
  Copy->copyMetadata(F, 0);
  ValueToValueMapTy Map;
  auto Report = [&](Value &Old, Value &New) {
    Map[&Old] = &New;
    Pairs.item(&Old);
    Pairs.item(&New);
  };
  for (auto [Old, New] : zip(F->args(), Copy->args())) {
    New.setName(Old.getName());
    Report(Old, New);
  }
  for (BasicBlock &BB : *F) {
    BasicBlock *Block = portable::cloneBlock(&BB, Map, Copy);
    Report(BB, *Block);
    for (auto [Old, New] : zip(BB, *Block))
      Report(Old, New);
  }
  // Metadata stays shared, except assignment IDs: through them, edits to the copy would reach the original.
  RemapFlags Flags = RF_NoModuleLevelChanges | RF_IgnoreMissingLocals;
  DenseMap<DIAssignID *, DIAssignID *> Assignments;
  for (BasicBlock &BB : *Copy)
    for (Instruction &I : BB) {
      RemapInstruction(&I, Map, Flags);
      portable::remapDebugRecords(I, Map, Flags);
      portable::remapAssignment(Assignments, I);
    }
  return Copy;
}

/// Moves the body back, with the changes that the copy's attributes have seen since they were `Before`.
void prs_commit_copy(Function *Copy, Function *F, const void *Before) {
  AttributeList Old;
  static_assert(sizeof Old == sizeof Before);
  memcpy(static_cast<void *>(&Old), &Before, sizeof Old);
  AttributeSet Was = Old.getFnAttrs(), Now = Copy->getAttributes().getFnAttrs();
  for (Attribute A : Was)
    if (!is_contained(Now, A))
      A.isStringAttribute() ? F->removeFnAttr(A.getKindAsString()) : F->removeFnAttr(A.getKindAsEnum());
  for (Attribute A : Now)
    if (!is_contained(Was, A))
      F->addFnAttr(A);
  if (Copy->hasPersonalityFn())
    F->setPersonalityFn(Copy->getPersonalityFn());
  if (Copy->hasGC())
    F->setGC(Copy->getGC());
  moveBody(*Copy, *F);
}

bool prs_are_equivalent(Function *A, Function *B) {
  GlobalNumberState Globals;
  return FunctionComparator(A, B, &Globals).compare() == 0;
}

Instruction *prs_build_masked_load(IRBuilder<> *B, Type *Ty, Value *Pointer, uint32_t Alignment, Value *Mask) {
  return B->CreateMaskedLoad(Ty, Pointer, Align(Alignment), Mask, Constant::getNullValue(Ty));
}

Instruction *prs_build_masked_store(IRBuilder<> *B, Value *Stored, Value *Pointer, uint32_t Alignment, Value *Mask) {
  return B->CreateMaskedStore(Stored, Pointer, Align(Alignment), Mask);
}

/// Whether nothing refers to a global, and its linkage allows dropping it.
bool prs_is_dead_global(GlobalValue *G) {
  G->removeDeadConstantUsers();
  return G->use_empty() && (G->isDeclaration() || G->isDiscardableIfUnused());
}
}
