// On x86-64 the build compiles this file for AVX2, BMI2 and AES.
#include "engine/import/chrome/block_parser.h"

lap_block_end lap_parse_block_vector(lap_block *block, const char *at) {
  return parse_block(block, at);
}
