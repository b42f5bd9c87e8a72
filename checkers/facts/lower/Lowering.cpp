#include "checkers/facts/lower/Lowering.h"
