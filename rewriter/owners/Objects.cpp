// How the objects that have one field are born, copied and destroyed.

#include "checkers/model/Deferral.h"
#include "rewriter/edit/Spelling.h"
#include "rewriter/owners/Owner.h"

#include "clang/AST/DeclTemplate.h"

using namespace clang;
using mpilint::facts::Symbol;

namespace mpilint::rewriter {
namespace {

const RecordDecl *recordOf(QualType Type) {
  const RecordDecl *Record =
      Type.isNull() ? nullptr
                    : Type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  return Record ? Record->getDefinition() : nullptr;
}

const CXXRecordDecl *qualifierOf(const DeclRefExpr &Name) {
#if LLVM_VERSION_MAJOR >= 22
  return Name.getQualifier().getAsRecordDecl();
#else
  return Name.getQualifier()->getAsRecordDecl();
#endif
}

bool copiesBlindly(const FunctionDecl *Function) {
  const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Function);
  const auto *Constructor = dyn_cast_or_null<CXXConstructorDecl>(Function);
  return Method && Method->isDefaulted() &&
         (Constructor ? Constructor->isCopyOrMoveConstructor()
                      : Method->isCopyAssignmentOperator() ||
                            Method->isMoveAssignmentOperator());
}

class ObjectSurvey {
public:
  ObjectSurvey(Symbol Field, OwnerNotes &Notes, UnitView &Unit)
      : Field(Field), Notes(Notes), Unit(Unit) {}

  void add(const VarDecl &Global) {
    forEachWithin(Global.getInit(),
                  [&](const Stmt &Part) { readOffset(Part); });
    if (!owns(Global.getType()) || !Global.isThisDeclarationADefinition())
      return;
    Notes.ObjectsLinger = true;
    if (!isMadeByCode(Global.getInit()))
      bear({.Global = keyOf(Global, Unit), .Zeroed = !Global.hasInit()},
           Global.getType());
    Notes.BornUnseen |= isa_and_nonnull<InitListExpr>(Global.getInit());
  }

  void add(const FunctionDecl &Function) {
    In = Unit.Names.positionOf(Function.getLocation());
    ParentMap Own(Function.getBody());
    Parents = &Own;
    auto Visit = [&](const Stmt &Part) { return read(Part), true; };
    if (const auto *Constructor = dyn_cast<CXXConstructorDecl>(&Function)) {
      QualType Type = Constructor->getFunctionObjectParameterType();
      if (!Constructor->isTrivial() && !copiesBlindly(Constructor))
        bear({.In = In, .Local = Symbol("this"), .Route = {followPointer()}},
             Type, /*Constructed=*/true);
      for (const CXXCtorInitializer *Each : Constructor->inits()) {
        Own.addStmt(Each->getInit());
        Placed.insert(Each->getInit()->IgnoreImplicit());
        if (!Constructor->isDefaulted())
          forEachEvaluated(Each->getInit(), Visit);
      }
    }
    for (const ParmVarDecl *Each : Function.parameters())
      if (owns(Each->getType()))
        Notes.Lives.push_back(spanOf(*Function.getBody(), Unit));
    if (!Function.isDefaulted())
      forEachEvaluated(Function.getBody(), Visit);
  }

