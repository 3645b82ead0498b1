"""What babysit ships for Claude Code."""
