// One parsed unit: its functions, its files, and what its calls do.

#ifndef MPILINT_REWRITER_UNITVIEW_H
#define MPILINT_REWRITER_UNITVIEW_H

#include "checkers/facts/lower/Naming.h"
#include "checkers/link/Effects.h"
#include "checkers/model/CLibrary.h"
#include "rewriter/SourceFile.h"
#include "rewriter/WholeProgram.h"

#include "clang/Lex/Preprocessor.h"

namespace mpilint::rewriter {

class Alternatives;
class Conduct;

/// A call, or the call of a constructor or destructor.
struct CallView {
  /// Null for a call through a pointer.
  const clang::FunctionDecl *Callee = nullptr;
  /// Null for code that nothing is known about.
  const link::CallEffects *Effects = nullptr;
  facts::Origin From = facts::Origin::Program;
  /// As effects count them. A constructor's object is null.
  llvm::SmallVector<const clang::Expr *> Arguments;

  bool isUnknown() const { return !Effects && From == facts::Origin::Program; }
  /// The MPI call that it is or wraps.
  const model::Call *mpi() const { return Effects ? Effects->Wraps : nullptr; }
  llvm::ArrayRef<link::Effect> effects() const {
    if (!Effects)
      return {};
    return Effects->Effects;
  }
  const clang::Expr *argumentOf(const link::Effect &One) const;
  /// The request, window or file through which MPI goes on using the call's
  /// buffers after it returns.
  const link::Effect *pendingOn() const;
  /// What the model says, if it is the C library's own function.
  model::LibraryRole libraryRole() const;
  bool keepsNoPointer() const;
};

class UnitView {
public:
  UnitView(clang::ASTContext &Context, clang::Preprocessor &Macros,
           const link::Summaries &Callees, const WholeProgram &Program);
  ~UnitView();

  clang::ASTContext &Context;
  const clang::SourceManager &Sources;
  clang::Preprocessor &Macros;
  const link::Summaries &Callees;
  const WholeProgram &Program;
  facts::Naming Names;

  Alternatives &alternatives();
  Conduct &conduct() { return *Calls; }

  /// What a word means at file scope, or in the function.
  std::vector<const clang::NamedDecl *>
  lookUp(llvm::StringRef Word, const clang::FunctionDecl *In = nullptr) const;
  bool isKeyword(llvm::StringRef Word) const;

  /// Those outside system headers, with instantiations and lambdas.
  llvm::ArrayRef<const clang::FunctionDecl *> definitions();
  /// The variables with static storage outside system headers.
  llvm::ArrayRef<const clang::VarDecl *> globals();

  /// What can decide a type, outside system headers: aliases, classes and
  /// constants.
  llvm::ArrayRef<const clang::Decl *> typePartsNamed(llvm::StringRef Name);

  std::optional<CallView> viewOf(const clang::Stmt &Call);
  CallView viewOf(const clang::FunctionDecl &Callee);
  /// Evaluating it changes nothing: it calls only getters.
  bool onlyReads(const clang::Expr &Value);

  /// The file in which a place, or the macro that holds it, is written.
  const SourceFile &fileOf(clang::SourceLocation Where);
  unsigned offsetOf(clang::SourceLocation Where) const {
    return Sources.getFileOffset(Sources.getExpansionLoc(Where));
  }
  /// Just past the start of its last token, or of the macro's that holds it.
  unsigned endOffsetOf(const clang::Stmt &Part) const {
    return offsetOf(Sources.getExpansionRange(Part.getEndLoc()).getEnd()) + 1;
  }
  report::Location locationOf(clang::SourceLocation Where) {
    return Names.positionOf(Where).location();
  }
  /// On one line. Empty if it is part of a macro's body.
  std::string textOf(clang::SourceRange Range);

private:
  void collect();

  std::vector<const clang::FunctionDecl *> Definitions;
  std::vector<const clang::VarDecl *> Globals;
  llvm::StringMap<std::vector<const clang::Decl *>> TypeParts;
  bool Collected = false;
  std::map<clang::FileID, SourceFile> Files;
  std::unique_ptr<Alternatives> Others;
  std::unique_ptr<Conduct> Calls;
};

/// It finalizes MPI, or one session.
bool endsMpi(const model::Call &Mpi);

/// A return, goto, break, continue or throw.
bool isJump(const clang::Stmt &Part);

/// Visits a statement and all within it, parents first.
void forEachWithin(const clang::Stmt *Root,
                   llvm::function_ref<void(const clang::Stmt &)> Visit);

/// Whether the test holds for the statement or anything within it.
bool anyWithin(const clang::Stmt *Root,
               llvm::function_ref<bool(const clang::Stmt &)> Test);

} // namespace mpilint::rewriter

#endif
