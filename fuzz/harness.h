// Memory for one call of a generated kernel: seeded contents, fenced by inaccessible pages, hashed afterwards.
#include <setjmp.h>
#include <stddef.h>

enum kind { INTEGER, FLOAT, DOUBLE };

void begin(unsigned seed);
void *buffer(size_t bytes, enum kind kind, int writable);
// Fills and hashes memory that the caller owns.
void *adopt(void *data, size_t bytes, enum kind kind);
// Read-only entries in [0, limit).
int *index_table(size_t count, int limit);
// Read-only pointers to the rows of `data`, shuffled; with `repeat`, two of them may be equal.
void *row_table(void *data, size_t rows, size_t row_bytes, int repeat);
// Failed bounds checks: each call adds its subscript to a hash, and `stop` then jumps to `stopped`.
extern jmp_buf stopped;
void complain(long subscript);
__attribute__((noreturn)) void stop(long subscript);
// Prints one line with a hash of each buffer, and frees them.
void finish(const char *label, int error, long limit);
