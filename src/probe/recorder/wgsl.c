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

lap_str lap_wgsl_first_output(lap_str code) {
  lap_str before[2] = {LAP_STR(""), LAP_STR("")}; // the latest token first
  for (lap_str token; (token = lap_wgsl_next_token(&code)).size;) {
    // These are the ends of `var<storage, read_write> name` and `var name: texture_storage_2d`.
    if (lap_str_is(before[1], "read_write") && lap_str_is(before[0], ">") &&
        (token.data[0] | 0x20) >= 'a')
      return token;
    if (lap_str_starts_with(token, "texture_storage_") && lap_str_is(before[0], ":"))
      return before[1];
    before[1] = before[0];
    before[0] = token;
  }
  return LAP_STR("");
}
