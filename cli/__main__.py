"""`python -m penup.cli` is the `penup` command."""

from penup.cli.main import main

if __name__ == "__main__":
    main()