  /// Code that was not compiled may do nothing with whole objects.
  void add(const HiddenPart &Code) {
    WordSpan Text = Code.Text;
    if (llvm::is_contained(Text, "delete"))
      Notes.Lives.push_back(Code.Where);
    if (Code.In && llvm::any_of(Code.In->decls(), [&](const Decl *Each) {
          const auto *Local = dyn_cast<VarDecl>(Each);
          return Local && owns(Local->getType().getNonReferenceType());
        })) {
      Notes.ObjectsLinger |= llvm::is_contained(Text, "static") ||
                             llvm::is_contained(Text, "thread_local");
      const StringRef CapturesByValue[] = {"[", "="};
      Notes.ObjectsCopied |=
          !std::ranges::search(Text, CapturesByValue).empty();
    }
    for (auto [Index, Word] : llvm::enumerate(Text)) {
      StringRef Before = wordAt(Text, Index - 1),
                After = wordAt(Text, Index + 1);
      if (!isName(Word))
        continue;
      // An element or a pointee is a whole object too.
      bool Indexed = After == "[";
      if (Indexed)
        After = wordAt(Text, partnerOf(Text, Index + 1) + 1);
      bool Whole = !llvm::is_contained({".", "->", "::", "*", "&"}, After) &&
                   Before != "&" && (Before != ")" || After != ";");
      for (QualType Type : typesNamed(Word, Code.In))
        Notes.ObjectsCopied |=
            (After != "->" && owns(Type) && !holds(Type)) ||
            (Whole && (holds(Type) || ((Before == "*" || Indexed) &&
                                       owns(Type->getPointeeType()))));
    }
  }

private:
  struct Shape {
    /// To each record with the field that lies within it.
    std::vector<Steps> Routes;
    /// Such records may die with it.
    bool Owns = false;
  };

  std::vector<QualType> typesNamed(StringRef Word, const FunctionDecl *In) {
    std::vector<QualType> Types = OwningNames.lookup(Word);
    if (const auto *Method = dyn_cast_or_null<CXXMethodDecl>(In);
        Word == "this" && Method && Method->isInstance())
      Types.push_back(Method->getThisType());
    for (const NamedDecl *Each : Unit.lookUp(Word, In))
      if (const auto *Named = dyn_cast<TypeDecl>(Each))
        Types.push_back(Unit.Context.getTypeDeclType(Named));
      else if (const FunctionDecl *Function = Each->getAsFunction())
        Types.push_back(Function->getReturnType().getNonReferenceType());
      else if (const auto *Value = dyn_cast<ValueDecl>(Each))
        Types.push_back(Value->getType().getNonReferenceType());
    return Types;
  }

  bool owns(QualType Type) { return shapeOf(recordOf(Type)).Owns; }
  bool holds(QualType Type) { return !shapeOf(recordOf(Type)).Routes.empty(); }

  const Shape &shapeOf(const RecordDecl *Record) {
    auto [Known, IsNew] = Shapes.try_emplace(Record);
    Shape &Result = Known->second;
    if (!Record || !IsNew)
      return Result;
    auto Include = [&](QualType Part, const FieldDecl *Member) {
      const Shape &Inner = shapeOf(recordOf(Part));
      Result.Owns |= Inner.Owns;
      if (Inner.Owns && Member &&
          !Unit.Sources.isInSystemHeader(Member->getLocation()))
        OwningNames[Member->getName()].push_back(Part);
      for (Steps Route : std::vector(Inner.Routes)) {
        if (Part->isArrayType())
          Route.insert(Route.begin(), someElement());
        if (Member)
          Route.insert(Route.begin(), keyOf(*Member, Unit));
        Result.Routes.push_back(std::move(Route));
      }
    };
    bool InLibrary = Unit.Sources.isInSystemHeader(Record->getLocation());
    for (const FieldDecl *Each : Record->fields()) {
      Include(Each->getType(), Each);
      if (!InLibrary && keyOf(*Each, Unit) == Field) {
        Result.Routes.emplace_back();
        Result.Owns = true;
        readDeclaration(*Each);
      }
    }
    const auto *Class = dyn_cast<CXXRecordDecl>(Record);
    if (Class)
      for (const CXXBaseSpecifier &Base : Class->bases())
        Include(Base.getType(), nullptr);
    if (const auto *Instance =
            dyn_cast<ClassTemplateSpecializationDecl>(Record);
        Instance && InLibrary)
      readArguments(Instance->getTemplateArgs().asArray(), Result);
    if (Result.Owns && !InLibrary)
      OwningNames[Record->getName()].push_back(
          Unit.Context.getTypeDeclType(cast<TypeDecl>(Record)));
    if (!Result.Routes.empty())
      Notes.ObjectsCopied |=
          Record->isUnion() || mayBeUnion(*Record) ||
          (Class &&
           llvm::any_of(Class->methods(), [](const FunctionDecl *Each) {
             return Each->isUsed() && copiesBlindly(Each);
           }));
    return Result;
  }

