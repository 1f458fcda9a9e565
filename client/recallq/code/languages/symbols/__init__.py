"""Languages of which only the symbols are read: Java, Rust, C#, C and C++."""
