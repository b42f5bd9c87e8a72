#include "checkers/facts/lower/Lowering.h"

#include "checkers/facts/lower/FunctionLowering.h"
#include "checkers/facts/lower/Getters.h"
#include "checkers/facts/lower/Opening.h"

#include "clang/AST/Attr.h"
#include "clang/AST/DeclFriend.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace mpilint::facts {
namespace {

Declaration::Slot slotOf(QualType Type) {
  if (auto Kind = handleKindOf(Type))
    return {Kind, false};
  if (QualType Pointee = Type->getPointeeType(); !Pointee.isNull())
    return {handleKindOf(Pointee), true, Pointee.isConstQualified()};
  return {};
}

bool hasThis(const FunctionDecl &Callee) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  return Method && Method->isImplicitObjectMemberFunction();
}

/// Without pointers, references and array bounds.
const RecordDecl *recordAtCoreOf(QualType Type) {
  const clang::Type *Core = Type.getNonReferenceType().getTypePtr();
  while (Core->isPointerType() || Core->isArrayType())
    Core = Core->getPointeeOrArrayElementType();
  return Core->getAsRecordDecl();
}

ArrayRef<TemplateArgument> templateArgumentsOf(const Decl &Instance) {
  if (const auto *Class = dyn_cast<ClassTemplateSpecializationDecl>(&Instance))
    return Class->getTemplateArgs().asArray();
  if (const auto *Callee = dyn_cast<FunctionDecl>(&Instance))
    if (const auto *Arguments = Callee->getTemplateSpecializationArgs())
      return Arguments->asArray();
  return {};
}

void collectOverridden(const CXXMethodDecl &Method, Naming &Names,
                       std::vector<Symbol> &Found) {
  for (const CXXMethodDecl *Base : Method.overridden_methods())
    if (Symbol Id = Names.symbolOf(*Base); !llvm::is_contained(Found, Id)) {
      Found.push_back(Id);
      collectOverridden(*Base, Names, Found);
    }
}

/// From the types in use: to look a name up would load an editor's whole
/// preamble.
void findLibrary(const ASTContext &Context, Unit &Result) {
  // By index, since looking at a type of the preamble can add others.
  // NOLINTNEXTLINE(modernize-loop-convert)
  for (size_t Index = 0; Index < Context.getTypes().size(); ++Index) {
    const auto *Alias = dyn_cast<TypedefType>(Context.getTypes()[Index]);
    if (!Alias || !model::kindOfType(Alias->getDecl()->getName()))
      continue;
    if (Alias->isIntegerType()) {
      Result.Library = Symbol("mpich");
      Result.HandleSize = sizeof(int32_t);
      return;
    }
    Result.HandleSize = PointerSize;
    const RecordDecl *Opaque = recordAtCoreOf(Alias->desugar());
    if (Opaque && Opaque->getName().starts_with("ompi_")) {
      Result.Library = Symbol("openmpi");
      return;
    }
  }
}

template <typename T> const T &takeFirst(std::deque<const T *> &Queue) {
  const T *First = Queue.front();
  Queue.pop_front();
  return *First;
}

} // namespace

Unit lowerUnit(ASTContext &Context) { return UnitLowering(Context).run(); }

Unit UnitLowering::run() {
  SourceManager &Sources = Context.getSourceManager();
  Position Start =
      Names.positionOf(Sources.getLocForStartOfFile(Sources.getMainFileID()));
  Result.File = Start.File;
  findLibrary(Context, Result);
  Result.BeforeMpi4 = Names.isBeforeMpi4();
  for (const Decl *Top : Context.getTraversalScope())
    findRoots(*Top);

  auto Synthetic = [&](StringRef Name, FunctionKind Kind) {
    return Function{.Id = Symbol((Name + "@" + Start.File.text()).str()),
                    .Name = Symbol(Name),
                    .Kind = Kind,
                    .Where = Start};
  };
  Function Startup = Synthetic("(startup)", FunctionKind::Startup);
  Function Shutdown = Synthetic("(shutdown)", FunctionKind::Shutdown);
  FunctionLowering Before(*this, Startup), After(*this, Shutdown);
  while (!PendingFunctions.empty() || !PendingGlobals.empty()) {
    if (!PendingGlobals.empty()) {
      const VarDecl &Variable = takeFirst(PendingGlobals);
      Before.initializeGlobal(Variable);
      After.destroyGlobal(Variable);
      continue;
    }
    const FunctionDecl &Definition = takeFirst(PendingFunctions);
    Function Lowered = header(Definition);
    FunctionLowering(*this, Lowered).lowerDefinition(Definition);
    if (!Lowered.Opaque)
      Lowered.Start = openingOf(Definition, *this);
    Result.Functions.push_back(std::move(Lowered));
  }
  Before.finish();
  After.finish();
  for (Function *Each : {&Startup, &Shutdown})
    if (Each->Opaque || Each->Expressions.size() > 1)
      Result.Functions.push_back(std::move(*Each));

  while (!PendingRecords.empty()) {
    const RecordDecl *Next = PendingRecords.back();
    PendingRecords.pop_back();
    describe(*Next);
  }
  return std::move(Result);
}

