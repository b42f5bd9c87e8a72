// What Clang's front end is asked to do with a file, and what it may skip.

#ifndef MPILINT_DRIVER_PARSEACTIONS_H
#define MPILINT_DRIVER_PARSEACTIONS_H

#include "driver/Parse.h"

#include "clang/Frontend/FrontendActions.h"

namespace mpilint::driver {

/// Calls Read if the file compiles.
class ReadAction : public clang::ASTFrontendAction {
public:
  explicit ReadAction(AstReader Read) : Read(Read) {}

private:
  std::unique_ptr<clang::ASTConsumer>
  CreateASTConsumer(clang::CompilerInstance &Compiler,
                    llvm::StringRef) override;

  AstReader Read;
};

/// Skips the same bodies as a ReadAction.
class PrecompileAction : public clang::GeneratePCHAction {
  std::unique_ptr<clang::ASTConsumer>
  CreateASTConsumer(clang::CompilerInstance &Compiler,
                    llvm::StringRef File) override;
};

/// Only preprocesses.
class ScanAction : public clang::PreprocessOnlyAction {
public:
  std::vector<LibraryFile> Files;

private:
  void ExecuteAction() override;
};

} // namespace mpilint::driver

#endif
