// Queries on values, instructions and metadata, and the builder's missing operations.
#include "shim.h"
#include "versions.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using portable::DebugRecord;

/// Mirrors `Property` in src/ffi.rs.
enum class Property : uint32_t {
  Nsw, Nuw, Exact, Disjoint, NonNeg, SameSign, Reassoc, Contract, Simple, InlineAsm, NoInline, Convergent,
  Bundles, MayThrow, WillReturn, MayRead, MayWrite, SideEffects, OnlyErrno, Speculatable, EHPad,
};

static bool isLocal(const Value *V) { return isa<Instruction>(V) || isa<Argument>(V); }

extern "C" {

void prs_operand_text(Value *V, Sink Out) {
  std::string Text;
  raw_string_ostream OS(Text);
  V->printAsOperand(OS, /*PrintType=*/false);
  Out.text(Text);
}

void prs_global_source_name(GlobalVariable *G, Sink Out) {
  SmallVector<DIGlobalVariableExpression *> Entries;
  G->getDebugInfo(Entries);
  if (!Entries.empty())
    Out.text(Entries.front()->getVariable()->getName());
}

/// The records whose only location is `V`: value records, and with `Declares` those of its storage too.
void prs_debug_records(Value *V, bool Declares, Sink Out) {
  if (!isLocal(V))
    return;
  SmallVector<DebugRecord *> Records;
  portable::findDebugRecords(V, Records);
  for (DebugRecord *R : Records) {
    bool IsValue = portable::tellsValue(R);
    if (R->hasArgList())
      continue;
    if (R->getVariableLocationOp(0) == V ? IsValue || Declares : Declares)
      Out.item(R);
  }
}

void prs_record_name(DebugRecord *R, Sink Out) { Out.text(R->getVariable()->getName()); }
bool prs_record_is_computed(DebugRecord *R) { return R->getExpression()->getNumElements() != 0; }
bool prs_record_is_inlined(DebugRecord *R) { return R->getDebugLoc().getInlinedAt(); }
bool prs_record_is_parameter(DebugRecord *R) { return R->getVariable()->isParameter(); }
BasicBlock *prs_record_block(DebugRecord *R) { return R->getParent(); }

/// The number of records before `R` in its block.
uint32_t prs_record_position(DebugRecord *R) {
  uint32_t Position = 0;
  for (Instruction &I : *R->getParent())
    for (auto &Other : portable::debugRecordsAt(I)) {
      if (&Other == R)
        return Position;
      ++Position;
    }
  return Position;
}

LLVMTypeKind prs_type_kind(Type *Ty) { return portable::typeKind(Ty); }

bool prs_const_int(Value *V, Wide *Out) {
  auto *C = dyn_cast<ConstantInt>(V);
  return C && C->getType()->isIntegerTy() && Out->assign(C->getValue());
}

void prs_users(Value *V, Sink Out) {
  if (portable::hasUseList(V))
    for (User *U : V->users())
      if (isa<Instruction>(U))
        Out.item(U);
}

Value *prs_gep_parts(Value *V, Module *M, int64_t *Constant, Sink Terms) {
  auto *GEP = dyn_cast<GEPOperator>(V);
  if (!GEP || !GEP->getType()->isPointerTy())
    return nullptr;
  unsigned Bits = M->getDataLayout().getIndexTypeSizeInBits(GEP->getType());
  portable::GepScales Scales;
  APInt Offset(Bits, 0);
  if (Bits > 8 * sizeof(size_t) || !GEP->collectOffset(M->getDataLayout(), Bits, Scales, Offset))
    return nullptr;
  *Constant = Offset.getSExtValue();
  for (auto &[Index, Scale] : Scales)
    Terms.Push(Terms.State, Index, Scale.getSExtValue());
  return GEP->getPointerOperand();
}

bool prs_is_inbounds(Value *V) { return isa<GEPOperator>(V) && cast<GEPOperator>(V)->isInBounds(); }

Value *prs_underlying_object(Value *V) { return getUnderlyingObject(V, /*MaxLookup=*/32); }

bool prs_signed_range(Value *V, Module *M, Wide *Min, Wide *Max) {
  if (!V->getType()->isIntegerTy())
    return false;
  ConstantRange Range = computeConstantRangeIncludingKnownBits(V, true, SimplifyQuery(M->getDataLayout()));
  if (Range.isEmptySet())
    Range = ConstantRange::getFull(Range.getBitWidth());
  return Min->assign(Range.getSignedMin()) && Max->assign(Range.getSignedMax());
}

bool prs_inst_has(Instruction *I, Property P) {
  auto *Call = dyn_cast<CallBase>(I);
  bool Wraps = isa<OverflowingBinaryOperator>(I) || isa<TruncInst>(I);
  switch (P) {
  case Property::Nsw: return Wraps && I->hasNoSignedWrap();
  case Property::Nuw: return Wraps && I->hasNoUnsignedWrap();
  case Property::Exact: return isa<PossiblyExactOperator>(I) && I->isExact();
  case Property::Disjoint: return isa<PossiblyDisjointInst>(I) && cast<PossiblyDisjointInst>(I)->isDisjoint();
  case Property::NonNeg: return isa<PossiblyNonNegInst>(I) && I->hasNonNeg();
  case Property::SameSign: return isa<ICmpInst>(I) && portable::hasSameSign(cast<ICmpInst>(I));
  case Property::Reassoc: return isa<FPMathOperator>(I) && I->hasAllowReassoc();
  case Property::Contract: return isa<FPMathOperator>(I) && I->hasAllowContract();
  case Property::Simple: return (isa<LoadInst>(I) || isa<StoreInst>(I)) && !I->isVolatile() && !I->isAtomic();
  case Property::InlineAsm: return Call && Call->isInlineAsm();
  case Property::NoInline: return Call && Call->isNoInline();
  case Property::Convergent: return Call && Call->isConvergent();
  case Property::Bundles: return Call && Call->hasOperandBundles();
  case Property::MayThrow: return I->mayThrow();
  case Property::WillReturn: return I->willReturn();
  case Property::MayRead: return I->mayReadFromMemory();
  case Property::MayWrite: return I->mayWriteToMemory();
  case Property::SideEffects: return I->mayHaveSideEffects();
  case Property::OnlyErrno: return Call && !Call->doesNotAccessMemory() && portable::touchesAtMostErrno(Call);
  case Property::Speculatable: return isSafeToSpeculativelyExecute(I);
  case Property::EHPad: return I->isEHPad();
  }
  return false;
}

/// Whether the call or its callee has an enum attribute, as a whole or on an argument.
bool prs_has_call_attribute(CallBase *Call, Str Name) {
  Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Name);
  Function *Callee = Call->getCalledFunction();
  return Call->getAttributes().hasAttrSomewhere(Kind) || (Callee && Callee->getAttributes().hasAttrSomewhere(Kind));
}

