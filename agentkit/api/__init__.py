"""The Python interface: what the pages, the command line and users' programs call."""
