"""`babysit top`. It only looks; what the user asks for is done by the commands themselves."""
