// Appends fields in the protobuf wire format.
#ifndef LAP_ENGINE_EXPORT_PROTOBUF_WRITER_H
#define LAP_ENGINE_EXPORT_PROTOBUF_WRITER_H

#include "base/text.h"

void lap_proto_put_number(lap_text *out, uint32_t field, uint64_t value);
void lap_proto_put_fixed(lap_text *out, uint32_t field, uint64_t bits);
void lap_proto_put_bytes(lap_text *out, uint32_t field, lap_str bytes);
// Starts a nested message, and returns what lap_proto_close needs to end it.
size_t lap_proto_open(lap_text *out, uint32_t field);
void lap_proto_close(lap_text *out, size_t start);

#endif
