"""The harnesses behind the commands in scripts/. docs/testing.md is their manual."""
