// The parts of the analyzer's interface that differ between LLVM versions.

#ifndef MPILINT_PATH_COMPATIBILITY_H
#define MPILINT_PATH_COMPATIBILITY_H

#include "clang/Frontend/CompilerInstance.h"
#include "clang/StaticAnalyzer/Core/Checker.h"
#include "clang/StaticAnalyzer/Core/PathSensitive/CallEvent.h"
#include "clang/StaticAnalyzer/Core/PathSensitive/CheckerContext.h"

namespace mpilint::path {

// The checkers are written in the analyzer's own vocabulary.
using namespace clang;
using namespace clang::ento;

#if LLVM_VERSION_MAJOR >= 21

/// What the analyzer wants to know of the place where a symbol is made.
using SymbolPlace = ConstCFGElementRef;

inline SymbolPlace placeIn(const LocationContext *Frame) {
  const CFG &Graph = *Frame->getCFG();
  return {*llvm::find_if(Graph, [](CFGBlock *B) { return !B->empty(); }), 0};
}

inline DefinedOrUnknownSVal conjure(SValBuilder &Values, QualType Type,
                                    const LocationContext *Frame, unsigned Id) {
  return Values.conjureSymbolVal(placeIn(Frame), Frame, Type, Id);
}

inline const MemSpaceRegion *spaceOf(const MemRegion *Region) {
  return Region->getRawMemorySpace();
}

/// The parameters that checkBind takes after the statement.
#define MPILINT_BIND_EXTRAS bool,

inline std::unique_ptr<CompilerInstance>
makeCompiler(std::shared_ptr<CompilerInvocation> Invocation) {
  return std::make_unique<CompilerInstance>(std::move(Invocation));
}

#else

using SymbolPlace = const Expr *;

inline SymbolPlace placeIn(const LocationContext *) { return nullptr; }

inline DefinedOrUnknownSVal conjure(SValBuilder &Values, QualType Type,
                                    const LocationContext *Frame, unsigned Id) {
  return Values.conjureSymbolVal(placeIn(Frame), Frame, Type, Id);
}

inline const MemSpaceRegion *spaceOf(const MemRegion *Region) {
  return Region->getMemorySpace();
}

#define MPILINT_BIND_EXTRAS

inline std::unique_ptr<CompilerInstance>
makeCompiler(std::shared_ptr<CompilerInvocation> Invocation) {
  auto Compiler = std::make_unique<CompilerInstance>();
  Compiler->setInvocation(std::move(Invocation));
  return Compiler;
}

#endif

} // namespace mpilint::path

#endif
