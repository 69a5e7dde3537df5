"""Small sources with known hazards."""

# Each loses a resource in `load`. The %s are at the end of the line above the hazard, and of its own line.
LEAKS = {
    "Loader.java": """import java.io.*;
class Loader {
    int load(File file) throws IOException { %s
        InputStream in = new FileInputStream(file); %s
        return in.read();
    }
}
""",
    "loader.cpp": """struct Item { int size; };
struct Loader {
    int load() { %s
        Item* item = new Item; %s
        return item->size;
    }
};
""",
}

# `clear` lacks the lock that lines 4 and 5 hold.
STOCK = """import java.util.*;
class Stock {
    private final Map<String, Integer> counts = new HashMap<>();
    synchronized void put(String name) { counts.put(name, 1); }
    synchronized Integer get(String name) { return counts.get(name); }
    void clear() { counts.clear(); }
}
"""
