// A small allocator for the JavaScript build, where code size counts. Blocks are powers of two,
// and a freed one waits in the list of its size. That suits arrays that double and are reused.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 65536, LEAST_CLASS = 4, CLASS_COUNT = 29 };

typedef struct block {
  uint32_t size_class; // the block holds 2^size_class bytes after this header
  struct block *next_free;
} block;

extern char __heap_base; // NOLINT(bugprone-reserved-identifier): the linker's name
static char *heap_end = &__heap_base;
static block *free_blocks[CLASS_COUNT];

static block *take_from_heap(size_t size_bytes) {
  const size_t pages = __builtin_wasm_memory_size(0);
  const size_t needed_pages = ((uintptr_t)heap_end + size_bytes + PAGE_BYTES - 1) / PAGE_BYTES;
  // Growing copies all of memory in JavaScript, so it grows by half again.
  if (needed_pages > pages &&
      (needed_pages > (1U << 30) / PAGE_BYTES ||
       __builtin_wasm_memory_grow(0, needed_pages - pages + pages / 2) == SIZE_MAX))
    return NULL;
  block *taken = (block *)heap_end;
  heap_end += size_bytes;
  return taken;
}

void *malloc(size_t size) {
  uint32_t size_class = LEAST_CLASS;
  while (size_class < CLASS_COUNT && (1U << size_class) < size) size_class++;
  if (size_class == CLASS_COUNT) return NULL;
  block *taken = free_blocks[size_class];
  if (taken)
    free_blocks[size_class] = taken->next_free;
  else
    taken = take_from_heap(sizeof *taken + (1U << size_class));
  if (!taken) return NULL;
  taken->size_class = size_class;
  return taken + 1;
}

void free(void *memory) {
  if (!memory) return;
  block *freed = (block *)memory - 1;
  freed->next_free = free_blocks[freed->size_class];
  free_blocks[freed->size_class] = freed;
}

void *calloc(size_t count, size_t size) {
  void *memory = size && count > SIZE_MAX / size ? NULL : malloc(count * size + !size);
  return memory ? memset(memory, 0, count * size) : NULL;
}

void *realloc(void *memory, size_t size) {
  const size_t old_size = memory ? 1U << ((block *)memory - 1)->size_class : 0;
  if (memory && size <= old_size) return memory;
  void *grown = malloc(size);
  if (grown && memory) {
    memcpy(grown, memory, old_size);
    free(memory);
  }
  return grown;
}
