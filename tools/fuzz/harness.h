// Memory for one call of a generated kernel: seeded contents, fenced by inaccessible pages, hashed afterwards.
// It includes nothing: system headers would take longer to compile than the driver.
typedef __SIZE_TYPE__ size_t;

enum kind { INTEGER, FLOAT, DOUBLE };

// "record" writes to the file `traps` which of invalid, division by zero and overflow no call raises.
// "trap" makes those fatal. Null does neither.
void start(const char *mode);
// With `positive`, reals lie in [0.5, 1.5), not in [-1, 1].
void begin(unsigned seed, int positive);
void *buffer(size_t bytes, enum kind kind, int writable);
// Fills and hashes memory that the caller owns.
void *adopt(void *data, size_t bytes, enum kind kind);
// Read-only entries in [0, limit).
int *index_table(size_t count, int limit);
// Read-only pointers to the rows of `data`, shuffled; with `repeat`, two of them may be equal.
void *row_table(void *data, size_t rows, size_t row_bytes, int repeat);
// Failed bounds checks: each call adds its subscript to a hash, and `stop` then jumps to `stopped`.
extern struct __jmp_buf_tag *const stopped;
__attribute__((returns_twice)) int _setjmp(struct __jmp_buf_tag *);
void complain(long subscript);
__attribute__((noreturn)) void stop(long subscript);
// Clears errno.
void before_call(void);
// Prints one line with a hash of each buffer, and frees them.
void finish(const char *label, int with_errno, long limit);
