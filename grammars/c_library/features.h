#include "c_types.h"
