// Follows each mention of a handle's field, global or getter outwards, to what
// is done with it. Whatever is not known here lets the handle out of sight.

#ifndef MPILINT_REWRITER_OWNERS_USEREADER_H
#define MPILINT_REWRITER_OWNERS_USEREADER_H

#include "rewriter/owners/Owner.h"

namespace mpilint::rewriter {

class UseReader {
public:
  UseReader(const clang::FunctionDecl &Function, Inventory &Into,
            UnitView &Unit);
  void read();

private:
  /// What an expression has to do with the place that is followed.
  enum class Link : uint8_t { Named, Alias, Copy };

  struct Trail {
    facts::Symbol Key;
    /// How many times it must be dereferenced to give the handle.
    int Depth = 0;
    Link Is = Link::Named;
    /// It starts at a local variable whose value the owner then gets.
    bool Feeds = false;

    auto tied() const { return std::tie(Key, Depth, Is, Feeds); }
    bool operator<(const Trail &Other) const { return tied() < Other.tied(); }
  };

  OwnerNotes *notesOf(const clang::NamedDecl &Named);
  /// None for what is not followed.
  std::optional<int> depthOf(clang::QualType Type,
                             const OwnerNotes *Notes) const;
  void start(const clang::Stmt &Part);
  void climb(const clang::Expr &From, Trail Now);
  static bool givesPlace(const clang::Expr &Current, const Trail &Now);
  bool lose(const clang::Expr &Current, const Trail &Now);
  /// Home is a field, a global, or a function that returns it.
  void keepIn(const clang::ValueDecl *Home, const clang::Expr &Current,
              const Trail &Now);
  /// Says whether the trail goes on to the parent.
  bool step(const clang::Expr &Current, const clang::Stmt &Parent, Trail &Now);
  bool testForZero(const Trail &Now);
  bool rebind(const clang::Stmt &By, const Trail &Now);
  bool convert(clang::CastKind Kind, Trail &Now);
  bool callMethod(const clang::Expr &Current, const clang::MemberExpr &Method,
                  const Trail &Now);
  bool combine(const clang::Expr &Current, const clang::BinaryOperator &Binary,
               Trail &Now);
  void assign(const clang::Expr &Target, const clang::BinaryOperator &Sets,
              Trail &Now);
  void write(const Trail &Now, OwnerUse Own);
  bool follow(const clang::VarDecl &Local, const clang::Expr &Value, Trail Now);
  /// Whether a later statement of the same block gives the owner a constant.
  bool isResetAfter(const clang::Stmt &Frees, facts::Symbol Key) const;
  void applyEffects(const clang::Expr &Current, const CallView &Call,
                    const clang::Expr &Whole, link::Slot As, const Trail &Now);
  bool pass(const clang::Expr &Current, const CallView &Call,
            const clang::Expr &Whole, Trail &Now);
  void passToMpi(const clang::Expr &Current, const model::Call &Mpi,
                 size_t Index, int Depth, bool Writable, Usage &Used);

  // What the owner is given, in Values.cpp.
  bool movesBetweenObjects(const CallView &Call, const clang::Expr &Whole,
                           facts::Symbol Key);
  Setting &note(Setting::Kind Does, const clang::Stmt &At, OwnerUse Own);
  void give(const CallView &Call, const link::Effect &Made,
            const clang::Stmt &At, OwnerUse Own);
  void store(const clang::Expr &Stored, const clang::Stmt &At, OwnerUse Own);
  void storeResult(const CallView &Call, const clang::Expr &Value,
                   const clang::Stmt &At, OwnerUse Own);
  void storeLocal(const clang::VarDecl &Local, const clang::Expr &Value,
                  const clang::Stmt &At, OwnerUse Own);

  const clang::FunctionDecl &Function;
  Inventory &Into;
  UnitView &Unit;
  clang::ParentMap Parents;
  std::optional<FlowGraph> Flow;
  /// Then pointers are followed too, since one may be to a window's memory.
  bool HasWindow = false;
  llvm::DenseMap<const clang::ValueDecl *,
                 std::vector<const clang::DeclRefExpr *>>
      References;
  llvm::MapVector<const clang::Expr *, const clang::FieldDecl *> Initialized;
  llvm::DenseSet<const clang::Expr *> Captures;
  std::set<std::pair<const clang::VarDecl *, Trail>> Followed;
  /// The statements that give each owner a local variable's value.
  std::map<std::pair<const clang::VarDecl *, facts::Symbol>,
           std::set<const clang::Stmt *>>
      Fed;
  std::optional<Variations> Varied;
  /// What gives an owner another object's handle, and what is given a constant.
  std::vector<std::pair<facts::Symbol, const clang::Expr *>> Taken;
  std::vector<const clang::Expr *> Reset;
};

} // namespace mpilint::rewriter

#endif
