#include "engine/import/protobuf.h"

bool lap_proto_list_next(lap_proto_list *list) {
  while (!(list->wire == LAP_WIRE_VARINT ? lap_proto_varint(&list->packed, &list->value)
                                         : lap_proto_fixed(&list->packed, 8, &list->value))) {
    do {
      if (!lap_proto_next(&list->fields)) return false;
    } while (list->fields.number != list->number);
    list->packed = lap_proto_of(list->fields.bytes);
    list->value = list->fields.value;
    if (list->fields.wire != LAP_WIRE_BYTES) break;
  }
  return true;
}
