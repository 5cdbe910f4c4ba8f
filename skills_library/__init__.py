"""Skills, libraries, their history in git, and the skills that ship with the package."""
