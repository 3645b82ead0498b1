"""A command in a PTY, with a log and a control socket that other programs can use."""