  bool mayBeUnion(const RecordDecl &Record) {
    SourceLocation Keyword = Record.getInnerLocStart();
    return Keyword.isMacroID() && Unit.alternatives().mayVanish(Keyword);
  }

  void readArguments(ArrayRef<TemplateArgument> Arguments, Shape &Container) {
    for (const TemplateArgument &Each : Arguments) {
      if (Each.getKind() == TemplateArgument::Pack)
        readArguments(Each.pack_elements(), Container);
      if (Each.getKind() != TemplateArgument::Type || !owns(Each.getAsType()))
        continue;
      Container.Owns = true;
      // A library makes and moves such objects with no call to show for it.
      if (holds(Each.getAsType()) &&
          Each.getAsType().isTrivialType(Unit.Context))
        Notes.BornUnseen = Notes.ObjectsCopied = true;
    }
  }

  void readDeclaration(const FieldDecl &Own) {
    Notes.Under.merge(branchesAround(Own.getLocation(), Unit));
    const auto *Class = dyn_cast<CXXRecordDecl>(Own.getParent());
    if (!Class || Class->isAggregate() ||
        Class->hasTrivialDefaultConstructor() ||
        !Unit.Context.getLangOpts().CPlusPlus11 ||
        Own.hasInClassInitializer() || !Own.getType()->isScalarType() ||
        !Own.getLocation().isFileID()) {
      Notes.Initializable = false;
      return;
    }
    const SourceFile &File = Unit.fileOf(Own.getLocation());
    unsigned End = File.codeFrom(Unit.offsetOf(Own.getLocation()))->End;
    Notes.Initializable &=
        llvm::is_contained({tok::comma, tok::semi}, File.codeFrom(End)->Kind);
    Notes.Initializers.insert(
        {File.Path, End, 0, " = " + spellConstant(*nullOf(Notes.Kind), Unit)});
  }

  /// A constructor or another function has a birth of its own for it.
  static bool isMadeByCode(const Expr *Init) {
    Init = Init ? Init->IgnoreImplicit() : nullptr;
    const auto *Construct = dyn_cast_or_null<CXXConstructExpr>(Init);
    return Construct ? !Construct->getConstructor()->isTrivial() ||
                           Construct->getNumArgs()
                     : isa_and_nonnull<CallExpr, CXXFunctionalCastExpr>(Init);
  }

  void bear(const Birth &Whole, QualType Type, bool Constructed = false) {
    for (const Steps &Route : shapeOf(recordOf(Type)).Routes) {
      Birth Born = Whole;
      llvm::append_range(Born.Route, Route);
      Notes.Initializable &= Constructed;
      // The elements' own constructors have their births.
      if (Type->isArrayType() || llvm::is_contained(Route, someElement()))
        Notes.BornUnseen = true;
      else if (!llvm::is_contained(Notes.Births, Born))
        Notes.Births.push_back(std::move(Born));
    }
  }

  /// Sets the root and the route of an object.
  bool locate(const Expr &Object, Birth &Born) {
    const Expr *Core = Object.IgnoreParenImpCasts();
    const auto *Unary = dyn_cast<UnaryOperator>(Core);
    if (const auto *Member = dyn_cast<MemberExpr>(Core)) {
      if (!(Member->isArrow() ? locatePointee(*Member->getBase(), Born)
                              : locate(*Member->getBase(), Born)))
        return false;
      Born.Route.push_back(keyOf(*Member->getMemberDecl(), Unit));
      return true;
    }
    if (Unary && Unary->getOpcode() == UO_Deref)
      return locatePointee(*Unary->getSubExpr(), Born);
    const VarDecl *Variable =
        isa<DeclRefExpr>(Core) ? variableOf(Core) : nullptr;
    if (Variable)
      locate(*Variable, Born);
    return Variable != nullptr;
  }

  void locate(const VarDecl &Variable, Birth &Born) {
    if (Variable.hasLocalStorage())
      Born.Local = Symbol(Variable.getName());
    else
      Born.Global = keyOf(Variable, Unit);
    if (Variable.getType()->isReferenceType())
      Born.Route.push_back(followPointer());
  }

