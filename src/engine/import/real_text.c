#include "engine/import/real_text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void lap_put_real(lap_text *out, int64_t bits) {
  double number;
  char text[40];
  memcpy(&number, &bits, sizeof number);
  if (!isfinite(number)) number = 0;
  for (int digits = 15; snprintf(text, sizeof text, "%.*g", digits, number) > 0 && digits < 17 &&
                        strtod(text, NULL) != number;)
    digits++;
  char *comma = strchr(text, ','); // the locale's
  if (comma) *comma = '.';
  lap_text_put(out, text);
}