bool UnitLowering::isInMainFile(const Decl &Declaration) const {
  const SourceManager &Sources = Context.getSourceManager();
  return Sources.getFileID(Sources.getFileLoc(Declaration.getLocation())) ==
         Sources.getMainFileID();
}

bool UnitLowering::isStandard(const Decl &Declaration) const {
  return isInStandardNamespace(Declaration) &&
         Context.getSourceManager().isInSystemHeader(Declaration.getLocation());
}

void UnitLowering::findRoots(const Decl &Declaration) {
  if (!isa<TranslationUnitDecl>(Declaration) &&
      (Context.getSourceManager().isInSystemHeader(Declaration.getLocation()) ||
       isInMpiBindings(Declaration)))
    return;
  if (const auto *Definition = dyn_cast<FunctionDecl>(&Declaration)) {
    if (!Definition->doesThisDeclarationHaveABody() ||
        Definition->isTemplated())
      return;
    if (const model::Call *Mpi = mpiCallOf(*Definition))
      Result.Intercepted.emplace_back(Mpi->Name);
    bool Emitted =
        Context.GetGVALinkageForFunction(Definition) >= GVA_StrongExternal;
    if (Emitted || (isInMainFile(*Definition) && !Definition->isImplicit()) ||
        (Definition->getBody() && passesHandles(*Definition->getBody())))
      mention(*Definition);
  } else if (const auto *Variable = dyn_cast<VarDecl>(&Declaration)) {
    if (Variable->hasGlobalStorage() && !Variable->isTemplated() &&
        Variable->isThisDeclarationADefinition() &&
        (isInMainFile(*Variable) || Context.DeclMustBeEmitted(Variable)))
      mention(*Variable);
  } else if (const auto *Generic =
                 dyn_cast<FunctionTemplateDecl>(&Declaration)) {
    if (Generic->isCanonicalDecl())
      for (const FunctionDecl *Instance : Generic->specializations())
        findRoots(*Instance);
  } else if (const auto *Generic = dyn_cast<ClassTemplateDecl>(&Declaration)) {
    if (Generic->isCanonicalDecl())
      for (const CXXRecordDecl *Instance : Generic->specializations())
        findRoots(*Instance);
  } else if (const auto *Friend = dyn_cast<FriendDecl>(&Declaration)) {
    if (isa_and_nonnull<FunctionDecl>(Friend->getFriendDecl()))
      findRoots(*Friend->getFriendDecl());
  } else if (const auto *Scope = dyn_cast<DeclContext>(&Declaration)) {
    if (!Scope->isDependentContext() && !isa<EnumDecl>(Scope))
      for (const Decl *Member : Scope->decls())
        findRoots(*Member);
  }
}

/// A header's function that nothing here calls may still be what frees a field.
bool UnitLowering::passesHandles(const clang::Stmt &Body) {
  llvm::SmallVector<const clang::Stmt *, 64> Pending = {&Body};
  while (!Pending.empty()) {
    const clang::Stmt *Node = Pending.pop_back_val();
    const auto *Call = dyn_cast<CallExpr>(Node);
    if (const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr) {
      auto [Entry, IsNew] = TakesHandles.try_emplace(Callee);
      if (IsNew)
        Entry->second =
            mpiCallOf(*Callee) ||
            llvm::any_of(Callee->parameters(), [](const ParmVarDecl *Each) {
              Declaration::Slot Slot = slotOf(Each->getType());
              return Slot.Kind && Slot.Indirect;
            });
      if (Entry->second)
        return true;
    }
    for (const clang::Stmt *Child : Node->children())
      if (Child)
        Pending.push_back(Child);
  }
  return false;
}

