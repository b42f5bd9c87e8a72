// What the functions of one unit share while they are lowered: names, layout,
// and the list of everything that they mention.

#ifndef MPILINT_FACTS_LOWER_UNITLOWERING_H
#define MPILINT_FACTS_LOWER_UNITLOWERING_H

#include "checkers/facts/Unit.h"
#include "checkers/facts/lower/Naming.h"

#include <deque>

namespace mpilint::facts {

class UnitLowering {
public:
  explicit UnitLowering(clang::ASTContext &Context)
      : Context(Context), Names(Context) {}

  Unit run();

  /// These return the symbol, and see that the unit describes the thing.
  Symbol mention(const clang::FunctionDecl &Callee);
  Symbol mention(const clang::VarDecl &Variable);
  Symbol mention(const clang::RecordDecl &Type);

  /// A flag that says whether a static local has its first value yet.
  Symbol guardOf(const clang::VarDecl &Variable);

  /// The record that a type is, points to, or is an array of.
  Symbol recordIn(clang::QualType Type);

  /// What a pointer to it points to, as a buffer. None for bytes, and for a
  /// type that no datatype is held against.
  Symbol bufferTypeOf(clang::QualType Pointee);

  /// In bytes, and 0 if it is not known.
  uint32_t sizeOf(clang::QualType Type) const;
  bool isStandard(const clang::Decl &Declaration) const;

  /// The project's own classes that a standard template is instantiated with.
  void findOwnClasses(const clang::Decl &Instance,
                      llvm::SetVector<const clang::CXXRecordDecl *> &Found);

  clang::ASTContext &Context;
  Naming Names;

private:
  void findRoots(const clang::Decl &Declaration);
  bool isInMainFile(const clang::Decl &Declaration) const;
  bool passesHandles(const clang::Stmt &Body);
  void declare(const clang::FunctionDecl &Callee);
  void collectAnnotations(const clang::FunctionDecl &Callee);
  void describe(const clang::RecordDecl &Type);
  Symbol mentionType(clang::QualType Item);
  bool listMembers(const clang::RecordDecl &Fields, uint32_t Offset,
                   std::vector<Type::Member> &Members);
  Function header(const clang::FunctionDecl &Definition);

  Unit Result;
  llvm::DenseSet<const clang::Decl *> Mentioned;
  llvm::DenseMap<const clang::FunctionDecl *, bool> TakesHandles;
  llvm::DenseMap<const clang::Type *, Symbol> TypeIds;
  std::deque<const clang::FunctionDecl *> PendingFunctions;
  std::deque<const clang::VarDecl *> PendingGlobals;
  std::vector<const clang::RecordDecl *> PendingRecords;
};

} // namespace mpilint::facts

#endif
