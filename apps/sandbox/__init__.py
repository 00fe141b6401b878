"""Runs untrusted JavaScript inside a metered WebAssembly build of QuickJS."""
