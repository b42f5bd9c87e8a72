// The driver speaks of sources and paths in config's terms.

#ifndef MPILINT_DRIVER_COMMANDS_H
#define MPILINT_DRIVER_COMMANDS_H

#include "checkers/config/Commands.h"

namespace mpilint::driver {

using config::absolutePath;
using config::Language;
using config::languageOfFile;
using config::ModuleInterface;
using config::resolvePath;
using config::Source;
using config::Translation;

} // namespace mpilint::driver

#endif
