"""Builds real code bases with and without polly-rs. See docs/codebases.md."""
