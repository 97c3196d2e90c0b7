#include <stdio.h>
#include <string.h>

typedef struct {
  char *out;
  size_t room;
  size_t size;
} output;

static void put(output *to, char c) {
  if (to->size + 1 < to->room) to->out[to->size] = c;
  to->size++;
}

// In doubles, since 64-bit division is long and slow in JavaScript. Exact below 2^53.
static void put_fixed(output *to, double value, int decimals) {
  char digits[32];
  int count = 0;
  if (value < 0) put(to, '-');
  value = __builtin_fabs(value);
  for (int i = 0; i < decimals; i++) value *= 10;
  value = __builtin_floor(value + 0.5);
  while ((value >= 1 || count <= decimals) && count < (int)sizeof digits) {
    const double rest = __builtin_floor(value / 10);
    digits[count++] = (char)('0' + (int)(value - rest * 10));
    value = rest;
  }
  while (count--) {
    put(to, digits[count]);
    if (count && count == decimals) put(to, '.');
  }
}

int vsnprintf(char *out, size_t size, const char *format, va_list arguments) {
  output to = {out, size, 0};
  for (; *format; format++) {
    if (*format != '%' || *++format == '%') {
      put(&to, *format);
      continue;
    }
    int precision = -1;
    if (*format == '.') {
      precision = format[1] == '*' ? va_arg(arguments, int) : format[1] - '0';
      format += 2;
    }
    if (*format == 's')
      for (const char *text = va_arg(arguments, const char *); precision != 0 && *text; precision--)
        put(&to, *text++);
    else if (*format == 'u')
      put_fixed(&to, va_arg(arguments, unsigned), 0);
    else
      put_fixed(&to, va_arg(arguments, double), precision);
  }
  if (size) out[to.size < size ? to.size : size - 1] = '\0';
  return (int)to.size;
}

int snprintf(char *out, size_t size, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf(out, size, format, arguments);
  va_end(arguments);
  return length;
}
