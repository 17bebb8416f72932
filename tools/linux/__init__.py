"""Builds and boots Linux with and without the plugin; docs/kernel.md is the manual."""
