"""The explorer: a bounded view of a graph, its shortest paths or its names."""