Symbol UnitLowering::mention(const FunctionDecl &Callee) {
  if (Mentioned.insert(Callee.getCanonicalDecl()).second &&
      Names.originOf(Callee) == Origin::Program) {
    collectAnnotations(Callee);
    const FunctionDecl *Definition = nullptr;
    // Following MPI's C++ bindings would report their lines, not the user's.
    if (Callee.getBody(Definition) && !Definition->isTemplated() &&
        !isInMpiBindings(Callee))
      PendingFunctions.push_back(Definition);
    else
      declare(Callee);
  }
  return Names.symbolOf(Callee);
}

Symbol UnitLowering::mention(const VarDecl &Variable) {
  Symbol Id = Names.symbolOf(Variable);
  if (!Mentioned.insert(Variable.getCanonicalDecl()).second)
    return Id;
  const VarDecl *Definition = Variable.getDefinition();
  if (!Definition)
    for (const VarDecl *Each : Variable.redecls())
      if (Each->isThisDeclarationADefinition())
        Definition = Each;
  const VarDecl &Best = Definition ? *Definition : Variable;
  Result.Globals.push_back(
      {.Id = Id,
       .Name = Symbol(Best.getQualifiedNameAsString()),
       .Where = Names.positionOf(Best.getLocation()),
       .Size = sizeOf(Best.getType()),
       .Defined = Definition != nullptr,
       .Exported = Best.hasExternalFormalLinkage(),
       .Volatile = Best.getType().isVolatileQualified() ||
                   Best.getType()->isAtomicType(),
       .InHeader = llvm::any_of(
           Variable.redecls(),
           [&](const VarDecl *Each) { return !isInMainFile(*Each); }),
       .Record = recordIn(Best.getType())});
  if (Definition && !Definition->isInvalidDecl() && !isStandard(*Definition))
    PendingGlobals.push_back(Definition);
  return Id;
}

Symbol UnitLowering::guardOf(const VarDecl &Variable) {
  Symbol Id(Names.symbolOf(Variable).str() + ".guard");
  Result.Globals.push_back({.Id = Id, .Name = Id, .Size = 1, .Defined = true});
  return Id;
}

Symbol UnitLowering::mention(const RecordDecl &Type) {
  if (Mentioned.insert(Type.getCanonicalDecl()).second)
    if (const RecordDecl *Definition = Type.getDefinition())
      PendingRecords.push_back(Definition);
  return Names.symbolOf(Type);
}

Symbol UnitLowering::recordIn(QualType Type) {
  const RecordDecl *Core = recordAtCoreOf(Type);
  return Core ? mention(*Core) : Symbol();
}

void UnitLowering::describe(const RecordDecl &Type) {
  Record New{.Id = Names.symbolOf(Type),
             .Name = Symbol(Type.getTypedefNameForAnonDecl()
                                ? Type.getTypedefNameForAnonDecl()->getName()
                                : Type.getName()),
             .Private = isInMainFile(Type),
             .Union = Type.isUnion()};
  llvm::SetVector<Symbol> Reaches;
  if (isStandard(Type)) {
    llvm::SetVector<const CXXRecordDecl *> Held;
    findOwnClasses(Type, Held);
    for (const CXXRecordDecl *Each : Held)
      Reaches.insert(mention(*Each));
  } else {
    for (const FieldDecl *Field : Type.fields()) {
      New.Fields.push_back(Names.symbolOf(*Field));
      Reaches.insert(recordIn(Field->getType()));
    }
    if (const auto *Class = dyn_cast<CXXRecordDecl>(&Type))
      for (const CXXBaseSpecifier &Base : Class->bases())
        Reaches.insert(recordIn(Base.getType()));
  }
  Reaches.remove(Symbol());
  New.Reaches.assign(Reaches.begin(), Reaches.end());
  Result.Records.push_back(std::move(New));
}

