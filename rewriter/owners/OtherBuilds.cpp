#include "rewriter/owners/OtherBuilds.h"

#include "rewriter/owners/Owner.h"
#include "rewriter/unseen/HiddenCode.h"
#include "rewriter/unseen/Variations.h"

#include "clang/AST/DeclTemplate.h"

using namespace clang;

namespace mpilint::rewriter {
namespace {

/// Turns `halo->row` into `row`, which can then be judged as a variable is.
Words withoutObjects(WordSpan Text) {
  Words Plain;
  for (StringRef Word : Text)
    if ((Word == "." || Word == "->" || Word == "::") && !Plain.empty() &&
        isName(Plain.back()))
      Plain.pop_back();
    else if (Word != "." && Word != "->")
      Plain.push_back(Word);
  return Plain;
}

void readHidden(WordSpan Written, Inventory &Into, UnitView &Unit) {
  Words Text = withoutObjects(Written);
  for (auto [Index, Word] : llvm::enumerate(Text)) {
    if (!isName(Word))
      continue;
    if (wordAt(Text, Index + 1) != "(") {
      if (!Into.HiddenWrites.contains(Word) &&
          writeIn(Text, Word, Unit) != HiddenWrite::None)
        Into.HiddenWrites.insert(Word);
    } else if (Into.HiddenCalls.insert(Word).second) {
      for (const Definition &Callee : Unit.alternatives().hiddenFunctions(Word))
        readHidden(Callee.Body, Into, Unit);
    }
  }
  for (const auto &[Key, Notes] : Into.Owners)
    if (Spelt Name{plainNameOf(Key)}; mentions(Text, Name)) {
      Usage &Used = Into.Usages[Key];
      Used.Hidden = true;
      noteHiddenFate(Text, Name, /*Depth=*/0, Used.Value, Unit);
    }
}

Interlude interludeOf(const HiddenPart &Code, UnitView &Unit) {
  Interlude Result{Code.Where.From};
  for (SmallVector<WordSpan> Pending = {Code.Text}; !Pending.empty();)
    for (StringRef Word : Pending.pop_back_val())
      if (isName(Word) && Result.Words.insert(Word).second)
        for (const Definition &Each : Unit.alternatives().hiddenFunctions(Word))
          Pending.push_back(Each.Body);
  Activity Runs;
  noteHiddenActivity(Code.Text, *Code.In, Runs, Unit);
  Result.CallsUnseen = Runs.Own != Risk::None;
  Result.Jumps = hasJump(Code.Text);
  return Result;
}

/// Adds code that was compiled, and that this build never runs.
void addDeadCode(const Stmt *Code, Interlude &To, UnitView &Unit) {
  forEachWithin(Code, [&](const Stmt &Part) {
    std::optional<CallView> Call = Unit.viewOf(Part);
    To.Jumps |= isJump(Part);
    To.CallsUnseen |= Call && Call->isUnknown();
    const NamedDecl *Named = Call ? Call->Callee : nullptr;
    if (isa<MemberExpr, DeclRefExpr>(Part))
      Named = ownerOf(cast<Expr>(&Part)).Declared;
    if (Named)
      To.Words.insert(Named->getIdentifier()
                          ? Named->getName()
                          : plainNameOf(keyOf(*Named, Unit)));
    if (isa<CXXDeleteExpr>(Part))
      To.Words.insert("delete");
  });
}

/// The test that decides what of the statement runs, if another build may give
/// that constant another value.
const Expr *switchOf(const Stmt &Part, UnitView &Unit) {
  SmallVector<const Expr *, 2> Tests;
  if (const auto *If = dyn_cast<IfStmt>(&Part))
    Tests = {If->getCond()};
  else if (const auto *Choice = dyn_cast<AbstractConditionalOperator>(&Part))
    Tests = {Choice->getCond()};
  else if (const auto *Switch = dyn_cast<SwitchStmt>(&Part))
    Tests = {Switch->getCond()};
  else if (const auto *While = dyn_cast<WhileStmt>(&Part))
    Tests = {While->getCond()};
  else if (const auto *Logic = dyn_cast<BinaryOperator>(&Part);
           Logic && Logic->isLogicalOp())
    Tests = {Logic};
  while (!Tests.empty()) {
    const Expr *Test = Tests.pop_back_val();
    bool Holds = false;
    if (const auto *Logic = dyn_cast_or_null<BinaryOperator>(
            Test ? Test->IgnoreParenImpCasts() : nullptr);
        Logic && Logic->isLogicalOp() && !isa<Expr>(Part))
      Tests.append({Logic->getLHS(), Logic->getRHS()});
    else if (Logic && Logic == &Part)
      Tests.push_back(Logic->getLHS());
    else if (Test && Test->EvaluateAsBooleanCondition(Holds, Unit.Context) &&
             !Unit.alternatives().isFixed(*Test))
      return Test;
  }
  return nullptr;
}

/// The facts lack what a constant rules out, and what follows a jump.
void readDeadCode(const Stmt &Body, const Variations &Varied, Inventory &Into,
                  std::vector<Interlude> &To, UnitView &Unit) {
  forEachWithin(&Body, [&](const Stmt &Part) {
    if (const Expr *Test = switchOf(Part, Unit)) {
      Into.Switched.push_back(spanOf(Part, Unit));
      const auto *If = dyn_cast<IfStmt>(&Part);
      bool Holds = false;
      bool Plain = If && If->getCond() == Test &&
                   Test->EvaluateAsBooleanCondition(Holds, Unit.Context);
      addDeadCode(!Plain  ? &Part
                  : Holds ? If->getElse()
                          : If->getThen(),
                  To.emplace_back(Interlude{Into.Switched.back().From}), Unit);
    }
    const auto *Block = dyn_cast<CompoundStmt>(&Part);
    if (!Block || Varied.Compiled.empty())
      return;
    auto BranchOf = [&](const Stmt *Each) {
      return Varied.branchAt(Unit.offsetOf(Each->getBeginLoc()));
    };
    const auto *Jump = llvm::find_if(Block->body(), [&](const Stmt *Each) {
      return isJump(*Each) && BranchOf(Each) != BranchOf(Block);
    });
    if (Jump == Block->body_end())
      return;
    To.push_back({spanOf(**Jump, Unit).From});
    while (++Jump != Block->body_end())
      addDeadCode(*Jump, To.back(), Unit);
  });
}

/// The offsets in each of the project's files that were compiled.
struct Compiled {
  void add(const Decl &Declared) {
    SourceLocation Where = Unit.Sources.getFileLoc(Declared.getLocation());
    if (Where.isValid() && Unit.Sources.isInSystemHeader(Where))
      return;
    if (Where.isValid() && !Declared.isImplicit()) {
      const Stmt *Body = Declared.getBody();
      FileID File = Unit.Sources.getFileID(Where);
      Ranges[File].emplace_back(Unit.offsetOf(Where), Unit.offsetOf(Where));
      if (Body && Body->getBeginLoc().isValid() &&
          Unit.fileOf(Body->getBeginLoc()).Id == File)
        Ranges[File].emplace_back(Unit.offsetOf(Body->getBeginLoc()),
                                  Unit.endOffsetOf(*Body));
    }
    if (const auto *Template = dyn_cast<TemplateDecl>(&Declared);
        Template && Template->getTemplatedDecl())
      add(*Template->getTemplatedDecl());
    if (const auto *Scope = dyn_cast<DeclContext>(&Declared);
        Scope && !Scope->isFunctionOrMethod())
      for (const Decl *Each : Scope->decls())
        add(*Each);
  }