  bool locatePointee(const Expr &Pointer, Birth &Born) {
    const Expr *Core = Pointer.IgnoreParenCasts();
    const auto *Unary = dyn_cast<UnaryOperator>(Core);
    if (Unary && Unary->getOpcode() == UO_AddrOf)
      return locate(*Unary->getSubExpr(), Born);
    if (isa<CXXThisExpr>(Core))
      Born.Local = Symbol("this");
    else if (!locate(*Core, Born))
      return false;
    Born.Route.push_back(followPointer());
    return true;
  }

  void explain(const Stmt &Allocation) {
    forEachWithin(&Allocation, [&](const Stmt &Part) { Placed.insert(&Part); });
  }

  void allocate(const Expr &Memory, QualType Type, bool Zeroed) {
    explain(Memory);
    const Stmt *Parent = Parents->getParent(&Memory);
    while (isa_and_nonnull<ParenExpr, CastExpr, FullExpr>(Parent))
      Parent = Parents->getParent(Parent);
    Birth Born{.In = In, .Zeroed = Zeroed};
    const auto *Sets = dyn_cast_or_null<BinaryOperator>(Parent);
    bool Found =
        Sets && Sets->getOpcode() == BO_Assign && locate(*Sets->getLHS(), Born);
    if (const auto *Declares = dyn_cast_or_null<DeclStmt>(Parent))
      for (const Decl *Each : Declares->decls())
        if (const auto *Variable = dyn_cast<VarDecl>(Each);
            Variable && Variable->getInit() &&
            Variable->getInit()->IgnoreParenCasts() ==
                Memory.IgnoreParenCasts()) {
          locate(*Variable, Born);
          Found = true;
        }
    Notes.BornUnseen |= !Found;
    if (!Found)
      return;
    Born.Route.push_back(followPointer());
    Born.By = spanOf(*Parent, Unit);
    bear(Born, Type);
  }

  /// Whether the size that the call is given is that of one object.
  bool isForOne(const CallExpr &Call) const {
    return llvm::none_of(Call.arguments(), [&](const Expr *Each) {
      Expr::EvalResult Known;
      const Expr *Core = Each->IgnoreParenImpCasts();
      const auto *Sum = dyn_cast<BinaryOperator>(Core);
      return Core->getType()->isIntegerType() &&
             !isa<UnaryExprOrTypeTraitExpr>(Core) &&
             !(Sum && Sum->getOpcode() == BO_Add) &&
             !(Core->EvaluateAsInt(Known, Unit.Context) &&
               Known.Val.getInt().ule(1));
    });
  }

  void readOffset(const Stmt &Part) {
    const auto *Offset = dyn_cast<OffsetOfExpr>(&Part);
    for (unsigned Step = 0; Offset && Step < Offset->getNumComponents(); ++Step)
      if (const OffsetOfNode &Node = Offset->getComponent(Step);
          Node.getKind() == OffsetOfNode::Field)
        Notes.OffsetTaken |= keyOf(*Node.getField(), Unit) == Field;
  }

  bool hasTwinField(QualType Type) {
    const RecordDecl *Record = recordOf(Type);
    return Record && !holds(Type) &&
           llvm::any_of(Record->fields(), [&](const FieldDecl *Each) {
             return Each->getName() == plainNameOf(Field) &&
                    facts::handleKindOf(Each->getType()) == Notes.Kind;
           });
  }

  void readPun(const CastExpr &Cast) {
    const Expr *From = Cast.getSubExpr()->IgnoreParenImpCasts();
    if (Cast.getCastKind() != CK_BitCast || isa<CallExpr>(From))
      return;
    const Stmt *Parent =
        Parents->getParentIgnoreParenImpCasts(const_cast<CastExpr *>(&Cast));
    std::optional<CallView> Call = Parent ? Unit.viewOf(*Parent) : std::nullopt;
    if (Call && (fillsMemory(*Call) ||
                 Call->libraryRole() == model::LibraryRole::Deallocates))
      return;
    QualType Old = From->getType()->getPointeeType();
    Notes.Disguised |= holds(Old);
    Notes.Mirrored |=
        hasTwinField(Cast.getType()->getPointeeType()) ||
        (Call && Call->From == facts::Origin::Inert && hasTwinField(Old));
  }

