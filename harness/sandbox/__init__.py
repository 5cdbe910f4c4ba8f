"""Running untrusted code with no way to the network, the environment or the user's files."""