  UnitView &Unit;
  std::map<FileID, std::vector<std::pair<unsigned, unsigned>>> Ranges;
};

} // namespace

void readOtherBuilds(const FunctionDecl &Function, Inventory &Into,
                     HiddenTexts &Hidden, UnitView &Unit) {
  Variations Varied = variationsIn(Function, Unit);
  const Stmt &Body = *Function.getBody();
  auto At = [&, File = Unit.fileOf(Body.getBeginLoc()).Id](unsigned Offset) {
    return Unit.Names.positionOf(Unit.Sources.getComposedLoc(File, Offset));
  };
  size_t First = Hidden.size();
  for (const HiddenText &Each : Varied.Hidden) {
    Into.Optional.push_back({At(Each.Begin), At(Each.End)});
    readHidden(Each.Text, Into, Unit);
    Hidden.push_back({&Function, Into.Optional.back(), Each.Text});
    if (llvm::any_of(Each.Text, [](StringRef Word) {
          const model::Call *Mpi = model::findCall(Word);
          return Mpi && endsMpi(*Mpi);
        }))
      Into.HiddenEnds.push_back({At(Each.Begin), spanOf(Body, Unit).To});
  }
  if (!Varied.Readable)
    Into.HiddenEnds.push_back(spanOf(Body, Unit));
  for (const Definition &Twin : Unit.alternatives().hiddenTwinsOf(Function)) {
    Into.Optional.push_back(spanOf(Body, Unit));
    readHidden(Twin.Body, Into, Unit);
    Hidden.push_back({&Function, Into.Optional.back(), Twin.Body});
  }
  std::vector<Interlude> Interludes;
  for (const HiddenPart &Each : llvm::drop_begin(Hidden, First))
    if (!Each.Text.empty()) {
      Interludes.push_back(interludeOf(Each, Unit));
      Into.Catches |= Interludes.back().Words.contains("catch");
    }
  readDeadCode(Body, Varied, Into, Interludes, Unit);
  if (!Interludes.empty())
    Into.Program.add(Unit.Names.positionOf(Function.getLocation()), Interludes);
  Into.Catches |=
      anyWithin(&Body, [](const Stmt &Part) { return isa<CXXTryStmt>(Part); });
}

void readHiddenDeclarations(HiddenTexts &Hidden, UnitView &Unit) {
  Compiled Seen{Unit};
  Seen.add(*Unit.Context.getTranslationUnitDecl());
  for (const auto &[Id, Ranges] : Seen.Ranges) {
    const SourceFile &File = Unit.fileOf(Unit.Sources.getLocForStartOfFile(Id));
    for (const Branch &Each : File.branches()) {
      if (llvm::any_of(Ranges, [&](auto Range) {
            return Range.first <= Each.End && Range.second >= Each.Begin;
          }))
        continue;
      Hidden.emplace_back().Text = codeIn(File, Each.Begin, Each.End);
    }
  }
}

} // namespace mpilint::rewriter
