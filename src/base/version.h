// The one home of the version. CMake reads it from here, and a test holds package.json to it.
#ifndef LAP_BASE_VERSION_H
#define LAP_BASE_VERSION_H

#define LAP_VERSION "0.1.0"

#endif
