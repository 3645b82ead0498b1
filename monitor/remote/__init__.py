"""Workers on other machines. Each runs its own babysit, which we reach with OpenSSH."""
