"""`python -m gluerl.experiments` is the `gluerl` command."""

from gluerl.experiments.cli import main

if __name__ == "__main__":
    main()
