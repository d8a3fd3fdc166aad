"""Reading and writing users' files: one table reader, atomic writes, one user-facing error."""
