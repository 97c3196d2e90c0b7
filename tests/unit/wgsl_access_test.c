// What WGSL does with its bindings.
#include "probe/recorder/access.h"
#include "support/testing.h"

// As "group.binding access" for each, in the order of their declarations.
static void check(const char *code, const char *expected) {
  static const char *const ACCESSES[] = {"", "r", "w", "rw"};
  lap_binding_accesses accesses = {0};
  lap_text found = {0};
  assert_true(lap_wgsl_accesses(lap_str_of(code), LAP_STR("main"), &accesses));
  LAP_EACH (const lap_binding_access, each, accesses)
    lap_text_printf(&found, "%s%d.%d %s", found.size ? ", " : "", (int)each->group,
                    (int)each->binding, ACCESSES[each->access]);
  if (expected && !lap_str_is(lap_text_view(&found), expected))
    fail_msg("got '%s', expected '%s' for %s", lap_text_c_string(&found), expected, code);
  lap_text_free(&found);
  LAP_RELEASE(accesses);
}

TEST(a_read_write_buffer_gets_the_access_of_its_statements) {
  static const char *const CASES[][2] = {
      {"d[i] = 1;", "0.0 w"},
      {"d[e[0]].x.y=-1;", "0.0 w"},
      {"(d[i]) = 1;", "0.0 w"},
      {"if (i < arrayLength(&d)) { d[i] = 1; }", "0.0 w"},
      {"atomicStore(&d[0], 1);", "0.0 w"},
      {"let x = d[i];", "0.0 r"},
      {"if (d[i] == 1 || d[i] <= 2 || d[i] >= 3 || d[i] != 4) {}", "0.0 r"},
      {"x = d[i] << 2; x = d[i] - -1; x = y & d[i];", "0.0 r"},
      {"x = atomicLoad(&d[0]);", "0.0 r"},
      {"x = arrayLength(&d);", "0.0 r"},
      {"d[i] += 1;", "0.0 rw"},
      {"d[i]++;", "0.0 rw"},
      {"d[i] >>= 1;", "0.0 rw"},
      {"d[i] = d[i + 1];", "0.0 rw"},
      {"d[d[0]] = 1;", "0.0 rw"},
      {"atomicAdd(&d[0], 1);", "0.0 rw"},
      {"let p = &d[i]; *p = 1;", "0.0 rw"},
      {"", ""},
      {"// d[0] = 1;\n /* d /* d */ d */ s.d = 1;", ""},
      {"var d = 1; d = 2;", ""},
      {"let d = d[0]; x = d;", "0.0 r"},
      {"{ var d = 1; d = 2; } x = d[0];", "0.0 r"},
  };
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++) {
    lap_text code = {0};
    lap_text_printf(&code,
                    "@group(0) @binding(0) var<storage, read_write> d: array<u32>; @compute "
                    "@workgroup_size(1) fn main(@builtin(global_invocation_id) i: vec3u) { %s }",
                    CASES[i][0]);
    check(code.data, CASES[i][1]);
    lap_text_free(&code);
  }
}

#define MODULE                                                                                     \
  "const FRAME: u32 = 2u; struct S { out: f32 }"                                                   \
  "@binding(11u) @group(FRAME) var<uniform> write: S;"                                             \
  "@group(0) @binding(1) var image: texture_storage_2d<rgba8unorm, write>;"                        \
  "@group(0) @binding(2) var both: texture_storage_2d<r32float, read_write>;"                      \
  "@group(0) @binding(3) var<storage, read_write> out: array<f32>;"                                \
  "var<private> local: f32;"                                                                       \
  "fn main() { paint(); shadowed(1); local = 1; }"                                                 \
  "fn paint() { textureStore(image, textureDimensions(both), vec4f(write.out)); "                  \
  "textureStore(both, at, v); paint(); }"                                                          \
  "fn shadowed(out: f32) -> f32 { return out; }"                                                   \
  "fn other() { out[0] = 1; }"