  void readCast(const CastExpr &Cast) {
    readPun(Cast);
    const Expr *From = Cast.getSubExpr()->IgnoreParenCasts();
    QualType Type = Cast.getType()->getPointeeType();
    if (Cast.getCastKind() == CK_LValueToRValue && holds(Cast.getType())) {
      const Stmt *Parent = Parents->getParent(&Cast);
      const VarDecl *Moved = automaticRootOf(*From);
      Notes.ObjectsCopied |= !isa<CompoundLiteralExpr>(From) &&
                             !(isa_and_nonnull<ReturnStmt>(Parent) && Moved &&
                               Moved->isLocalVarDecl());
    } else if (const auto *Call = dyn_cast<CallExpr>(From);
               Call && Cast.getCastKind() == CK_BitCast && holds(Type)) {
      Notes.BornUnseen |= !isForOne(*Call);
      allocate(*Call, Type,
               Unit.viewOf(*Call)->libraryRole() ==
                   model::LibraryRole::AllocatesZeroed);
    }
  }

  void readCall(const CallView &Call, const Expr &Whole) {
    bool Owning = false;
    for (const Expr *Each : Call.Arguments) {
      QualType Type = Each ? Each->IgnoreParenCasts()->getType() : QualType();
      QualType Bytes =
          Type.isNull() || Type->isArrayType() ? Type : Type->getPointeeType();
      Owning |= owns(Type) || owns(Bytes);
      if (!holds(Bytes) || !Each->getType()->isVoidPointerType() ||
          Call.From == facts::Origin::Program ||
          Call.From == facts::Origin::Standard ||
          Call.libraryRole() == model::LibraryRole::Deallocates)
        continue;
      Birth Born{.In = In, .By = spanOf(Whole, Unit), .Zeroed = true};
      if (!fillsMemory(Call)) {
        Notes.ObjectsCopied |=
            !Call.mpi() || !Call.mpi()->find(model::Role::Escapes);
      } else if (locatePointee(*Each, Born)) {
        explain(Whole);
        bear(Born, Bytes);
      } else {
        Notes.BornUnseen = true;
      }
    }
    const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Call.Callee);
    if (Owning && Call.From == facts::Origin::Standard &&
        !(Method && Method->isConst()))
      Notes.Lives.push_back(spanOf(Whole, Unit));
    // It goes to a holder whose type no longer says what it holds.
    if (Owning && Method && !shapeOf(Method->getParent()).Owns)
      Notes.ObjectsLinger |= model::hidesCallees(
          Unit.Names.symbolOf(*Method->getParent()).text(), /*Changed=*/true);
    const auto *Construct = dyn_cast<CXXConstructExpr>(&Whole);
    Notes.ObjectsCopied |= copiesBlindly(Call.Callee) &&
                           holds(Method->getFunctionObjectParameterType());
    Notes.BornUnseen |= Construct && holds(Whole.getType()) &&
                        !isMadeByCode(Construct) && !Placed.contains(Construct);
  }

  void declare(const VarDecl &Local, const DeclStmt &By) {
    if (!Local.hasLocalStorage() ||
        !owns(Local.getType().getNonReferenceType()))
      return;
    if (const Stmt *Scope = Parents->getParent(&By))
      Notes.Lives.push_back({spanOf(By, Unit).From, spanOf(*Scope, Unit).To});
    if (Local.getInit())
      Placed.insert(Local.getInit()->IgnoreImplicit());
    if (!Local.getType()->isReferenceType() && !isMadeByCode(Local.getInit()))
      bear({.In = In, .Local = Symbol(Local.getName())}, Local.getType());
  }

