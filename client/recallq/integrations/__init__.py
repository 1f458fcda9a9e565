"""recallq in other frameworks: one module, and one extra, for each. Every class takes a `Client` and a `scope`."""
