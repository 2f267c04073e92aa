"""Checks a C++ program against diagrams and contracts while GDB runs it."""
