// Types shared with ../src/ffi.rs, which declares every function of the shim.
//
// LLVM's C handles are its C++ pointers, so the shim takes the latter directly.
#pragma once

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringRef.h"

#include <cstddef>
#include <cstdint>

/// A borrowed Rust string.
struct Str {
  const char *Data;
  size_t Size;
  operator llvm::StringRef() const { return {Data, Size}; }
};

/// Hands text or a sequence of pointers to Rust, which copies them at once.
struct Sink {
  void *State;
  void (*Push)(void *State, const void *Data, size_t Word);
  void text(llvm::StringRef Text) const { Push(State, Text.data(), Text.size()); }
  void item(const void *Item) const { Push(State, Item, 0); }
  template <typename Range> void items(const Range &Items) const {
    for (const auto *Item : Items)
      item(Item);
  }
};

/// A signed 128-bit integer, in halves because ABIs disagree about `__int128`.
struct Wide {
  uint64_t Low, High;
  bool assign(const llvm::APInt &Value) {
    if (Value.getBitWidth() > 128)
      return false;
    llvm::APInt Extended = Value.sext(128);
    Low = Extended.extractBitsAsZExtValue(64, 0);
    High = Extended.extractBitsAsZExtValue(64, 64);
    return true;
  }
};