  /// Traits are variable templates, or class templates with nothing in them.
  bool isTraitOfOwner(const Decl *Asked) {
    const auto *Class =
        dyn_cast_or_null<ClassTemplateSpecializationDecl>(Asked);
    Shape About;
    if (const auto *Value =
            dyn_cast_or_null<VarTemplateSpecializationDecl>(Asked))
      readArguments(Value->getTemplateArgs().asArray(), About);
    else if (Class && Class->hasDefinition() && Class->isEmpty())
      readArguments(Class->getTemplateArgs().asArray(), About);
    return About.Owns;
  }

  void readTraits(const Stmt &Part) {
    if (const auto *Made = dyn_cast<CXXTemporaryObjectExpr>(&Part))
      Notes.TypeInspected |= isTraitOfOwner(recordOf(Made->getType()));
    const auto *Named = dyn_cast<DeclRefExpr>(&Part);
    if (!Named || !isa<VarDecl>(Named->getDecl()))
      return;
    Notes.TypeInspected |=
        isTraitOfOwner(Named->getDecl()) ||
        (Named->hasQualifier() && isTraitOfOwner(qualifierOf(*Named)));
  }

  void read(const Stmt &Part) {
    readTraits(Part);
    const auto *Value = dyn_cast<Expr>(&Part);
    bool Owning = Value && owns(Value->getType());
    if (const auto *Declares = dyn_cast<DeclStmt>(&Part)) {
      for (const Decl *Each : Declares->decls())
        if (const auto *Local = dyn_cast<VarDecl>(Each))
          declare(*Local, *Declares);
    } else if (const auto *Cast = dyn_cast<CastExpr>(&Part)) {
      readCast(*Cast);
    } else if (const auto *New = dyn_cast<CXXNewExpr>(&Part)) {
      if (holds(New->getAllocatedType()) &&
          !isMadeByCode(New->getInitializer())) {
        Notes.BornUnseen |= New->isArray();
        allocate(*New, New->getAllocatedType(), /*Zeroed=*/false);
      }
    } else if (const auto *Delete = dyn_cast<CXXDeleteExpr>(&Part)) {
      if (owns(Delete->getDestroyedType()))
        Notes.Lives.push_back(spanOf(Part, Unit));
    } else if (isa<OffsetOfExpr>(Part)) {
      readOffset(Part);
    } else if (const auto *Size = dyn_cast<UnaryExprOrTypeTraitExpr>(&Part)) {
      // Memory for one is got in some other way.
      Notes.BornUnseen |=
          holds(Size->getTypeOfArgument()) && !Placed.contains(Size);
    } else if (std::optional<CallView> Call = Unit.viewOf(Part)) {
      readCall(*Call, *Value);
    } else if (isa<InitListExpr>(Part) && Owning) {
      Notes.BornUnseen |= !Placed.contains(&Part);
      for (const Stmt *Each : Part.children())
        Placed.insert(Each);
    }
    if (Owning && Value->isPRValue()) {
      const Stmt *Full = &Part;
      while (isa_and_nonnull<Expr>(Parents->getParent(Full)))
        Full = Parents->getParent(Full);
      Notes.Lives.push_back(spanOf(*Full, Unit));
    }
  }

  const Symbol Field;
  OwnerNotes &Notes;
  UnitView &Unit;
  std::map<const RecordDecl *, Shape> Shapes;
  /// The types of the fields and classes of each name, in whatever scope.
  llvm::StringMap<std::vector<QualType>> OwningNames;
  facts::Position In;
  const ParentMap *Parents = nullptr;
  /// What belongs to a birth that has been noted.
  llvm::DenseSet<const Stmt *> Placed;
};

} // namespace

void surveyObjects(Symbol Field, OwnerNotes &Notes, const HiddenTexts &Hidden,
                   UnitView &Unit) {
  ObjectSurvey Objects(Field, Notes, Unit);
  for (const VarDecl *Global : Unit.globals())
    Objects.add(*Global);
  for (const FunctionDecl *Function : Unit.definitions())
    Objects.add(*Function);
  for (const HiddenPart &Each : Hidden)
    Objects.add(Each);
}

} // namespace mpilint::rewriter