void UnitLowering::findOwnClasses(
    const Decl &Instance, llvm::SetVector<const CXXRecordDecl *> &Found) {
  llvm::SetVector<const Decl *, llvm::SmallVector<const Decl *, 8>,
                  llvm::SmallPtrSet<const Decl *, 8>>
      Seen;
  Seen.insert(&Instance);
  auto Visit = [&](const TemplateArgument &Argument) {
    if (Argument.getKind() != TemplateArgument::Type)
      return;
    const auto *Class =
        dyn_cast_or_null<CXXRecordDecl>(recordAtCoreOf(Argument.getAsType()));
    if (Class && isStandard(*Class))
      Seen.insert(Class);
    else if (Class && Class->hasDefinition())
      Found.insert(Class->getDefinition());
  };
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    const Decl *Each = Seen[Next];
    if (const auto *Outer = dyn_cast<CXXRecordDecl>(Each->getDeclContext()))
      Seen.insert(Outer);
    for (const TemplateArgument &Argument : templateArgumentsOf(*Each))
      if (Argument.getKind() == TemplateArgument::Pack)
        llvm::for_each(Argument.pack_elements(), Visit);
      else
        Visit(Argument);
  }
}

void UnitLowering::declare(const FunctionDecl &Callee) {
  Declaration New{.Id = Names.symbolOf(Callee),
                  .Name = Symbol(Callee.getQualifiedNameAsString()),
                  .Slots = {slotOf(Callee.getReturnType())},
                  .Method = hasThis(Callee)};
  if (New.Method)
    New.Slots.emplace_back();
  for (const ParmVarDecl *Parameter : Callee.parameters())
    New.Slots.push_back(slotOf(Parameter->getType()));
  Result.Declarations.push_back(std::move(New));
}

void UnitLowering::collectAnnotations(const FunctionDecl &Callee) {
  auto Collect = [&](const Decl &Annotated, int32_t Parameter) {
    for (const auto *Attribute : Annotated.specific_attrs<AnnotateAttr>())
      if (StringRef Text = Attribute->getAnnotation();
          Text.consume_front("mpilint:"))
        Result.Annotations.push_back(
            {Names.symbolOf(Callee), Parameter, Symbol(Text)});
  };
  const FunctionDecl &Latest = *Callee.getMostRecentDecl();
  Collect(Latest, -1);
  for (auto [Index, Parameter] : llvm::enumerate(Latest.parameters()))
    Collect(*Parameter, Index + hasThis(Callee));
}

Function UnitLowering::header(const FunctionDecl &Definition) {
  Function New{.Id = Names.symbolOf(Definition),
               .Name = Symbol(Definition.getQualifiedNameAsString()),
               .Where = Names.positionOf(Definition.getLocation()),
               .Exported = Definition.isExternallyVisible(),
               .Getter = isGetter(Definition)};
  GVALinkage Linkage = Context.GetGVALinkageForFunction(&Definition);
  New.Shared = !isInMainFile(Definition) && Linkage != GVA_StrongExternal;
  if (Definition.isMain())
    New.Kind = FunctionKind::Main;
  else if (Definition.hasAttr<ConstructorAttr>())
    New.Kind = FunctionKind::Startup;
  else if (Definition.hasAttr<DestructorAttr>())
    New.Kind = FunctionKind::Shutdown;
  else if (isa<CXXConstructorDecl>(Definition))
    New.Kind = FunctionKind::Constructor;
  else if (isa<CXXDestructorDecl>(Definition))
    New.Kind = FunctionKind::Destructor;
  if (const auto *Method = dyn_cast<CXXMethodDecl>(&Definition)) {
    New.Record = mention(*Method->getParent());
    collectOverridden(*Method, Names, New.Overrides);
    if (Method->getParent()->isLambda())
      New.Name = Symbol("(lambda)");
    // Once an object exists, anything may call its virtual methods.
    if (New.Kind == FunctionKind::Constructor)
      for (const CXXMethodDecl *Other : Method->getParent()->methods())
        if (Other->isVirtual() && Other->hasBody())
          mention(*Other);
  }
  return New;
}

uint32_t UnitLowering::sizeOf(QualType Type) const {
  if (Type->isReferenceType())
    return PointerSize;
  if (Type->isDependentType() || Type->containsErrors() ||
      Type->isUndeducedType() || Type->isPlaceholderType() ||
      Type->isIncompleteType() || Type->isFunctionType() ||
      !Type->isConstantSizeType())
    return 0;
  const RecordDecl *Core = Type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (Core && Core->isInvalidDecl())
    return 0;
  uint64_t Bytes = Context.getTypeSize(Type) / 8;
  return Bytes <= UINT32_MAX ? Bytes : 0;
}

} // namespace mpilint::facts
