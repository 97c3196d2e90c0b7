#include "capture/draws.h"

const char *const lap_pass_note_names[] = {
    "none",       "distorted",       "own_timestamps", "transient",    "unknown_target",
    "draw_limit", "unknown_feature", "shared_buffer",  "simultaneous", "own_queries"};

const char *const lap_pass_note_reasons[] = {
    "",
    "",
    "the program times it with its own queries",
    "it has a transient attachment, which cannot be stored",
    "it resolves or discards a texture that was made before gpulap came",
    "it sets maxDrawCount",
    "it uses a feature whose state gpulap cannot repeat",
    "it binds a storage resource that an indirect draw or a bundle also uses",
    "its draws are in a command buffer that may run several times at once",
    "it has timestamp or statistics queries of the program's inside it"};
