"""One thin function per command. Each loads only when its command runs."""
