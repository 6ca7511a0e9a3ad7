#!/bin/sh
# Lets an ICPC judge call a validator that exits with 0 for a valid input.

here=$(dirname "$0")

@PROGRAMS@

@CALLS@ && exit 42
exit 43
