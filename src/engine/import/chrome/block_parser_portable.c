#define LAP_AVOID_VECTORS
#include "engine/import/chrome/block_parser.h"

lap_block_end lap_parse_block_portable(lap_block *block, const char *at) {
  return parse_block(block, at);
}
