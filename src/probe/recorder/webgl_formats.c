#include "probe/recorder/evidence.h"
#include "probe/recorder/webgl.h"

// The names of consecutive enums, from `first` on. Those that lap_texel_bytes cannot read have
// their `bits`.
static const struct {
  uint16_t first;
  uint8_t bits;
  const char *names;
} SIZED[] = {
    {0x8051, 0, "rgb8unorm"},
    {0x8056, 16, "rgba4unorm rgb5a1unorm"},
    {0x8058, 0, "rgba8unorm rgb10a2unorm - rgba16unorm"},
    {0x81A5, 0, "depth16unorm depth24plus"},
    {0x8229, 0,
     "r8unorm r16unorm rg8unorm rg16unorm r16float r32float rg16float rg32float r8sint r8uint "
     "r16sint r16uint r32sint r32uint rg8sint rg8uint rg16sint rg16uint rg32sint rg32uint"},
    {0x83F0, 0, "bc1 bc1 bc2 bc3"},
    {0x84F9, 0, "depth24plus-stencil8"},
    {0x8814, 0, "rgba32float rgb32float - - - - rgba16float rgb16float"},
    {0x88F0, 0, "depth24plus-stencil8"},
    {0x8C3A, 0,
     "rg11b10ufloat - - rgb9e5ufloat - - rgb8unorm-srgb rgb8unorm-srgb rgba8unorm-srgb "
     "rgba8unorm-srgb"},
    {0x8C4C, 0, "bc1 bc1 bc2 bc3"},
    {0x8CAC, 0, "depth32float depth32float-stencil8"},
    {0x8D48, 0, "stencil8"},
    {0x8D62, 16, "rgb565unorm"},
    {0x8D64, 0, "etc1"},
    {0x8D70, 0,
     "rgba32uint rgb32uint - - - - rgba16uint rgb16uint - - - - rgba8uint rgb8uint - - - - "
     "rgba32sint rgb32sint - - - - rgba16sint rgb16sint - - - - rgba8sint rgb8sint"},
    {0x8DBB, 0, "bc4 bc4 bc5 bc5"},
    {0x8E8C, 0, "bc7 bc7 bc6h bc6h"},
    {0x8F94, 0, "r8snorm rg8snorm rgb8snorm rgba8snorm"},
    {0x906F, 0, "rgb10a2uint"},
    {0x9270, 0,
     "eac-r11 eac-r11 eac-rg11 eac-rg11 etc2-rgb8 etc2-rgb8 etc2-rgb8a1 etc2-rgb8a1 "
     "etc2-rgba8 etc2-rgba8"},
    {0x93B0, 0,
     "astc-4x4 astc-5x4 astc-5x5 astc-6x5 astc-6x6 astc-8x5 astc-8x6 astc-8x8 astc-10x5 "
     "astc-10x6 astc-10x8 astc-10x10 astc-12x10 astc-12x12"},
};

typedef struct {
  uint16_t value;
  const char *text;
} word;

static const word CHANNELS[] = {{0x1903, "r"}, {0x1906, "r"},   {0x1907, "rgb"}, {0x1908, "rgba"},
                                {0x1909, "r"}, {0x190A, "rg"},  {0x8227, "rg"},  {0x8228, "rg"},
                                {0x8D94, "r"}, {0x8D98, "rgb"}, {0x8D99, "rgba"}};
static const word TYPES[] = {{0x1400, "8snorm"},  {0x1401, "8unorm"},  {0x1402, "16sint"},
                             {0x1403, "16uint"},  {0x1404, "32sint"},  {0x1405, "32uint"},
                             {0x1406, "32float"}, {0x140B, "16float"}, {0x8D61, "16float"}};
// A packed type stands for a sized format.
static const uint16_t PACKED_TYPES[][2] = {{0x8033, 0x8056}, {0x8034, 0x8057}, {0x8363, 0x8D62},
                                           {0x8368, 0x8059}, {0x8C3B, 0x8C3A}, {0x8C3E, 0x8C3D}};
enum { UNSIGNED_SHORT = 0x1403, DEPTH_COMPONENT = 0x1902, DEPTH_COMPONENT16 = 0x81A5 };
enum { FIRST_SRGB_ASTC = 0x93D0, SRGB_ASTC_OFFSET = 0x20 };

static const char *text_of(const word *words, size_t count, uint32_t value) {
  for (size_t i = 0; i < count; i++)
    if (words[i].value == value) return words[i].text;
  return NULL;
}

// Empty if there are fewer names.
static lap_str name_at(const char *names, uint32_t index) {
  for (; index && *names; names++) index -= *names == ' ';
  size_t size = 0;
  while (names[size] && names[size] != ' ') size++;
  return (lap_str){names, *names == '-' ? 0 : size};
}

// Appends the name, if the format is known. Returns its bits if the name does not tell them.
static unsigned put_format(lap_text *out, uint32_t format, uint32_t type) {
  // Unsized depth has 16 bits with UNSIGNED_SHORT, and else 24.
  if (format == DEPTH_COMPONENT) format = DEPTH_COMPONENT16 + (type != UNSIGNED_SHORT);
  const char *channels = text_of(CHANNELS, LAP_COUNT_OF(CHANNELS), format);
  const char *precision = text_of(TYPES, LAP_COUNT_OF(TYPES), type);
  if (channels && precision) {
    lap_text_printf(out, "%s%s", channels, precision);
    return 0;
  }
  for (size_t i = 0; channels && i < LAP_COUNT_OF(PACKED_TYPES); i++)
    if (PACKED_TYPES[i][0] == type) format = PACKED_TYPES[i][1];
  if (format >= FIRST_SRGB_ASTC) format -= SRGB_ASTC_OFFSET;
  for (size_t i = LAP_COUNT_OF(SIZED); i-- > 0;) {
    if (format < SIZED[i].first) continue;
    const lap_str name = name_at(SIZED[i].names, format - SIZED[i].first);
    lap_text_append(out, name);
    return name.size ? SIZED[i].bits : 0;
  }
  return 0;
}

void lap_gl_put_shape(lap_text *out, lap_gl_shape shape) {
  lap_text_printf(out, "%u×%u ", shape.width, shape.height);
  const size_t size = out->size;
  put_format(out, shape.format, shape.type);
  if (out->size == size) lap_text_put(out, "texture");
}

double lap_gl_texel_bytes(uint32_t format, uint32_t type) {
  lap_text name = {0};
  const unsigned bits = put_format(&name, format, type);
  const double bytes = bits ? bits / 8.0 : lap_texel_bytes(lap_text_view(&name));
  lap_text_free(&name);
  return bytes;
}
