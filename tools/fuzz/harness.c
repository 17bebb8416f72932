#define _GNU_SOURCE
#include <errno.h>
#include <fenv.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness.h"

#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(start, bytes)
#endif

enum { MAX_BLOCKS = 64 };

static struct block {
  char *data, *pages; // `pages` is null for adopted memory.
  size_t bytes, page_bytes;
  enum kind kind;
  int hashed;
} blocks[MAX_BLOCKS];
static int block_count;
static uint64_t state, complaints;
static int only_positive;
static jmp_buf stop_buffer;
struct __jmp_buf_tag *const stopped = stop_buffer;

static void require(int holds, const char *what) {
  if (!holds) {
    fprintf(stderr, "harness: %s failed\n", what);
    exit(2);
  }
}

static uint32_t next(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 32;
}

// Full mantissas make a reordered sum round differently; exact zeros take the `!= 0` branches.
static double next_real(void) {
  uint32_t bits = next();
  if (only_positive) return bits / 4294967311.3 + 0.5;
  return bits % 16 ? bits / 2147483647.3 - 1 : 0;
}

static struct block *record(void *data, size_t bytes) {
  require(block_count < MAX_BLOCKS, "recording a buffer");
  blocks[block_count] = (struct block){.data = data, .bytes = bytes};
  return &blocks[block_count++];
}

// Only one end can touch a fence, so most blocks end at one and some start at one.
static struct block *fenced(size_t bytes) {
  size_t page = sysconf(_SC_PAGESIZE), usable = (bytes + page - 1) / page * page;
  char *pages = mmap(0, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(pages != MAP_FAILED, "mmap");
  pages += page;
  require(!mprotect(pages, usable, PROT_READ | PROT_WRITE), "mprotect");
  struct block *block = record(next() % 4 ? pages + usable - bytes : pages, bytes);
  block->pages = pages;
  block->page_bytes = usable;
  ASAN_POISON_MEMORY_REGION(pages, usable);
  ASAN_UNPOISON_MEMORY_REGION(block->data, bytes);
  return block;
}

static void *read_only(struct block *block) {
  require(!mprotect(block->pages, block->page_bytes, PROT_READ), "mprotect");
  return block->data;
}

static void *fill(struct block *block, enum kind kind) {
  block->kind = kind;
  block->hashed = 1;
  if (kind == FLOAT)
    for (size_t i = 0; i < block->bytes / sizeof(float); i++) ((float *)block->data)[i] = next_real();
  else if (kind == DOUBLE)
    for (size_t i = 0; i < block->bytes / sizeof(double); i++) ((double *)block->data)[i] = next_real();
  else
    for (size_t i = 0; i < block->bytes; i++) block->data[i] = next();
  return block->data;
}

static void record_traps(void) {
  FILE *file = fopen("traps", "w");
  require(file != 0, "writing the traps");
  fprintf(file, "%d\n", (FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) & ~fetestexcept(FE_ALL_EXCEPT));
  fclose(file);
}

// One set for the whole run, since worker threads keep the traps that they started with.
void start(const char *mode) {
  if (mode && !strcmp(mode, "record")) atexit(record_traps);
  if (mode && !strcmp(mode, "trap")) {
    FILE *file = fopen("traps", "r");
    int traps;
    require(file && fscanf(file, "%d", &traps) == 1, "reading the traps");
    fclose(file);
    // Many AArch64 processors cannot trap, and refuse.
    feenableexcept(traps);
  }
}

void before_call(void) { errno = 0; }

void begin(unsigned seed, int positive) {
  only_positive = positive;
  state = seed;
  complaints = 0;
}

void complain(long subscript) { complaints = complaints * 1099511628211u + subscript + 1; }

void stop(long subscript) {
  complain(subscript);
  _longjmp(stopped, 1);
}

void *buffer(size_t bytes, enum kind kind, int writable) {
  struct block *block = fenced(bytes);
  fill(block, kind);
  block->hashed = writable;
  return writable ? block->data : read_only(block);
}

void *adopt(void *data, size_t bytes, enum kind kind) { return fill(record(data, bytes), kind); }

int *index_table(size_t count, int limit) {
  struct block *block = fenced(count * sizeof(int));
  for (size_t i = 0; i < count; i++) ((int *)block->data)[i] = next() % limit;
  return read_only(block);
}

void *row_table(void *data, size_t rows, size_t row_bytes, int repeat) {
  struct block *block = fenced(rows * sizeof(void *));
  void **table = (void **)block->data;
  int shuffle = next() % 4;
  for (size_t i = 0; i < rows; i++) {
    size_t other = shuffle ? next() % (i + 1) : i;
    table[i] = table[other];
    table[other] = (char *)data + i * row_bytes;
  }
  if (repeat) {
    size_t from = next() % rows, to = next() % rows;
    table[to] = table[from];
  }
  return read_only(block);
}

// The sign and payload of a NaN depend on operand order, which a compiler may choose.
// NaNs are found by their bits, so that the harness raises no exception.
static uint64_t hash(struct block *block) {
  if (block->kind == FLOAT)
    for (uint32_t *x = (uint32_t *)block->data; (char *)x < block->data + block->bytes; x++)
      if (*x << 1 > 0xffu << 24) *x = -1;
  if (block->kind == DOUBLE)
    for (uint64_t *x = (uint64_t *)block->data; (char *)x < block->data + block->bytes; x++)
      if (*x << 1 > 0x7ffull << 53) *x = -1;
  uint64_t sum = 14695981039346656037u;
  for (size_t i = 0; i < block->bytes; i++) sum = (sum ^ (unsigned char)block->data[i]) * 1099511628211u;
  return sum;
}

void finish(const char *label, int with_errno, long limit) {
  int error = with_errno ? errno : 0;
  size_t page = sysconf(_SC_PAGESIZE);
  printf("%s errno=%d limit=%ld checks=%llx", label, error, limit, (unsigned long long)complaints);
  for (struct block *block = blocks; block < blocks + block_count; block++) {
    if (block->hashed) printf(" %016llx", (unsigned long long)hash(block));
    if (block->pages) {
      ASAN_UNPOISON_MEMORY_REGION(block->pages, block->page_bytes);
      munmap(block->pages - page, block->page_bytes + 2 * page);
    }
  }
  block_count = 0;
  // After a crash, the last line tells which call was next.
  puts("");
  fflush(stdout);
}
