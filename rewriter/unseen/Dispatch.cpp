#include "rewriter/unseen/Dispatch.h"

#include "rewriter/unseen/Alternatives.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

/// Finds declarations by their names alone, so one of any scope counts.
class TypeReader {
public:
  TypeReader(SourceLocation Use, UnitView &Unit)
      : Use(Use), Unit(Unit), Others(Unit.alternatives()) {}

  bool wordVaries(StringRef Word) {
    // A serial build's own handle types are judged as stand-ins.
    if (!isName(Word) || model::kindOfType(Word) || !Seen.insert(Word).second)
      return false;
    return llvm::any_of(Unit.typePartsNamed(Word), [&](const Decl *Part) {
      // A class's members are judged one by one.
      const auto *Class = dyn_cast<CXXRecordDecl>(Part);
      return !Others.isCompiledWith(Part->getLocation(), Use) ||
             (Class ? textVaries(Class->getLocation(),
                                 Class->getBraceRange().getBegin())
                    : textVaries(Part->getBeginLoc(), Part->getEndLoc()));
    });
  }

  /// Of the tokens from one to the other.
  bool textVaries(SourceLocation First, SourceLocation Last) {
    if (First.isInvalid() || Last.isInvalid() ||
        Unit.Sources.isInSystemHeader(First))
      return false;
    const SourceFile &File = Unit.fileOf(First);
    return llvm::any_of(
        File.tokensIn(Unit.offsetOf(First), Unit.offsetOf(Last) + 1),
        [&](const RawToken &Token) {
          StringRef Word = wordOf(Token, File);
          return !Token.Directive.empty() ||
                 (isName(Word) &&
                  (Others.varies(Word, First) || wordVaries(Word)));
        });
  }

  bool typeVaries(QualType Type) {
    std::string Text = Type.getAsString();
    SmallVector<StringRef> Names;
    llvm::SplitString(Text, Names, " :<>,*&()[]");
    return llvm::any_of(Names, [&](StringRef W) { return wordVaries(W); });
  }

  bool declarationVaries(const DeclaratorDecl &Value) {
    return typeVaries(Value.getType()) ||
           !Others.isCompiledWith(Value.getLocation(), Use) ||
           textVaries(Value.getTypeSpecStartLoc(), Value.getTypeSpecStartLoc());
  }

  bool valueVaries(const Expr *Value) {
    const Expr *Core = Value ? Value->IgnoreParenImpCasts() : nullptr;
    if (!Core || typeVaries(Core->getType()))
      return Core;
    if (const auto *Unary = dyn_cast<UnaryOperator>(Core))
      return valueVaries(Unary->getSubExpr());
    if (const auto *Element = dyn_cast<ArraySubscriptExpr>(Core))
      return valueVaries(Element->getBase());
    const auto *Declared =
        dyn_cast_or_null<DeclaratorDecl>(Core->getReferencedDeclOfCallee());
    return Declared && declarationVaries(*Declared);
  }

  bool nameVaries(const DeclRefExpr &Name) {
    return wordVaries(Name.getNameInfo().getAsString()) ||
           ((Name.hasQualifier() || Name.hasExplicitTemplateArgs()) &&
            textVaries(Name.getBeginLoc(), Name.getEndLoc()));
  }

private:
  SourceLocation Use;
  UnitView &Unit;
  Alternatives &Others;
  llvm::StringSet<> Seen;
};

/// A macro may make it virtual, or one of its parameters a reference.
bool signatureVaries(const FunctionDecl &Callee, UnitView &Unit) {
  const FunctionDecl &First = *Callee.getFirstDecl();
  SourceLocation Name = Unit.Sources.getFileLoc(First.getLocation());
  FunctionTypeLoc Head = First.getFunctionTypeLoc();
  if (!Unit.Context.getLangOpts().CPlusPlus || !Head || First.isImplicit() ||
      Head.getRParenLoc().isInvalid() || Unit.Sources.isInSystemHeader(Name))
    return false;
  const SourceFile &File = Unit.fileOf(Name);
  unsigned Begin = Unit.offsetOf(First.getBeginLoc());
  // A macro that is empty here is no part of the declaration.
  for (const RawToken *Before; (Before = File.codeBefore(Begin)) &&
                               Before->Kind == tok::raw_identifier;)
    Begin = Before->Begin;
  Words Text = codeIn(File, Begin, Unit.offsetOf(Head.getRParenLoc()) + 1);
  Alternatives &Others = Unit.alternatives();
  if (llvm::none_of(Text, [&](StringRef Word) {
        return isName(Word) && Others.varies(Word, Name);
      }))
    return false;
  std::optional<Words> All = Others.expand(Text);
  return !All || llvm::count(*All, "virtual") > llvm::count(Text, "virtual") ||
         llvm::count(*All, "&") > llvm::count(Text, "&");
}

bool calleeVaries(const Stmt &Part, const CallView &Call, UnitView &Unit) {
  TypeReader Types(Part.getBeginLoc(), Unit);
  bool Chosen = Call.Callee->isTemplateInstantiation();
  if (const auto *Construct = dyn_cast<CXXConstructExpr>(&Part)) {
    const SourceFile &File = Unit.fileOf(Part.getBeginLoc());
    const RawToken *Type = File.codeBefore(Unit.offsetOf(Part.getBeginLoc()));
    if (Types.typeVaries(Construct->getType()) ||
        (Type && Type->Kind == tok::raw_identifier &&
         Unit.alternatives().varies(wordOf(*Type, File), Part.getBeginLoc())))
      return true;
    Chosen |= Construct->hadMultipleCandidates();
  } else {
    const Expr *Callee = cast<CallExpr>(Part).getCallee()->IgnoreImpCasts();
    while (const auto *Group = dyn_cast<ParenExpr>(Callee))
      Callee = Group->getSubExpr()->IgnoreImpCasts();
    const auto *Name = dyn_cast<DeclRefExpr>(Callee);
    const auto *Method = dyn_cast<MemberExpr>(Callee);
    // What is neither may be a _Generic.
    if (Method ? Types.valueVaries(Method->getBase())
               : !Name || Types.nameVaries(*Name))
      return true;
    Chosen |= Method ? Method->hadMultipleCandidates()
                     : Name->hadMultipleCandidates() ||
                           isa<CXXOperatorCallExpr>(Part);
  }
  return Chosen && llvm::any_of(Call.Arguments, [&](const Expr *Each) {
           return Types.valueVaries(Each);
         });
}

} // namespace

bool typeVaries(const DeclaratorDecl &Value, SourceLocation Use,
                UnitView &Unit) {
  return TypeReader(Use, Unit).declarationVaries(Value);
}

bool endVaries(const CXXRecordDecl &Class, UnitView &Unit) {
  return !Unit.alternatives()
              .hiddenFunctions("~" + Class.getNameAsString())
              .empty();
}

std::optional<CallView> sureViewOf(const Stmt &Call, UnitView &Unit) {
  std::optional<CallView> View = Unit.viewOf(Call);
  if (View && View->Callee && View->From == facts::Origin::Program &&
      !Unit.Sources.isInSystemHeader(Call.getBeginLoc()) &&
      (calleeVaries(Call, *View, Unit) || signatureVaries(*View->Callee, Unit)))
    return CallView{.Arguments = View->Arguments};
  return View;
}

} // namespace mpilint::rewriter
