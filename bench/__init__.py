"""Times Lectern beside the Python stack. Run `python -m bench --help` from the top of the checkout."""
