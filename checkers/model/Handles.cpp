#include "checkers/model/Handles.h"
