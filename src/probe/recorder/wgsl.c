#include "probe/recorder/wgsl.h"

#include "probe/recorder/wgsl_tokens.h"

lap_str lap_wgsl_entry_point(lap_str code, lap_shader_stage stage) {
  static const char *const attributes[] = {"vertex", "fragment", "compute"};
  bool is_of_stage = false;
  for (lap_str token; (token = lap_wgsl_next_token(&code)).size;) {
    if (lap_str_is(token, "@"))
      is_of_stage |= lap_str_is(lap_wgsl_next_token(&code), attributes[stage]);
    else if (is_of_stage && lap_str_is(token, "fn"))
      return lap_wgsl_next_token(&code);
  }
  return LAP_STR("");
}
