"""Benchmarks the unmodified reference BLAS, for scripts/blas."""