TEST(only_what_the_entry_point_can_reach_counts) {
  check(MODULE, "2.11 r, 0.1 w, 0.2 w");
}

TEST(binding_numbers_are_constant_expressions) {
  static const char *const CASES[][2] = {{"0x1F", "31"},
                                         {"0XaU", "-1"},
                                         {"3u", "3"},
                                         {"B + 1", "3"},
                                         {"LATER", "7"},
                                         {"LATER - B * 2 - 1,", "2"},
                                         {"(LATER - B) * 2", "10"},
                                         {"1 << (B + 1)", "8"},
                                         {"LATER >> 1u", "3"},
                                         {"LATER % 4", "3"},
                                         {"LATER / B", "3"},
                                         {"u32(-B + 5)", "3"},
                                         {"max(B, min(LATER, 5))", "5"},
                                         {"(LATER & 5) | 8", "13"},
                                         {"/* 1 */ 2", "2"},
                                         {"LOOP", "-1"},
                                         {"MISSING", "-1"},
                                         {"1 / 0", "-1"},
                                         {"vec2(1, 2).y", "-1"},
                                         {"u32(1.5)", "-1"},
                                         {"99999999999", "-1"}};
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++) {
    lap_text code = {0}, expected = {0};
    lap_text_printf(
        &code,
        "const B: u32 = 2; @group(B - 1) @binding(%s) var<storage> d: u32; fn main() { x = d; }"
        "const LATER = B * 3 + 0x1; const LOOP = LOOP + LOOP;",
        CASES[i][0]);
    lap_text_printf(&expected, "1.%s r", CASES[i][1]);
    check(code.data, expected.data);
    lap_text_free(&code);
    lap_text_free(&expected);
  }
}

TEST(the_layout_decides_only_where_the_shader_does_not_tell) {
  lap_binding_accesses shaders = {0};
  const unsigned storage = LAP_BINDING_HAS_LAYOUT | LAP_BINDING_IS_STORAGE_BUFFER;
  assert_true(lap_wgsl_accesses(
      LAP_STR(
          "@group(0) @binding(0) var<storage, read_write> a: u32;"
          "@group(1) @binding(vec2(0).x) var<storage, read_write> b: u32; fn main() { b = a; }"),
      LAP_STR("main"), &shaders));
  assert_int_equal(lap_bound_resource_access(&shaders, 0, 0, storage), LAP_ACCESS_READ);
  assert_int_equal(lap_bound_resource_access(&shaders, 0, 1, storage), 0);
  assert_int_equal(lap_bound_resource_access(&shaders, 1, 0, storage),
                   LAP_ACCESS_WRITE | LAP_ACCESS_ASSUMED);

  shaders.count = 0;
  assert_true(lap_wgsl_accesses(LAP_STR(""), LAP_STR("main"), &shaders));
  assert_int_equal(lap_bound_resource_access(&shaders, 0, 0, storage),
                   LAP_ACCESS_READ_WRITE | LAP_ACCESS_ASSUMED);
  assert_int_equal(lap_bound_resource_access(&shaders, 0, 0, 0),
                   LAP_ACCESS_READ | LAP_ACCESS_ASSUMED);
  LAP_RELEASE(shaders);
}

TEST(text_cut_or_damaged_anywhere_is_safe) {
  static const char MARKS[] = "{}()[];@&=:\0";
  for (size_t at = 0; at < strlen(MODULE); at++) {
    for (size_t mark = 0; mark < sizeof MARKS - 1; mark++) {
      char code[] = MODULE;
      code[at] = MARKS[mark];
      check(code, NULL);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_read_write_buffer_gets_the_access_of_its_statements),
      cmocka_unit_test(only_what_the_entry_point_can_reach_counts),
      cmocka_unit_test(binding_numbers_are_constant_expressions),
      cmocka_unit_test(the_layout_decides_only_where_the_shader_does_not_tell),
      cmocka_unit_test(text_cut_or_damaged_anywhere_is_safe),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
