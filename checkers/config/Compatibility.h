// The parts of Clang's driver and front end that differ between LLVM versions.
// The analyzer's are in checkers/path/Compatibility.h.

#ifndef MPILINT_CONFIG_COMPATIBILITY_H
#define MPILINT_CONFIG_COMPATIBILITY_H

#include "clang/Frontend/CompilerInstance.h"

#if LLVM_VERSION_MAJOR >= 22
#include "clang/Driver/CreateInvocationFromArgs.h"
#include "clang/Options/Options.h"
#else
#include "clang/Driver/Options.h"
#include "clang/Frontend/Utils.h"
#endif

namespace mpilint::config {

#if LLVM_VERSION_MAJOR >= 22

namespace flags = clang::options;
using clang::getDriverOptTable;
using llvm::sys::path::make_absolute;

/// Owns diagnostic options, and gives them as Clang's constructors take them.
class DiagnosticStyle {
public:
  clang::DiagnosticOptions *operator->() { return &Options; }
  clang::DiagnosticOptions &get() { return Options; }

private:
  clang::DiagnosticOptions Options;
};

#else

namespace flags = clang::driver::options;
using clang::driver::getDriverOptTable;
using llvm::sys::fs::make_absolute;

struct DiagnosticStyle : llvm::IntrusiveRefCntPtr<clang::DiagnosticOptions> {
  DiagnosticStyle() : IntrusiveRefCntPtr(new clang::DiagnosticOptions) {}
};

#endif

inline std::unique_ptr<clang::CompilerInstance>
makeCompiler(std::shared_ptr<clang::CompilerInvocation> Invocation,
             llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Files,
             clang::DiagnosticConsumer &Log) {
#if LLVM_VERSION_MAJOR >= 22
  auto Compiler = std::make_unique<clang::CompilerInstance>(Invocation);
  Compiler->setVirtualFileSystem(Files);
  Compiler->createDiagnostics(&Log, /*ShouldOwnClient=*/false);
  Compiler->createFileManager();
#else
  auto Compiler = std::make_unique<clang::CompilerInstance>();
  Compiler->setInvocation(Invocation);
  Compiler->createDiagnostics(&Log, /*ShouldOwnClient=*/false);
  Compiler->createFileManager(Files);
#endif
  return Compiler;
}

} // namespace mpilint::config

#endif