bool prs_const_float(Value *V, double *Out) {
  auto *C = dyn_cast<ConstantFP>(V);
  if (!C || !(C->getType()->isFloatTy() || C->getType()->isDoubleTy()))
    return false;
  *Out = C->getValueAPF().convertToDouble();
  return true;
}

bool prs_allocated_bytes(Value *V, uint64_t *Out) {
  auto *Slot = dyn_cast<AllocaInst>(V);
  auto Bytes = Slot && Slot->isStaticAlloca() ? Slot->getAllocationSize(Slot->getModule()->getDataLayout()) : std::nullopt;
  *Out = Bytes ? Bytes->getKnownMinValue() : 0;
  return Bytes && !Bytes->isScalable();
}

void prs_forbid_contraction(Instruction *I) {
  if (isa<FPMathOperator>(I))
    I->setHasAllowContract(false);
}

void prs_metadata_kinds(Instruction *I, Sink Out) {
  if (!I->hasMetadataOtherThanDebugLoc())
    return;
  SmallVector<std::pair<unsigned, MDNode *>> All;
  SmallVector<StringRef, 64> Names;
  I->getAllMetadataOtherThanDebugLoc(All);
  I->getContext().getMDKindNames(Names);
  for (auto [Kind, Node] : All)
    Out.text(Names[Kind]);
}

void prs_build_lifetime(IRBuilder<> *B, Value *Slot, bool Begins) { portable::markLifetime(*B, Slot, Begins); }

void prs_switch_cases(SwitchInst *Switch, Sink Out) {
  for (auto &Case : Switch->cases())
    Out.item(Case.getCaseValue());
}

Function *prs_callee(Instruction *I) { return isa<CallBase>(I) ? cast<CallBase>(I)->getCalledFunction() : nullptr; }

void prs_intrinsic_name(Function *F, Sink Out) {
  if (Intrinsic::ID ID = F->getIntrinsicID())
    Out.text(Intrinsic::getBaseName(ID));
}

void prs_drop_poison_flags(Instruction *I) { portable::dropPoisonFlags(I); }
void prs_drop_ub_implying(Instruction *I) { I->dropUBImplyingAttrsAndMetadata(); }
void prs_copy_flags(Instruction *To, Instruction *From) { To->copyIRFlags(From); }

void prs_erase_inst(Instruction *I) {
  if (!I->use_empty())
    I->replaceAllUsesWith(PoisonValue::get(I->getType()));
  I->eraseFromParent();
}

Metadata *prs_metadata(Instruction *I, Str Kind) { return I->getMetadata(Kind); }
void prs_set_metadata(Instruction *I, Str Kind, Metadata *MD) { I->setMetadata(Kind, dyn_cast_or_null<MDNode>(MD)); }

