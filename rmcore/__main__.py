"""`python -m rmcore` is the `rmcore` command."""

from rmcore.cli import main

if __name__ == "__main__":
    main(prog_name="rmcore")
