// WebGL's formats, and the names that engines leave in shaders and in the browser's log.
#include "capture/program_errors.h"
#include "probe/recorder/webgl.h"
#include "support/testing.h"

enum { UNSIGNED_BYTE = 0x1401, FLOAT = 0x1406, RGB = 0x1907, RGBA = 0x1908 };

TEST(formats_have_their_names_and_sizes) {
  static const struct {
    uint32_t format, type;
    const char *shape;
    int bits;
  } CASES[] = {
      {RGBA, UNSIGNED_BYTE, "4×2 rgba8unorm", 32},
      {RGB, FLOAT, "4×2 rgb32float", 96},
      {RGBA, 0x8D61, "4×2 rgba16float", 64},            // HALF_FLOAT_OES
      {RGB, 0x8363, "4×2 rgb565unorm", 16},             // UNSIGNED_SHORT_5_6_5
      {0x1902, 0x1403, "4×2 depth16unorm", 16},         // DEPTH_COMPONENT, UNSIGNED_SHORT
      {0x1902, 0x1405, "4×2 depth24plus", 32},          // and UNSIGNED_INT
      {0x84F9, 0x84FA, "4×2 depth24plus-stencil8", 32}, // DEPTH_STENCIL
      {0x881A, FLOAT, "4×2 rgba16float", 64},           // RGBA16F
      {0x823C, 0, "4×2 rg32uint", 64},                  // RG32UI
      {0x8C43, 0, "4×2 rgba8unorm-srgb", 32},           // SRGB8_ALPHA8
      {0x8C3A, 0, "4×2 rg11b10ufloat", 32},             // R11F_G11F_B10F
      {0x8D8E, 0, "4×2 rgba8sint", 32},                 // RGBA8I
      {0x83F3, 0, "4×2 bc3", 8},                        // COMPRESSED_RGBA_S3TC_DXT5_EXT
      {0x9274, 0, "4×2 etc2-rgb8", 4},                  // COMPRESSED_RGB8_ETC2
      {0x93D7, 0, "4×2 astc-8x8", 2},                   // COMPRESSED_SRGB8_ALPHA8_ASTC_8x8_KHR
      {0x8816, 0, "4×2 texture", 0},
      {0, 0, "4×2 texture", 0},
      {UINT32_MAX, UINT32_MAX, "4×2 texture", 0},
  };
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++) {
    lap_text shape = {0};
    lap_gl_put_shape(&shape, (lap_gl_shape){4, 2, CASES[i].format, CASES[i].type});
    assert_string_equal(lap_text_c_string(&shape), CASES[i].shape);
    assert_int_equal((int)(8 * lap_gl_texel_bytes(CASES[i].format, CASES[i].type)), CASES[i].bits);
    lap_text_free(&shape);
  }
}

TEST(shader_names_lose_what_engines_add) {
  static const char *const CASES[][3] = {
      {"zinc", "MeshStandardMaterial", "zinc"},
      {"", "MeshStandardMaterial", "MeshStandardMaterial"},
      {"", "ShaderMaterial", ""},
      {"fragment:kernelBlur", "", "kernelBlur"},
      {"vertex:[object Object]", "", ""},
      {"blur-fragment-12", "", "blur"},
      {"pixi-program-vertex", "", ""},
      {"cascade-2", "", "cascade-2"},
      {"7", "", "7"},
  };
  for (size_t i = 0; i < LAP_COUNT_OF(CASES); i++)
    assert_text_equal(lap_gl_shader_name(lap_str_of(CASES[i][0]), lap_str_of(CASES[i][1])),
                      CASES[i][2]);
}

TEST(the_browsers_log_gives_errors_and_not_advice) {
  lap_program_error_kind kind;
  lap_str line = LAP_STR("[.WebGL-0x2b5c00181500] GL_OUT_OF_MEMORY: glTexStorage2D");
  assert_true(lap_parse_webgl_error(&line, &kind));
  assert_text_equal(line, "GL_OUT_OF_MEMORY: glTexStorage2D");
  assert_int_equal(kind, LAP_ERROR_OUT_OF_MEMORY);
  line = LAP_STR("WebGL: INVALID_OPERATION: useProgram: program not valid");
  assert_true(lap_parse_webgl_error(&line, &kind));
  assert_int_equal(kind, LAP_ERROR_VALIDATION);
  line = LAP_STR("[.WebGL-0x1]GL Driver Message (Performance): GPU stall due to ReadPixels");
  assert_false(lap_parse_webgl_error(&line, &kind));
  line = LAP_STR("[.WebGL-");
  assert_false(lap_parse_webgl_error(&line, &kind));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(formats_have_their_names_and_sizes),
      cmocka_unit_test(shader_names_lose_what_engines_add),
      cmocka_unit_test(the_browsers_log_gives_errors_and_not_advice),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