void prs_set_branch_weights(Instruction *I, const uint32_t *Weights, size_t Count) {
  I->setMetadata(LLVMContext::MD_prof, MDBuilder(I->getContext()).createBranchWeights(ArrayRef(Weights, Count)));
}

Metadata *prs_distinct_node(LLVMContext *C, Metadata **Operands, size_t Count, bool SelfReferential) {
  SmallVector<Metadata *> All(SelfReferential ? 1 : 0, nullptr);
  All.append(Operands, Operands + Count);
  MDNode *Node = MDNode::getDistinct(*C, All);
  if (SelfReferential)
    Node->replaceOperandWith(0, Node);
  return Node;
}

bool prs_md_is_node(Metadata *MD) { return isa<MDNode>(MD); }
bool prs_md_is_location(Metadata *MD) { return isa<DILocation>(MD); }

void prs_md_operands(Metadata *MD, Sink Out) {
  if (auto *Node = dyn_cast<MDNode>(MD))
    for (const MDOperand &Operand : Node->operands())
      Out.item(Operand.get());
}

bool prs_md_string(Metadata *MD, Sink Out) {
  auto *Text = dyn_cast<MDString>(MD);
  if (Text)
    Out.text(Text->getString());
  return Text;
}

Value *prs_md_value(Metadata *MD) { return isa<ValueAsMetadata>(MD) ? cast<ValueAsMetadata>(MD)->getValue() : nullptr; }
void prs_location_file(DILocation *L, Sink Out) { Out.text(L->getFilename()); }

Metadata *prs_function_location(Function *F) {
  DISubprogram *SP = F->getSubprogram();
  return SP ? DILocation::get(F->getContext(), SP->getLine(), 0, SP) : nullptr;
}

Value *prs_build_entry_alloca(IRBuilder<> *B, Type *Ty) {
  BasicBlock &Entry = B->GetInsertBlock()->getParent()->getEntryBlock();
  const DataLayout &DL = Entry.getModule()->getDataLayout();
  auto *Slot = new AllocaInst(Ty, DL.getAllocaAddrSpace(), nullptr, DL.getPrefTypeAlign(Ty));
  Slot->insertInto(&Entry, Entry.begin());
  return Slot;
}

// LLVM 18's `getFirstNonPHIIt` crashes on a block that is still being built.
Value *prs_build_phi(IRBuilder<> *B, Type *Ty) {
  BasicBlock *BB = B->GetInsertBlock();
  BasicBlock::iterator Position = find_if(*BB, [](Instruction &I) { return !isa<PHINode>(I); });
  Position.setHeadBit(true); // Ahead of any debug records.
  PHINode *Phi = PHINode::Create(Ty, 2);
  Phi->insertInto(BB, Position);
  Phi->setDebugLoc(B->getCurrentDebugLocation());
  return Phi;
}

Value *prs_build_call(IRBuilder<> *B, Function *Callee, Value **Arguments, size_t Count) {
  CallInst *Call = B->CreateCall(Callee, ArrayRef(Arguments, Count));
  Call->setCallingConv(Callee->getCallingConv());
  // The verifier wants a location on every call that could be inlined.
  if (DISubprogram *SP = Call->getFunction()->getSubprogram(); SP && !Call->getDebugLoc())
    Call->setDebugLoc(DILocation::get(B->getContext(), 0, 0, SP));
  return Call;
}

void prs_set_nsw(Value *Result) {
  if (auto *I = dyn_cast<BinaryOperator>(Result); I && isa<OverflowingBinaryOperator>(I))
    I->setHasNoSignedWrap();
}

// The C API has these too, but not in LLVM 14; src/version.rs tells why that matters.
void prs_add_no_wrap(Instruction *I, bool Signed) { Signed ? I->setHasNoSignedWrap() : I->setHasNoUnsignedWrap(); }
Type *prs_pointer_type(LLVMContext *C) { return PointerType::getUnqual(*C); }
Type *prs_array_type(Type *Element, uint64_t Length) { return ArrayType::get(Element, Length); }

Value *prs_build_clone(IRBuilder<> *B, Instruction *Original, Value **Operands, size_t Count) {
  Instruction *Copy = Original->clone();
  for (size_t Index = 0; Index < Count; ++Index)
    Copy->setOperand(Index, Operands[Index]);
  Copy->insertInto(B->GetInsertBlock(), B->GetInsertPoint());
  return Copy;
}

void prs_build_debug_value(IRBuilder<> *B, DebugRecord *R, Value *V) {
  BasicBlock *BB = B->GetInsertBlock();
  BasicBlock::iterator Position = B->GetInsertPoint();
  while (Position != BB->end() && isa<PHINode>(*Position))
    ++Position;
  portable::insertDebugValue(R, V, BB, Position);
}
}
