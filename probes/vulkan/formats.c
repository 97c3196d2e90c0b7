// Image formats under WebGPU's names, so that a pass has the same name whichever probe saw it.
#include "vulkan/replay.h"

typedef struct {
  VkFormat format;
  const char *name;
} named_format;

static const named_format TARGETS[] = {{VK_FORMAT_R8_UNORM, "r8unorm"},
                                       {VK_FORMAT_R8_UINT, "r8uint"},
                                       {VK_FORMAT_R8G8_UNORM, "rg8unorm"},
                                       {VK_FORMAT_R8G8B8A8_UNORM, "rgba8unorm"},
                                       {VK_FORMAT_R8G8B8A8_SRGB, "rgba8unorm-srgb"},
                                       {VK_FORMAT_B8G8R8A8_UNORM, "bgra8unorm"},
                                       {VK_FORMAT_B8G8R8A8_SRGB, "bgra8unorm-srgb"},
                                       {VK_FORMAT_A2B10G10R10_UNORM_PACK32, "rgb10a2unorm"},
                                       {VK_FORMAT_B10G11R11_UFLOAT_PACK32, "rg11b10ufloat"},
                                       {VK_FORMAT_R16_SFLOAT, "r16float"},
                                       {VK_FORMAT_R16G16_SFLOAT, "rg16float"},
                                       {VK_FORMAT_R16G16B16A16_SFLOAT, "rgba16float"},
                                       {VK_FORMAT_R16G16B16A16_UINT, "rgba16uint"},
                                       {VK_FORMAT_R32_UINT, "r32uint"},
                                       {VK_FORMAT_R32_SFLOAT, "r32float"},
                                       {VK_FORMAT_R32G32_SFLOAT, "rg32float"},
                                       {VK_FORMAT_R32G32B32A32_SFLOAT, "rgba32float"},
                                       {VK_FORMAT_D16_UNORM, "depth16unorm"},
                                       {VK_FORMAT_X8_D24_UNORM_PACK32, "depth24plus"},
                                       {VK_FORMAT_D24_UNORM_S8_UINT, "depth24plus-stencil8"},
                                       {VK_FORMAT_D32_SFLOAT, "depth32float"},
                                       {VK_FORMAT_D32_SFLOAT_S8_UINT, "depth32float-stencil8"}};

// Runs of formats of one size, each with the last format of the run.
// clang-format off
static const named_format RUNS[] = {
    {1, "r8"}, {8, "rg8"}, {15, "r8"}, {22, "rg8"}, {36, "rgb8"}, {69, "rgba8"}, {76, "r16"},
    {83, "rg16"}, {90, "rgb16"}, {97, "rgba16"}, {100, "r32"}, {103, "rg32"}, {106, "rgb32"},
    {109, "rgba32"}, {112, "r64"}, {115, "rg64"}, {118, "rgb64"}, {121, "rgba64"}, {126, "r32"},
    {127, "stencil8"}, {130, "r32"}, {134, "bc1"}, {138, "bc2"}, {140, "bc4"}, {146, "bc5"},
    {150, "etc2-rgb8"}, {152, "etc2-rgba8"}, {154, "eac-r11"}, {156, "eac-rg11"}, {158, "astc-4x4"},
    {160, "astc-5x4"}, {162, "astc-5x5"}, {164, "astc-6x5"}, {166, "astc-6x6"}, {168, "astc-8x5"},
    {170, "astc-8x6"}, {172, "astc-8x8"}, {174, "astc-10x5"}, {176, "astc-10x6"}, {178, "astc-10x8"},
    {180, "astc-10x10"}, {182, "astc-12x10"}, {184, "astc-12x12"}};
// clang-format on

lap_str lap_vk_format_name(VkFormat format, bool *is_exact) {
  *is_exact = true;
  for (size_t i = 0; i < LAP_COUNT_OF(TARGETS); i++)
    if (format == TARGETS[i].format) return lap_str_of(TARGETS[i].name);
  *is_exact = false;
  for (size_t i = 0; i < LAP_COUNT_OF(RUNS); i++)
    if (format <= RUNS[i].format) return lap_str_of(RUNS[i].name);
  return LAP_STR("rgba8");
}
