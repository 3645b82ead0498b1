"""`python -m monitor` is the `babysit` command."""

from monitor.cli import main

main()
