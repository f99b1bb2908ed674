"""All that only older stored data needs. It works on plain JSON and paths, as they are read."""
