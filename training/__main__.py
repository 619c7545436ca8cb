"""`python -m training` is the `schotten` program."""

from training.cli import main

if __name__ == "__main__":
    main()
