"""python -m holdout_core is the `holdout` command."""

from holdout_core.cli import main

if __name__ == "__main__":
    main()
